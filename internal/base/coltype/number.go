package coltype

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
)

// MaxNumberBytes keeps arithmetic on a hostile cell short.
const MaxNumberBytes = 400

var (
	notNumber      = typeProblem("cell.not_a_number")
	notWhole       = typeProblem("cell.not_whole")
	outOfRange     = typeProblem("cell.too_large")
	commaAmbiguous = &Problem{"ambiguous", message.New("cell.comma_ambiguous")}
	otherMark      = typeProblem("cell.other_decimal_mark")
)

// Reasonable keeps an exponent such as 1e999999999 from being multiplied out.
func Reasonable(number decimal.Decimal) bool {
	return number.Exponent() <= MaxNumberBytes && number.Exponent() >= -2*MaxNumberBytes
}

// magnitudes has the power of ten for each word that may follow the digits.
var magnitudes = map[string]string{"万": "e4", "萬": "e4", "百万": "e6", "千万": "e7", "亿": "e8", "億": "e8", "万亿": "e12"}

// writtenNumber has groups for: the text before the digits, the digits with their marks, the exponent or magnitude, and the text after.
var (
	writtenNumber = regexp.MustCompile(`^([-+( ]*(?:` + currencyMark + `[-+( ]*)?)([.,]?\d(?:[\d.,' ]*[\d.,])?)([eE][-+]?\d{1,9}| ?(?:万亿|[百千]?万|[萬亿億]))?([-) ]*(?:` + currencyMark + `[) ]*)?)$`)
	// twoMagnitudes is a number such as 1亿2000万.
	twoMagnitudes = regexp.MustCompile(`(^|[^\d.,])(\d+)[亿億]零?(\d{1,4})((?:\.\d+)?[万萬])`)
	// Thousands come in threes, or in India's twos before the last three.
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:_\d{3})+|(?:_\d\d)+_\d{3})$`)
	lookalikes    = strings.NewReplacer("−", "-", "–", "-", "’", "'", "\u00a0", " ", "\u202f", " ", "\u2009", " ")
)

// BareNumber rewrites a number as people write it into digits with a sign, a point and an exponent.
func (p *Parser) BareNumber(text []byte) (string, *Problem) {
	if len(text) > MaxNumberBytes {
		return "", notNumber
	}
	if bare, ok := p.AlreadyBare(text); ok {
		return bare, nil
	}
	written := lookalikes.Replace(p.narrow(text))
	if m := twoMagnitudes.FindStringSubmatch(written); m != nil {
		written = strings.Replace(written, m[0], m[1]+m[2]+strings.Repeat("0", 4-len(m[3]))+m[3]+m[4], 1)
	}
	parts := writtenNumber.FindStringSubmatch(written)
	if parts == nil {
		return "", notNumber
	}
	around := parts[1] + parts[4]
	opening, minus := strings.Count(around, "("), strings.Count(around, "-")
	if opening != strings.Count(around, ")") || opening+minus+strings.Count(around, "+") > 1 {
		return "", notNumber
	}
	whole, fraction, hasMark := strings.Cut(parts[2], string(p.DecimalMark))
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
		if p.CommaAmbiguous && !hasMark && strings.Count(whole, ",") == 1 {
			return "", commaAmbiguous
		}
		whole, p.Value.Repairs = strings.ReplaceAll(whole, whole[at:at+1], ""), p.Value.Repairs|RepairNumber
	}
	if around != "" && around != "+" && parts[1]+"|"+parts[4] != "-|" {
		p.Value.Repairs |= RepairNumber
	}
	for _, mark := range currencyMarks.FindAllString(parts[1]+" "+parts[4], -1) {
		if wrong := p.takeMark(mark); wrong != nil {
			return "", wrong
		}
	}
	exponent := parts[3]
	if power, isWord := magnitudes[strings.TrimSpace(exponent)]; isWord {
		exponent, p.Value.Repairs = power, p.Value.Repairs|RepairNumber
	}
	return strings.Repeat("-", opening+minus) + "0" + whole + "." + fraction + "0" + exponent, nil
}

// AlreadyBare spares the common case the regular expression.
func (p *Parser) AlreadyBare(text []byte) (string, bool) {
	digits, marks := 0, 0
	for i, b := range text {
		switch {
		case b-'0' <= 9:
			digits++
		case b == p.DecimalMark:
			marks++
		case b != '-' || i > 0:
			return "", false
		}
	}
	return strings.Replace(string(text), ",", ".", 1), digits > 0 && marks <= 1
}

var plainNumber = regexp.MustCompile(`^-?\d{1,38}(\.\d{1,38})?$`)

// normaliseNumber drops the zeros in which databases differ.
func normaliseNumber(text string) string {
	if number, err := decimal.NewFromString(text); err == nil && len(text) < 100 && !strings.ContainsAny(text, "eE") {
		return number.String()
	}
	return text
}
