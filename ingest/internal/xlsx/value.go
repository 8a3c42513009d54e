package xlsx

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"time"
)

// appendNumber writes a stored number in plain digits, without binary noise. Whole digits
// stay as they are stored, however many.
func appendNumber(out, stored []byte) ([]byte, Kind) {
	whole, fraction, _ := bytes.Cut(stored, []byte("."))
	fraction = bytes.TrimRight(fraction, "0")
	if digits := bytes.TrimPrefix(whole, []byte("-")); len(digits) > 0 && allDigits(digits) && allDigits(fraction) {
		if len(fraction) == 0 {
			return append(out, whole...), Number
		}
		if len(digits)+len(fraction) <= 13 {
			return append(out, stored[:len(whole)+1+len(fraction)]...), Number
		}
	}
	number, err := strconv.ParseFloat(string(stored), 64)
	if err != nil {
		return append(out, stored...), Text
	}
	// A spreadsheet shows 15 digits. If those end in zeros, the rest is left over from arithmetic.
	// Past 1e11 the rest may be cents.
	var scratch [32]byte
	if shown := strconv.AppendFloat(scratch[:0], number, 'e', 14, 64); math.Abs(number) < 1e11 && bytes.Contains(shown, []byte("00e")) {
		number, _ = strconv.ParseFloat(string(shown), 64) // it was just formatted
	}
	return strconv.AppendFloat(out, number, 'f', -1, 64), Number
}

func allDigits(text []byte) bool {
	for _, b := range text {
		if b-'0' > 9 {
			return false
		}
	}
	return true
}

const (
	millisPerDay = 86_400_000
	// lastSerial is the end of the year 9999.
	lastSerial = 2_958_466
)

// AppendMoment writes a serial date of the 1900 system as ISO 8601, to the millisecond. It
// returns false for a number that is no date.
func AppendMoment(out []byte, serial float64) ([]byte, bool) {
	return style{date: true}.appendMoment(out, serial, false)
}

func (s style) appendMoment(out []byte, serial float64, date1904 bool) ([]byte, bool) {
	if !(serial >= 0 && serial < lastSerial) {
		return out, false
	}
	millis := int64(math.Round(serial * millisPerDay))
	// A time format on a whole date hides the date. On a small number it shows a duration.
	if days := int(millis / millisPerDay); s.date && (days > 0 || !s.clock) || days > 366 {
		out, millis = appendDay(out, days, date1904), millis%millisPerDay
		if millis == 0 && !s.clock {
			return out, true
		}
		out = append(out, ' ')
	}
	out = fmt.Appendf(out, "%02d:%02d:%02d", millis/3_600_000, millis/60_000%60, millis/1000%60)
	if millis%1000 != 0 {
		out = fmt.Appendf(out, ".%03d", millis%1000)
	}
	return out, true
}

func appendDay(out []byte, days int, date1904 bool) []byte {
	switch {
	case date1904:
		days += 1462
	case days == 0: // shown so, and no date
		return append(out, "1900-01-00"...)
	case days == 60: // the 1900 system counts a leap day that never was
		return append(out, "1900-02-29"...)
	case days < 60:
		days++
	}
	return time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).AppendFormat(out, time.DateOnly)
}
