package kpi

import (
	"math/big"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// family is the aggregates that one statement computes: those with cells that share a source, a
// window and a kind of balance, or any other one alone.
type family struct {
	plan       *plan
	window     project.Window
	fromRollup bool
	// balance is that of the leaves, and days are read only for one.
	balance    project.Aggregate
	days       feedDays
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
		next := &family{plan: a.plan, window: l.window, balance: l.balance, aggregates: []*aggregate{a}}
		next.fromRollup = a.isStored() && hasRollup(a.plan) && (!l.isBalance() || a.plan.ended == nil || hasRollup(a.plan.begun) && hasRollup(a.plan.ended))
		at := slices.IndexFunc(families, func(f *family) bool {
			return f.plan == next.plan && f.window == next.window && f.balance == next.balance && f.fromRollup == next.fromRollup && f.aggregates[0].merge != "" && a.merge != ""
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

func (f *family) has(l leaf) bool {
	return f.window == l.window && f.balance == l.balance && slices.Contains(f.aggregates, l.aggregate)
}

// reach is the time that the family aggregates for a span.
func (f *family) reach(s span, now time.Time) span {
	return leaf{window: f.window, balance: f.balance}.reach(s, f.days, now)
}

// sources is the time whose rows go into some spans.
func (f *family) sources(spans []span) []span {
	spans = slices.Clone(spans)
	for i, s := range spans {
		spans[i] = f.days.carriedInto(s)
	}
	return spans
}

// groupsIn has the values of the groups that have rows in the window of a span.
func (f *family) groupsIn(s span, now time.Time) map[*group][]export.Value {
	if number, ok := f.timeline.numbers[f.reach(s, now).key()]; ok {
		return f.found[number]
	}
	return nil
}

// figure makes an aggregate's value for a group and a span of what the statement gave.
func (f *family) figure(a *aggregate, g *group, s span, now time.Time) figure {
	values := f.groupsIn(s, now)[g]
	switch {
	case f.balance != "" && f.reach(s, now).empty():
		return figure{}
	case values == nil && (a.kind == project.Sum || a.kind == project.Count || a.kind == project.Distinct):
		return integer(0)
	case values == nil:
		return figure{}
	case a.kind == project.Quantile:
		return interpolate(a.measure.Level.Rat(), figureOf(values[0]).exact, figureOf(values[1]).exact, figureOf(values[2]).exact)
	}
	value := figureOf(values[slices.Index(f.aggregates, a)])
	if f.balance == project.DailyAvg {
		return computed(value.exact.Quo(value.exact, big.NewRat(f.reach(s, now).days(), 1)), true)
	} else if value.exact != nil && a.measure.Field != nil && a.measure.Field.Type.Numeric() && !a.measure.Field.Type.Exact() {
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
