package kpi

import (
	"math/big"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
)

// places is what the result of a division is rounded to, half up.
const places = 6

// figure is a value as it is shown, with the number that it was rounded from. The zero figure is null.
type figure struct {
	shown export.Value
	// exact is nil for null, text and times.
	exact   *big.Rat
	rounded bool
}

func figureOf(value export.Value) figure {
	f := figure{shown: value}
	if value.Kind == export.KindNumber {
		f.exact, _ = new(big.Rat).SetString(value.Text)
	}
	return f
}

func integer[T int | int64](n T) figure { return figureOf(export.Int(n)) }

func computed(exact *big.Rat, rounded bool) figure {
	digits := places
	if !rounded {
		digits, _ = exact.FloatPrec()
	}
	text := exact.FloatString(digits)
	if digits > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if text == "-0" {
		text = "0"
	}
	return figure{export.Number(text), exact, rounded}
}

// growth is value ÷ base − 1. From a base below zero it would point the wrong way, so there is none.
func growth(value, base figure) figure {
	if value.exact == nil || base.exact == nil || base.exact.Sign() <= 0 {
		return figure{}
	}
	ratio := new(big.Rat).Quo(value.exact, base.exact)
	return computed(ratio.Sub(ratio, big.NewRat(1, 1)), true)
}

// difference is value − base.
func difference(value, base figure) figure {
	if value.exact == nil || base.exact == nil {
		return figure{}
	}
	return computed(new(big.Rat).Sub(value.exact, base.exact), value.rounded || base.rounded)
}

// exactly is a number in full if it has an end, and else rounded.
func exactly(number *big.Rat) figure {
	_, ends := number.FloatPrec()
	return computed(number, !ends)
}

func (f figure) String() string {
	if f.shown.Kind == export.KindNull {
		return "null"
	}
	return f.shown.Text
}

// equals compares the numbers before they were rounded.
func (f figure) equals(other figure) bool {
	if f.exact == nil || other.exact == nil {
		return f.shown == other.shown
	}
	return f.exact.Cmp(other.exact) == 0
}
