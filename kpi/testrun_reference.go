package kpi

import (
	"context"
	"math/big"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi/internal/reference"
)

// referenceAgrees computes again each sample that has at most so many rows.
func (x *testRun) referenceAgrees(ctx context.Context, v *verdict, maxRows int64) error {
	for _, s := range x.samples {
		if s.rows > maxRows {
			continue
		}
		question := reference.Question{
			Measures: s.measures, Grain: s.grain, At: s.at, Now: x.now, Where: s.where, Cuts: s.cuts,
			Rows: map[*project.Feed]string{}, Delivered: map[*project.KPI][]string{},
		}
		answers := make([]*result, len(s.cuts))
		for i, by := range s.cuts {
			var err error
			if answers[i], err = x.answer(ctx, s.request(s.measures, by)); err != nil {
				return err
			}
		}
		for feed, view := range x.views {
			question.Rows[feed] = view.rows
		}
		for _, p := range answers[0].query.plans() {
			if p.ended == nil {
				continue
			}
			dates, err := x.deliveredDates(ctx, p)
			if err != nil {
				return err
			}
			question.Delivered[p.KPI] = slices.Compact(slices.Sorted(slices.Values(dates)))
		}
		groups, err := reference.Compute(ctx, x.warehouse, question)
		if err != nil {
			return err
		}
		for i, res := range answers {
			compareGroups(v, s, res, groups[i])
		}
	}
	return nil
}

func compareGroups(v *verdict, s *sample, res *result, groups []*reference.Group) {
	const answered, recomputed = "in the answer", "recomputed from the rows"
	unmatched := res.byKey()
	slices.SortFunc(groups, func(a, b *reference.Group) int {
		return res.query.compareRows(&row{group: res.group(a.Dimensions)}, &row{group: res.group(b.Dimensions)})
	})
	for _, g := range groups {
		expected := &row{slot: &slot{period: s.period()}, group: res.group(g.Dimensions)}
		for i, m := range s.measures {
			got, want := res.of(unmatched[expected.key()], m), figureOf(g.Values[i].Text)
			if number := g.Values[i].Number; number != nil {
				want = exactly(number)
			}
			v.expect(got.equals(want) && got.showsItself(), res.place(expected), m.Name, answered, got, recomputed, want)
		}
		delete(unmatched, expected.key())
	}
	for _, r := range res.rows {
		if unmatched[r.key()] != nil {
			m := s.measures[0]
			v.expect(false, res.place(r), m.Name, answered, res.of(r, m), recomputed, figure{})
		}
	}
}

// showsItself tells whether the digits that are shown are the exact number, within the rounding.
func (f figure) showsItself() bool {
	if f.exact == nil {
		return true
	}
	distance, ok := new(big.Rat).SetString(f.shown.Text)
	return ok && distance.Abs(distance.Sub(distance, f.exact)).Cmp(big.NewRat(1, 2_000_000)) <= 0
}
