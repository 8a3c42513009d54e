package kpi

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// withinBounds judges the periods that have one of some days, which are in order, or all if that is nil.
func (x *exam) withinBounds(ctx context.Context, v *verdict, days []time.Time) error {
	extent, err := x.extent(ctx, x.plan)
	if err != nil || extent.empty() {
		return err
	}
	for _, b := range x.Bounds {
		judged := extent
		if days != nil {
			judged = judged.within(span{x.dayOf(days[0]).from, x.dayOf(days[len(days)-1]).to})
		}
		if since, err := time.Parse(time.DateOnly, b.Since); err == nil {
			judged.from = later(judged.from, x.dayOf(since).from)
		}
		if judged.empty() {
			continue
		}
		request := Request{
			Measures: []string{b.Measure}, By: b.By, Grain: b.Grain, Fill: len(b.By) == 0,
			exact: span{periodOf(b.Grain, judged.from, 0).from, periodOf(b.Grain, judged.last(), 0).to},
		}
		if b.Change != "" {
			request.Compare = []string{b.Change}
		}
		res, err := x.askPastArchive(ctx, request)
		if err != nil {
			return err
		} else if res == nil {
			continue
		}
		for _, r := range res.rows {
			next, _ := slices.BinarySearchFunc(days, r.slot.period.from, func(d, from time.Time) int { return cmp.Compare(dayNumber(d), dayNumber(from)) })
			if days == nil || next < len(days) && x.dayOf(days[next]).from.Before(r.slot.period.to) {
				judgeBound(v, b, res, r, extent)
			}
		}
	}
	return nil
}

// judgeBound spares a period that is running, or that the rows cover only in part, all but the
// maximum of its value: it is bound to look small.
func judgeBound(v *verdict, b *project.Bound, res *result, r *row, extent span) {
	covered := func(s span) bool { return s.within(extent).key() == s.key() }
	name, complete := b.Measure, !r.slot.partial && covered(r.slot.period)
	if b.Change != "" {
		name += "_" + b.Change
	}
	column := res.query.columnAt(name)
	value := r.figures[column]
	if value.exact == nil || b.Change != "" && (!complete || !covered(res.query.columns[column].comparison.base(res.query, r.slot))) {
		return
	}
	if b.Max != nil {
		v.expect(value.exact.Cmp(b.Max.Rat()) <= 0, res.place(r), name, "in the answer", value, "is its maximum", exactly(b.Max.Rat()))
	}
	if b.Min != nil && complete {
		v.expect(value.exact.Cmp(b.Min.Rat()) >= 0, res.place(r), name, "in the answer", value, "is its minimum", exactly(b.Min.Rat()))
	}
}
