package layers

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// datedDays is how long before a day a feed must have had rows for their dates to tell whether that day has come.
const datedDays = 31

// completion is how far a feed is complete, after an order.
type completion struct {
	through, empty string
	spent          time.Time
}

// refusal says why an order's day is not complete, or is nil.
func (p completion) refusal(order ShipOrder) error {
	if p.through >= order.Through {
		return nil
	}
	return fmt.Errorf("%s is not called complete: data is due for %s, and none has come; load it, or if there is none, run `decant branch ship --complete %[2]s --empty`",
		order.Through, p.empty)
}

// completion goes as far as the order's day, but stops before a day for which data is due and has not come.
func (c *custody) completion(ctx context.Context, order ShipOrder) (completion, error) {
	last := c.shipped()
	p := completion{last.Through, last.Empty, last.Spent}
	if order.Through <= last.Through {
		if p.empty == "" || c.snapshot().Mark == last.Shown.Mark {
			return p, nil
		}
		came, err := c.arrivals(ctx, dateOf(p.empty), order.Now)
		if err == nil && came.on(dateOf(p.empty)) {
			p.empty = ""
		}
		return p, err
	}
	first, asked := dateOf(order.Through), dateOf(order.Through)
	if last.Through != "" {
		first = dateOf(last.Through).AddDate(0, 0, 1)
	} else if last.Empty != "" {
		first = dateOf(min(last.Empty, order.Through))
	}
	came, err := c.arrivals(ctx, first, order.Now)
	if err != nil {
		return p, err
	}
	var due time.Time
	for day := first; !day.After(asked); day = day.AddDate(0, 0, 1) {
		owed := c.feed.Expect != nil && c.feed.Expect.DueOn(day) && !order.Empty
		p.empty = ""
		if !came.on(day) {
			p.empty = day.Format(time.DateOnly)
		} else if owed || due.IsZero() {
			due = day
		}
		if owed && p.empty != "" {
			break
		}
		p.through = day.Format(time.DateOnly)
	}
	if came.last != nil && !due.IsZero() {
		p.spent, err = c.spend(ctx, due, *came.last)
	}
	return p, err
}

// dateOf reads a day that Decant has written, as midnight in UTC.
func dateOf(day string) time.Time {
	date, _ := time.Parse(time.DateOnly, day)
	return date
}

// arrivals tells which days' data has come: by the rows' dates or, where these do not follow the calendar, by the last load.
type arrivals struct {
	zone     *time.Location
	days     []string
	archived []control.Month
	// last is nil unless it came after those that earlier days have counted.
	last *time.Time
}

func (a arrivals) on(day time.Time) bool {
	return slices.Contains(a.days, day.Format(time.DateOnly)) || slices.Contains(a.archived, control.MonthOf(day)) ||
		a.last != nil && !a.last.Before(project.FirstShowing(day, a.zone))
}

func (c *custody) arrivals(ctx context.Context, from, now time.Time) (a arrivals, err error) {
	a.zone = c.feed.Zone
	if c.feed.Time != "" && !c.feed.Load.Whole() {
		a.archived = c.snapshot().Away()
		a.days, err = c.warehouse.Strings(ctx, fmt.Sprintf("SELECT DISTINCT toString(toDate32(%s)) FROM (%s) WHERE %[1]s >= '%[3]s'",
			c.time(), c.liveRows(c.snapshot(), c.time()), from.AddDate(0, 0, -datedDays).Format(time.DateOnly)))
		if err != nil || len(a.days) > 0 {
			return a, err
		}
	}
	last, err := c.control.LastArrival(ctx, c.feed.Name, now)
	if last != nil && !last.Before(c.shipped().Spent) {
		a.last = last
	}
	return a, err
}

// spend has a day count the loads of the first date that can be its own, so that last night's file does not stand for today's too.
func (c *custody) spend(ctx context.Context, day, last time.Time) (time.Time, error) {
	since := slices.MaxFunc([]time.Time{project.FirstShowing(day, c.feed.Zone), c.shipped().Spent}, time.Time.Compare)
	first, err := c.control.FirstArrival(ctx, c.feed.Name, since)
	nextDate := midnight(cmp.Or(first, &last).In(c.feed.Zone)).AddDate(0, 0, 1)
	return slices.MinFunc([]time.Time{nextDate, last.Add(time.Microsecond)}, time.Time.Compare).UTC(), err
}
