package kpi

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// feedDays are the midnights, in order, of the days on which a feed has rows, whatever a KPI or a request filters.
// A history's are those of its deliveries. Each day's balances hold until the next.
type feedDays []time.Time

// extent is the time from the first day to the last.
func (d feedDays) extent() span {
	if len(d) == 0 {
		return span{}
	}
	return span{d[0], dayStart(d[len(d)-1], 1)}
}

// counted is the whole days that have some of a span's time, within the extent.
func (d feedDays) counted(s span) span {
	if s.empty() {
		return span{}
	}
	return span{dayStart(s.from, 0), dayStart(s.last(), 1)}.within(d.extent())
}

// before counts the days that begin before an instant.
func (d feedDays) before(t time.Time) int {
	count, _ := slices.BinarySearchFunc(d, t, time.Time.Compare)
	return count
}

// carriedInto extends a span back to the day whose balances it begins with.
func (d feedDays) carriedInto(s span) span {
	if begun := d.before(s.from.Add(time.Microsecond)); begun > 0 && !s.empty() {
		s.from = d[begun-1]
	}
	return s
}

// around extends a span to all days that decide its balances: also to the next, which shows that the feed goes on.
func (d feedDays) around(s span) span {
	if next := d.before(dayStart(s.last(), 0)); next < len(d) && !s.empty() {
		s.to = later(s.to, dayStart(d[next], 1))
	}
	return d.carriedInto(s)
}

// daysKey tells the days that were read from rollups from those that were read from rows.
type daysKey struct {
	plan   *plan
	usable bool
}

// feedDays reads those of a plan with balances. Of an archived month that no rollup has, it gives the first and the last.
func (r *reading) feedDays(ctx context.Context, p *plan) (feedDays, error) {
	v := r.views[p.Feed]
	key := daysKey{p, r.usable(v)}
	if days, known := r.days[key]; known {
		return days, nil
	}
	var dates []string
	var err error
	var days feedDays
	if p.ended != nil {
		dates, err = r.deliveredDates(ctx, p)
	} else {
		dates, err = r.datesOf(ctx, p.unfiltered)
		for _, m := range v.lacking(p.unfiltered, r.hasRollup(p.unfiltered)) {
			days = append(days, p.spanOf(m).from, dayStart(p.spanOf(m).to, -1))
		}
	}
	if err != nil {
		return nil, err
	}
	for _, text := range dates {
		date, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return nil, err
		}
		days = append(days, p.dayOf(date).from)
	}
	slices.SortFunc(days, time.Time.Compare)
	r.days[key] = slices.CompactFunc(days, time.Time.Equal)
	return r.days[key], nil
}

// daysFor gives a balance the days of its feed, and any other leaf none.
func (r *reading) daysFor(ctx context.Context, l leaf) (feedDays, error) {
	if !l.isBalance() {
		return nil, nil
	}
	return r.feedDays(ctx, l.aggregate.plan)
}

// datesOf lists the days of a plan's cells or, of versions by their end, the days after.
func (r *reading) datesOf(ctx context.Context, p *plan) (dates []string, err error) {
	days, err := r.daysQuery(ctx, p)
	if err != nil {
		return nil, err
	}
	date := "_day"
	if p.byEnd() {
		date = "addDays(_day, 1)"
	}
	var found export.Table
	err = r.selectFrom(ctx, p, r.hasRollup(p), fmt.Sprintf("SELECT DISTINCT %s FROM (%s)", date, days), nil, &found)
	for _, row := range found.Rows {
		dates = append(dates, row[0].Text)
	}
	return dates, err
}

// deliveredDates lists those of a history, in no order. Only the ledger knows of a delivery that changed nothing.
// Head office has no such ledger, so it goes by the days that branches call complete, and those on which versions change.
func (r *reading) deliveredDates(ctx context.Context, p *plan) (dates []string, err error) {
	v := r.views[p.Feed]
	files, err := r.stores.Control.DatedFiles(ctx, p.Feed, 0)
	for _, file := range files {
		// What a later commit has withdrawn still stands in this view, and a correction has the same date.
		if file.Attempt <= v.snapshot.Mark && (file.Status == control.Published || file.Status == control.Withdrawn) {
			dates = append(dates, file.Date)
		}
	}
	dates = append(dates, v.arriving()...)
	for _, link := range v.snapshot.Received {
		dates = append(dates, link.Through)
	}
	for _, source := range []*plan{p.begun, p.ended} {
		if err == nil {
			var changes []string
			changes, err = r.datesOf(ctx, source)
			dates = append(dates, changes...)
		}
	}
	return slices.DeleteFunc(dates, func(date string) bool { return date == "" }), err
}

// arriving lists the business dates of a staged batch.
func (v view) arriving() (dates []string) {
	if v.staged == nil || v.staged.Batch == nil || v.staged.Feed.Load != project.SCD2 {
		return nil
	}
	for _, file := range v.staged.Batch.Files {
		if date := file.Details.Delivery.Date; date != "" {
			dates = append(dates, date)
		}
	}
	return dates
}
