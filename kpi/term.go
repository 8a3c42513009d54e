package kpi

import (
	"math/big"
	"strings"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
)

// places is what the result of a division is rounded to, half up.
const places = 6

// leaf is an aggregate over a period's rows, or over a window that goes with the period.
type leaf struct {
	aggregate *aggregate
	window    project.Window
}

// term is a leaf, a period's length, a number, or one of + - * / on two terms.
type term struct {
	leaf
	elapsed     string
	number      *big.Rat
	operator    string
	left, right *term
}

func (t *term) leaves() []leaf {
	switch {
	case t.aggregate != nil:
		return []leaf{t.leaf}
	case t.left != nil:
		return append(t.left.leaves(), t.right.leaves()...)
	}
	return nil
}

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

// evaluate gives null if an operand is null, or a divisor is zero.
func (t *term) evaluate(read func(*term) figure) figure {
	if t.number != nil {
		return computed(t.number, false)
	} else if t.left == nil {
		return read(t)
	}
	left, right := t.left.evaluate(read), t.right.evaluate(read)
	if left.exact == nil || right.exact == nil || t.operator == "/" && right.exact.Sign() == 0 {
		return figure{}
	}
	return computed(operations[t.operator](new(big.Rat), left.exact, right.exact), t.operator == "/" || left.rounded || right.rounded)
}

var operations = map[string]func(result, x, y *big.Rat) *big.Rat{
	"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
}

// growth is value ÷ base − 1. From a base below zero it would point the wrong way, so there is none.
func growth(value, base figure) figure {
	if value.exact == nil || base.exact == nil || base.exact.Sign() <= 0 {
		return figure{}
	}
	ratio := new(big.Rat).Quo(value.exact, base.exact)
	return computed(ratio.Sub(ratio, big.NewRat(1, 1)), true)
}
