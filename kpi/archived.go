package kpi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A rollup keeps the cells of a month that is archived. Whatever needs that month's rows is refused.

func (p *plan) spanOf(m control.Month) span {
	return periodOf(month, midnight(int(m)/100, time.Month(m%100), 1, p.Feed.Zone), 0)
}

// lacking lists the months that a KPI's rollup, or else the detail, does not have whole.
func (v view) lacking(p *plan, fromRollup bool) []control.Month {
	if fromRollup {
		rollup, _ := v.rollup(p)
		return rollup.Lacks
	}
	return v.snapshot.Away()
}

// touched keeps the months that have some of the spans' time.
func (p *plan) touched(months []control.Month, spans ...span) []control.Month {
	return slices.DeleteFunc(slices.Clone(months), func(m control.Month) bool {
		whole := p.spanOf(m)
		return !slices.ContainsFunc(spans, func(s span) bool { return !s.within(whole).empty() })
	})
}

// refuseArchived fails if a family's statement would miss rows that are in the archive.
func (r *reading) refuseArchived(f *family) error {
	v, p := r.views[f.plan.Feed], f.plan
	read := f.sources(f.timeline.covered())
	missed := p.touched(v.lacking(p, f.fromRollup), read...)
	if f.balance != "" && p.unfiltered != nil {
		missed = append(missed, p.touched(v.lacking(p.unfiltered, r.hasRollup(p.unfiltered)), read...)...)
	}
	return feedtable.Archived(p.Feed, append(missed, p.touched(v.snapshot.Away(), f.timeline.split(day)...)...))
}

// refilledLayer numbers the layer of a month that was lacking. No attempt has this number, and a rollup needs it once for a month.
const refilledLayer = 0

// refill rolls up the months that a rollup lacks, and that DW has again.
func (k maintainer) refill(ctx context.Context, p *plan, v view, rollup control.Rollup) (_ control.Rollup, err error) {
	for _, m := range rollup.Lacks {
		if !v.snapshot.Archived[m].Away() && err == nil {
			rollup, err = k.rollUp(ctx, p, v, rollup, m)
		}
	}
	return rollup, err
}

// Refill rolls an archived month up for the KPIs that are newer than its leaving.
func (k maintainer) Refill(ctx context.Context, feed *project.Feed, now control.Snapshot, month control.Month, rows string) (rollups control.Rollups, err error) {
	rollups = maps.Clone(now.Rollups)
	for _, p := range k.rolledUpOf(feed) {
		if slices.Contains(rollups[p.digest].Lacks, month) && err == nil {
			rollups[p.digest], err = k.rollUp(ctx, p, view{rows: rows, snapshot: now}, rollups[p.digest], month)
		}
	}
	return rollups, err
}

// rollUp writes the one layer of a month that a rollup lacks, from a view that has all its rows.
func (k maintainer) rollUp(ctx context.Context, p *plan, v view, rollup control.Rollup, m control.Month) (control.Rollup, error) {
	rollup.Lacks = slices.DeleteFunc(slices.Clone(rollup.Lacks), func(other control.Month) bool { return other == m })
	rollup.Months = maps.Clone(rollup.Months)
	rollup.Months[int(m)] = []control.Layer{{Attempt: refilledLayer, Rows: v.snapshot.Archived[m].Rows}}
	table := warehouse.Table{Database: k.warehouse.DW, Name: rollup.Table}
	cells := p.dayCells(v.rows, p.dimensionNames(), axisOf(p.clock).in([]span{p.spanOf(m)}))
	return rollup, k.warehouse.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) %s", table, p.layerColumns(), p.layer(refilledLayer, cells)))
}

// withDetail keeps those of a sample's measures that DW has all the rows for.
func (x *testRun) withDetail(ctx context.Context, s *sample) (measures []*project.Measure, err error) {
	// The tests also cut the period into shorter ones, and the window of the first reaches furthest back.
	first := periodOf(cmp.Or(finer[s.grain], hour), s.period().from, 0)
	for _, m := range s.measures {
		whole := true
		for _, l := range x.terms[m].leaves() {
			v, err := x.view(ctx, l.aggregate.plan.Feed)
			if err != nil {
				return nil, err
			}
			days, err := x.daysFor(ctx, l)
			if err != nil {
				return nil, err
			}
			read := func(period span) span { return days.around(l.reach(period, days, x.now)) }
			whole = whole && len(x.touched(v.snapshot.Away(), s.period(), read(s.period()), read(first))) == 0
		}
		if whole {
			measures = append(measures, m)
		}
	}
	if !x.readsRows(measures) {
		return nil, nil
	}
	return measures, nil
}

// askPastArchive leaves out the first periods of a request, as far as they need archived rows. It gives nil if all do.
func (x *testRun) askPastArchive(ctx context.Context, request Request) (*result, error) {
	for !request.exact.empty() {
		res, err := x.ask(ctx, x.plan, request)
		archived, refused := errors.AsType[*feedtable.ArchivedError](err)
		if !refused {
			return res, err
		}
		// A comparison or a window looks back, so the periods just after the archive may need it too.
		last := later(x.spanOf(archived.To).last(), periodOf(month, request.exact.from, 0).last())
		request.exact.from = periodOf(request.Grain, last, 0).to
	}
	return nil, nil
}
