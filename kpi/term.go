package kpi

import (
	"math/big"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// leaf is an aggregate over a period's rows, or over a window that goes with the period.
type leaf struct {
	aggregate *aggregate
	window    project.Window
	// balance is Closing or DailyAvg if the aggregate is a sum that is taken for each day.
	balance project.Aggregate
}

func (l leaf) isBalance() bool { return l.balance != "" }

// reach is the time that a leaf aggregates for a span. Only a balance needs the feed's days.
func (l leaf) reach(s span, days feedDays, now time.Time) span {
	reach := widen(s, l.window, now)
	if l.isBalance() {
		reach = days.counted(reach)
	}
	// A window only moves the day of closing. The span's own days show which groups were there.
	if l.balance == project.Closing && !reach.empty() {
		reach.from = later(reach.from, dayStart(earlier(s.from, reach.last()), 0))
	}
	return reach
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
