package reference

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"sort"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A balance is computed by weighing each row with the number of calendar days on which it holds. Dates are text, such as 2024-03-05.

// standIns has, for each calendar day that a balance counts, the feed's date whose rows hold on it.
type standIns []string

func (c *computation) dateOf(t time.Time) string { return label("day", t.In(c.At.Location())) }

// findStandIns goes through the calendar days of a source's reach.
func (c *computation) findStandIns(ctx context.Context, w *warehouse.Client, s *source) (err error) {
	first, last := c.dateOf(s.reach.from), c.dateOf(s.reach.to.Add(-time.Second))
	dates := c.Delivered[s.KPI]
	if s.KPI.Feed.Load != project.SCD2 {
		if dates, err = c.datesAround(ctx, w, s.KPI.Feed, s.reach); err != nil {
			return err
		}
	}
	if len(dates) == 0 {
		return nil
	}
	day, err := time.Parse(time.DateOnly, max(first, dates[0]))
	for last = min(last, dates[len(dates)-1]); err == nil && label("day", day) <= last; day = day.AddDate(0, 0, 1) {
		for len(dates) > 1 && dates[1] <= label("day", day) {
			dates = dates[1:]
		}
		// Of the days before the period, a closing needs only the last, and only if it closes there.
		if s.Kind == project.Closing && label("day", day) <= c.dateOf(c.period.from) {
			s.standIns = nil
		}
		s.standIns = append(s.standIns, dates[0])
	}
	return err
}

// datesAround lists those of all the feed's rows in an interval and, for an end of it that has none, the nearest beyond.
func (c *computation) datesAround(ctx context.Context, w *warehouse.Client, feed *project.Feed, i interval) (dates []string, err error) {
	clock := feedtable.TimeField(feed)
	column := warehouse.Name(clock.Name)
	// It takes the earliest and the latest time of each part of some rows.
	collect := func(condition, parts string) error {
		var found export.Table
		err := w.Select(ctx, fmt.Sprintf("SELECT arrayJoin(_ends) FROM (SELECT [min(%[1]s), max(%[1]s)] AS _ends FROM %[2]s WHERE %[3]s GROUP BY %[4]s)",
			column, c.Rows[feed], condition, parts), nil, &found)
		for _, row := range found.Rows {
			date := row[0].Text
			if at, notATime := time.Parse(time.RFC3339Nano, date); notATime == nil && clock.Type != coltype.Date {
				date = c.dateOf(at)
			}
			dates = append(dates, date)
		}
		return err
	}
	err = collect(within(clock, i), "toDate32("+column+")")
	if err == nil && (dates == nil || slices.Min(dates) > c.dateOf(i.from) || slices.Max(dates) < c.dateOf(i.to.Add(-time.Second))) {
		err = collect("NOT ("+within(clock, i)+")", column+" < "+edge(clock, i.to, 1))
	}
	return slices.Compact(slices.Sorted(slices.Values(dates))), err
}

// holds counts the calendar days on which a row holds, and tells whether the last is among them.
func (c *computation) holds(s *source, r row) (days int, atClose bool) {
	from := c.dateOf(r.at)
	to := from
	if s.KPI.Feed.Load == project.SCD2 {
		from, to = r.column(project.ValidFrom).Text, r.column(project.ValidTo).Text
	}
	begin, end := sort.SearchStrings(s.standIns, from), sort.Search(len(s.standIns), func(i int) bool { return s.standIns[i] > to })
	return end - begin, end == len(s.standIns)
}

// takeBalance makes the group of each row known that holds on any day, and weighs the row as its measure asks.
func (c *computation) takeBalance(s *source, r row, counts bool) {
	days, atClose := c.holds(s, r)
	if days == 0 {
		return
	}
	r.weight = int64(days)
	if s.Kind == project.Closing {
		r.weight, counts = 1, counts && atClose
	}
	c.count(s, r, counts)
}

// balance is a source's value, of a tally that may be nil.
func (s *source) balance(t *tally) Value {
	if len(s.standIns) == 0 {
		return Value{}
	}
	sum := new(big.Rat)
	if t != nil {
		sum = t.sum.Rat()
	}
	if s.Kind == project.DailyAvg {
		sum.Quo(sum, big.NewRat(int64(len(s.standIns)), 1))
	}
	return Value{Number: sum}
}

// rowsBehind is SQL that takes in the rows which a balance weighs.
func (s *source) rowsBehind(clock *project.Field) (string, error) {
	first, last := s.standIns[0], s.standIns[len(s.standIns)-1]
	if s.KPI.Feed.Load == project.SCD2 {
		return fmt.Sprintf("%s <= %s AND %s >= %s", project.ValidFrom, warehouse.Text(last), project.ValidTo, warehouse.Text(first)), nil
	}
	noon, err := time.ParseInLocation(time.DateTime, first+" 12:00:00", s.KPI.Feed.Zone)
	return within(clock, interval{periodAround("day", noon).from, s.reach.to}), err
}
