package kpi

import (
	"math/big"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// family is the aggregates that one statement computes: those with cells that share a source and
// a window, or any other one alone.
type family struct {
	plan       *plan
	window     project.Window
	fromRollup bool
	aggregates []*aggregate
	timeline   *timeline
	// found has, for each span of the timeline, the values of each group that has rows in it.
	found []map[*group][]export.Value
}

// familiesOf puts those that read rollups first, while their snapshot is freshest.
func familiesOf(leaves []leaf, hasRollup func(*plan) bool) []*family {
	var families []*family
	for _, l := range leaves {
		a := l.aggregate
		next := &family{plan: a.plan, window: l.window, fromRollup: a.isStored() && hasRollup(a.plan), aggregates: []*aggregate{a}}
		at := slices.IndexFunc(families, func(f *family) bool {
			return f.plan == next.plan && f.window == next.window && f.fromRollup == next.fromRollup && f.aggregates[0].merge != "" && a.merge != ""
		})
		switch {
		case at >= 0:
			families[at].aggregates = append(families[at].aggregates, a)
		case next.fromRollup:
			families = slices.Insert(families, 0, next)
		default:
			families = append(families, next)
		}
	}
	return families
}

// groupsIn has the values of the groups that have rows in the window of a span.
func (f *family) groupsIn(s span, now time.Time) map[*group][]export.Value {
	if number, ok := f.timeline.numbers[widen(s, f.window, now).key()]; ok {
		return f.found[number]
	}
	return nil
}

// figure makes an aggregate's value of what its statement gave, which is nil where there were no rows.
func (f *family) figure(a *aggregate, values []export.Value) figure {
	switch {
	case values == nil && (a.kind == project.Sum || a.kind == project.Count || a.kind == project.Distinct):
		return integer(0)
	case values == nil:
		return figure{}
	case a.kind == project.Quantile:
		return interpolate(a.measure.Level.Rat(), figureOf(values[0]).exact, figureOf(values[1]).exact, figureOf(values[2]).exact)
	}
	value := figureOf(values[slices.Index(f.aggregates, a)])
	if value.exact != nil && a.measure.Field != nil && a.measure.Field.Type.Numeric() && !a.measure.Field.Type.Exact() {
		return computed(value.exact, false)
	}
	return value
}

// interpolate finds a quantile of count values between its two neighbours, as a spreadsheet's PERCENTILE does.
func interpolate(level, count, low, high *big.Rat) figure {
	if count.Sign() == 0 {
		return figure{}
	}
	rank := new(big.Rat).Sub(count, big.NewRat(1, 1))
	rank.Mul(rank, level)
	share := new(big.Rat).SetFrac(new(big.Int).Rem(rank.Num(), rank.Denom()), rank.Denom())
	step := new(big.Rat).Sub(high, low)
	return computed(step.Add(step.Mul(step, share), low), false)
}
