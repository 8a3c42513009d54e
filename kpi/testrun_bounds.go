package kpi

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
)

// withinBounds judges the periods whose figures depend on a change to a feed, or all if that is nil.
func (x *testRun) withinBounds(ctx context.Context, v *verdict, feed *project.Feed, change *feedtx.Change) error {
	extents := map[*plan]span{}
	for _, b := range x.boundsOver(feed) {
		judged, err := x.extentOf(ctx, b, extents)
		if err != nil {
			return err
		}
		windows := x.windowsOver(b, feed)
		var days []time.Time
		if change != nil {
			if days, err = x.daysChangedFor(ctx, b, change); err != nil {
				return err
			} else if len(days) == 0 {
				continue
			}
			judged = judged.within(span{x.dayOf(days[0]).from, reach(b, windows, x.dayOf(days[len(days)-1]))})
		}
		if since, err := time.Parse(time.DateOnly, b.Since); err == nil {
			judged.from = later(judged.from, x.dayOf(since).from)
		}
		if judged.empty() {
			continue
		}
		res, err := x.askPastArchive(ctx, requestFor(b, judged))
		if err != nil {
			return err
		} else if res == nil {
			continue
		}
		for _, r := range res.rows {
			if days == nil || x.readsAny(res.query.spans(r.slot), windows, days) {
				judgeBound(v, b, res, r, extents[x.plan])
			}
		}
	}
	return nil
}

// requestFor asks for what a bound judges, in the whole periods that a span touches.
func requestFor(b *project.Bound, s span) Request {
	request := Request{
		Measures: []string{b.Measure}, By: b.By, Grain: b.Grain, Fill: len(b.By) == 0,
		exact: span{periodOf(b.Grain, s.from, 0).from, periodOf(b.Grain, s.last(), 0).to},
	}
	if b.Change != "" {
		request.Compare = []string{b.Change}
	}
	return request
}

// extentOf is the time in which the KPI, or any other that a bound reads, has rows. It notes each one's own in known.
func (x *testRun) extentOf(ctx context.Context, b *project.Bound, known map[*plan]span) (all span, err error) {
	for _, l := range append(x.leavesOf(b), leaf{aggregate: x.rows}) {
		p := l.aggregate.plan
		if _, found := known[p]; !found {
			if _, err = x.view(ctx, p.Feed); err != nil {
				return all, err
			}
			if known[p], err = x.extent(ctx, p); err != nil {
				return all, err
			}
		}
		if !known[p].empty() {
			all = all.including(known[p])
		}
	}
	return all, nil
}

// windowsOver lists the windows through which a bound reads a feed, after the period itself.
func (p *plan) windowsOver(b *project.Bound, feed *project.Feed) []project.Window {
	windows := []project.Window{{}}
	for _, l := range p.leavesOf(b) {
		if l.aggregate.plan.Feed.Name == feed.Name && !slices.Contains(windows, l.window) {
			windows = append(windows, l.window)
		}
	}
	return windows
}

// reach is a time after which no period of a bound looks back as far as a day.
func reach(b *project.Bound, windows []project.Window, changed span) time.Time {
	end := changed.to
	for _, w := range windows {
		if w.ToDate || w.Before {
			return midnight(lastYear+1, 1, 1, end.Location())
		}
		end = later(end, dayStart(changed.to, w.Days))
	}
	last := end.Add(-time.Microsecond)
	switch b.Change {
	case "pop":
		return periodOf(b.Grain, last, 1).to
	case "yoy":
		return dayStart(last, 53*7+1)
	}
	return end
}

// readsAny tells whether one of some spans, seen through one of some windows, has one of some days, which are in order.
func (x *testRun) readsAny(spans []span, windows []project.Window, days []time.Time) bool {
	for _, s := range spans {
		for _, w := range windows {
			read := widen(s, w, x.now)
			next, _ := slices.BinarySearchFunc(days, read.from, func(d, from time.Time) int { return cmp.Compare(dayNumber(d), dayNumber(from)) })
			if !read.empty() && next < len(days) && x.dayOf(days[next]).from.Before(read.to) {
				return true
			}
		}
	}
	return false
}

// boundedValue is null where nothing is judged. A period that is running, or that the rows cover only in part,
// is not complete: it is bound to look small, so only the maximum of its value counts.
func boundedValue(b *project.Bound, res *result, r *row, covered func(span) bool) (name string, value figure, complete bool) {
	name, complete = b.Measure, !r.slot.partial && covered(r.slot.period)
	if b.Change != "" {
		name += "_" + b.Change
	}
	column := res.query.columnAt(name)
	if b.Change != "" && (!complete || !covered(res.query.columns[column].comparison.base(res.query, r.slot))) {
		return name, figure{}, complete
	}
	return name, r.figures[column], complete
}

func (s span) covers(part span) bool { return part.within(s).key() == part.key() }

func judgeBound(v *verdict, b *project.Bound, res *result, r *row, extent span) {
	name, value, complete := boundedValue(b, res, r, extent.covers)
	if value.exact == nil {
		return
	}
	if b.Max != nil {
		v.expect(value.exact.Cmp(b.Max.Rat()) <= 0, res.place(r), name, message.Text("kpitest.in_answer"), value, message.Text("kpitest.is_maximum"), exactly(b.Max.Rat()))
	}
	if b.Min != nil && complete {
		v.expect(value.exact.Cmp(b.Min.Rat()) >= 0, res.place(r), name, message.Text("kpitest.in_answer"), value, message.Text("kpitest.is_minimum"), exactly(b.Min.Rat()))
	}
}
