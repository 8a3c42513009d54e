package coltype

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

var powersOfTen = func() (powers [19]uint64) {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, power*10 {
		powers[i] = power
	}
	return powers
}()

// scanDigits reads bare digits that plainly fit, with no allocation. It tells whether the text was such.
func (p *Parser) scanDigits(text []byte) bool {
	digits := text
	if text[0] == '-' {
		digits = text[1:]
	}
	var magnitude uint64
	whole := len(digits)
	for i, b := range digits {
		if b-'0' <= 9 {
			magnitude = magnitude*10 + uint64(b-'0')
		} else if b == p.DecimalMark && whole == len(digits) && i < len(digits)-1 {
			whole = i
		} else {
			return false
		}
	}
	places := max(0, len(digits)-whole-1)
	if size := whole + p.Scale; whole == 0 || places > p.Scale || size > 18 || p.Precision > 0 && size > p.Precision {
		return false
	}
	v := &p.Value
	v.Low, v.Negative = magnitude*powersOfTen[p.Scale-places], text[0] == '-' && magnitude != 0
	v.Plain = places == p.Scale && (digits[0] != '0' || whole == 1) && v.Negative == (text[0] == '-')
	return true
}

// parseScaled reads an exact number in any spelling. fits judges it in units of its last place.
// One with more places than the scale gives notWhole.
func (p *Parser) parseScaled(text []byte, fits func(units *big.Int) *Problem) *Problem {
	bare, wrong := p.BareNumber(text)
	if wrong != nil {
		return wrong
	}
	number, err := decimal.NewFromString(bare)
	if err != nil || !Reasonable(number) {
		return outOfRange
	}
	v := &p.Value
	if v.Null = slices.ContainsFunc(p.NullNumbers, number.Equal); v.Null {
		return nil
	}
	scaled := number.Shift(int32(p.Scale))
	if !scaled.IsInteger() {
		if !p.Round {
			return notWhole
		}
		scaled, v.Repairs = scaled.Round(0), v.Repairs|RepairRound
	}
	units := scaled.BigInt()
	if wrong := fits(units); wrong != nil {
		return wrong
	}
	v.Negative = units.Sign() < 0
	v.High = new(big.Int).Rsh(units.Abs(units), 64).Uint64()
	v.Low = units.And(units, new(big.Int).SetUint64(math.MaxUint64)).Uint64()
	return nil
}

// scaledSQL gives SQL for an expression as an exact number, and for whether that has no more places than scale.
func scaledSQL(c Conversion, scale int) (number, exact string) {
	number = c.SQL
	if !strings.HasPrefix(c.Family, "Decimal") && !strings.Contains(c.Family, "Int") && c.Family != "Bool" {
		// Through its shortest spelling, the float 0.29 is 0.29 and not 0.28999….
		number = fmt.Sprintf("toDecimal256OrNull(nullIf(toString(%s), ''), 36)", number)
	}
	if c.Round {
		number = fmt.Sprintf("round(%s, %d)", number, scale)
	}
	return number, fmt.Sprintf("round(%[1]s, %[2]d) = %[1]s", number, scale)
}
