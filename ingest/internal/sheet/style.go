package sheet

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/internal/base/serialdate"
)

// Style is what a number format says about the meaning of a number.
type Style struct {
	Date, Clock bool
	// digits is the length of a code that is shown with leading zeros, and places that of a fraction with trailing ones.
	digits, places int
}

// BuiltInStyle knows the formats that files only number. 27 to 36 and 50 to 58 are East Asian, and 71 to 81 Thai.
func BuiltInStyle(id int) Style {
	between := func(first, last int) bool { return id >= first && id <= last }
	switch {
	case id == 2 || id == 4 || between(7, 8) || between(39, 40) || between(43, 44):
		return Style{places: 2}
	case id == 22 || id == 77:
		return Style{Date: true, Clock: true}
	case between(18, 21) || between(32, 35) || between(45, 47) || between(55, 56) || between(75, 80):
		return Style{Clock: true}
	}
	return Style{Date: between(14, 17) || between(27, 36) || between(50, 58) || between(71, 81)}
}

var (
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|general`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	places   = regexp.MustCompile(`^[^.;%]*\.(0{1,15})[^0;%,]*(?:;|$)`)
	brackets = regexp.MustCompile(`\[[^\]]*\]`)
)

// StyleOfCode reads a number format such as 0.00 or d/m/yy.
func StyleOfCode(code string) Style {
	if first, _, _ := strings.Cut(code, ";"); len(first) > 1 && len(first) <= 32 && strings.Trim(first, "0") == "" {
		return Style{digits: len(first)}
	}
	code = brackets.ReplaceAllString(elapsed.ReplaceAllString(literals.ReplaceAllString(strings.ToLower(code), ""), "h"), "")
	if strings.Contains(code, "e+") || strings.Contains(code, "e-") && !strings.ContainsAny(code, "md") {
		return Style{}
	}
	if strings.ContainsAny(code, "#?") || strings.HasPrefix(code, "0") {
		if zeros := places.FindStringSubmatch(code); zeros != nil {
			return Style{places: len(zeros[1])}
		}
		return Style{}
	}
	clock := strings.ContainsAny(code, "hs")
	return Style{Date: strings.ContainsAny(code, "yd") || !clock && strings.Contains(code, "m"), Clock: clock}
}

// append writes a stored number as a date, or else with the zeros that the style shows. It never rounds.
func (s Style) append(out, stored []byte, date1904 bool) ([]byte, Kind) {
	if s.Date || s.Clock {
		if serial, err := strconv.ParseFloat(string(stored), 64); err == nil {
			if moment, ok := (serialdate.Style{Date: s.Date, Clock: s.Clock}).Append(out, serial, date1904); ok {
				return moment, Text
			}
		}
	}
	start := len(out)
	out, kind := appendNumber(out, stored)
	whole, fraction, _ := bytes.Cut(out[start:], []byte("."))
	switch {
	case kind != Number:
	case len(bytes.TrimLeft(whole, "-0")) > keptDigits:
		kind = LongNumber
	case len(fraction) > 0:
		out = append(out, strings.Repeat("0", max(0, s.places-len(fraction)))...)
	case len(whole) < s.digits && allDigits(whole):
		out = slices.Insert(out, start, bytes.Repeat([]byte("0"), s.digits-len(whole))...)
	}
	return out, kind
}
