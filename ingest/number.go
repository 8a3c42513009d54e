package ingest

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"

	"github.com/decant-etl/decant/internal/project"
)

// maxNumberBytes keeps arithmetic on a hostile cell short.
const maxNumberBytes = 400

var (
	notNumber      = typeProblem("not a number")
	notWhole       = typeProblem("not a whole number")
	outOfRange     = typeProblem("too large for the column's type")
	commaAmbiguous = &problem{"ambiguous", "the comma may be a decimal mark or a thousands separator; set `decimal` under `source` to \",\" or \".\""}
	otherMark      = typeProblem("not a number with this feed's decimal mark; see `decimal` under `source`")
)

var powersOfTen = func() (powers [19]uint64) {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, power*10 {
		powers[i] = power
	}
	return powers
}()

// parseExact reads an int or a decimal. Bare digits that plainly fit need no allocation.
func (c *column) parseExact(text []byte) *problem {
	digits := text
	if text[0] == '-' {
		digits = text[1:]
	}
	var magnitude uint64
	whole := len(digits)
	for i, b := range digits {
		if b-'0' <= 9 {
			magnitude = magnitude*10 + uint64(b-'0')
		} else if b == c.decimalMark && whole == len(digits) && i < len(digits)-1 {
			whole = i
		} else {
			return c.parseWritten(text)
		}
	}
	places := max(0, len(digits)-whole-1)
	if size := whole + c.Scale; whole == 0 || places > c.Scale || size > 18 || c.Precision > 0 && size > c.Precision {
		return c.parseWritten(text)
	}
	v := &c.value
	v.low, v.negative = magnitude*powersOfTen[c.Scale-places], text[0] == '-' && magnitude != 0
	v.plain = places == c.Scale && (digits[0] != '0' || whole == 1) && v.negative == (text[0] == '-')
	return nil
}

func (c *column) parseWritten(text []byte) *problem {
	bare, wrong := c.bareNumber(text)
	if wrong != nil {
		return wrong
	}
	number, err := decimal.NewFromString(bare)
	if err != nil || !reasonable(number) {
		return outOfRange
	}
	v := &c.value
	if v.null = slices.ContainsFunc(c.nullNumbers, number.Equal); v.null {
		return nil
	}
	scaled := number.Shift(int32(c.Scale))
	switch {
	case scaled.IsInteger():
	case c.Round:
		scaled, v.repairs = scaled.Round(0), v.repairs|repairRound
	case c.Type == project.Int:
		return notWhole
	default:
		return &problem{"scale", fmt.Sprintf("more than %d decimal places; raise `scale`, or set `round: true`", c.Scale)}
	}
	exact := scaled.BigInt()
	if c.Type == project.Int && !exact.IsInt64() {
		return outOfRange
	}
	v.negative = exact.Sign() < 0
	if digits := len(exact.Abs(exact).String()); c.Type == project.Decimal && digits > c.Precision {
		return &problem{"precision", fmt.Sprintf("more than %d digits; raise `precision`", c.Precision)}
	}
	v.high = new(big.Int).Rsh(exact, 64).Uint64()
	v.low = exact.And(exact, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	return nil
}

// reasonable keeps an exponent such as 1e999999999 from being multiplied out.
func reasonable(number decimal.Decimal) bool {
	return number.Exponent() <= maxNumberBytes && number.Exponent() >= -2*maxNumberBytes
}

func (c *column) parseFloat(text []byte) *problem {
	bare, wrong := c.bareNumber(text)
	if wrong != nil {
		return wrong
	}
	number, err := strconv.ParseFloat(bare, 64)
	if err != nil {
		return outOfRange
	}
	if number != 0 { // so that -0 is 0
		c.value.float = number
	}
	return nil
}

const currency = `(?:(?:US|HK|NT|CN|JP|A|C|R)?\p{Sc}|RMB|CNY|USD|EUR|GBP|HKD|JPY|元)`

// writtenNumber has groups for: the text before the digits, the digits with their marks, the exponent, and the text after.
var (
	writtenNumber = regexp.MustCompile(`^([-+( ]*(?:` + currency + `[-+( ]*)?)([.,]?\d(?:[\d.,' ]*[\d.,])?)([eE][-+]?\d{1,9})?([-) ]*(?:` + currency + `[) ]*)?)$`)
	// Thousands come in threes, or in India's twos before the last three.
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:_\d{3})+|(?:_\d\d)+_\d{3})$`)
	lookalikes    = strings.NewReplacer("−", "-", "–", "-", "’", "'", "\u00a0", " ", "\u202f", " ", "\u2009", " ")
)

// bareNumber rewrites a number as people write it into digits with a sign, a point and an exponent.
func (c *column) bareNumber(text []byte) (string, *problem) {
	if len(text) > maxNumberBytes {
		return "", notNumber
	}
	if bare, ok := c.alreadyBare(text); ok {
		return bare, nil
	}
	parts := writtenNumber.FindStringSubmatch(lookalikes.Replace(c.narrow(text)))
	if parts == nil {
		return "", notNumber
	}
	around := parts[1] + parts[4]
	opening, minus := strings.Count(around, "("), strings.Count(around, "-")
	if opening != strings.Count(around, ")") || opening+minus+strings.Count(around, "+") > 1 {
		return "", notNumber
	}
	whole, fraction, hasMark := strings.Cut(parts[2], string(c.decimalMark))
	if strings.ContainsAny(fraction, ".,' ") {
		return "", otherMark
	}
	if at := strings.IndexAny(whole, ".,' "); at >= 0 {
		if !groupedDigits.MatchString(strings.ReplaceAll(whole, whole[at:at+1], "_")) {
			if whole[at] == '.' || whole[at] == ',' {
				return "", otherMark
			}
			return "", notNumber
		}
		if c.commaAmbiguous && !hasMark && strings.Count(whole, ",") == 1 {
			return "", commaAmbiguous
		}
		whole, c.value.repairs = strings.ReplaceAll(whole, whole[at:at+1], ""), c.value.repairs|repairNumber
	}
	if around != "" && around != "+" && parts[1]+"|"+parts[4] != "-|" {
		c.value.repairs |= repairNumber
	}
	return strings.Repeat("-", opening+minus) + "0" + whole + "." + fraction + "0" + parts[3], nil
}

// alreadyBare spares the common case the regular expression.
func (c *column) alreadyBare(text []byte) (string, bool) {
	digits, marks := 0, 0
	for i, b := range text {
		switch {
		case b-'0' <= 9:
			digits++
		case b == c.decimalMark:
			marks++
		case b != '-' || i > 0:
			return "", false
		}
	}
	return strings.Replace(string(text), ",", ".", 1), digits > 0 && marks <= 1
}

// narrow turns full-width digits, letters and signs into ASCII, and counts that as a repair.
func (c *column) narrow(text []byte) string {
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return string(text)
	}
	folded := width.Fold.String(string(text))
	if folded != string(text) {
		c.value.repairs |= repairWidth
	}
	return folded
}
