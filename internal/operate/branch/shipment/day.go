package shipment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// datedDays is how long before a day a feed must have had rows for their dates to tell whether that day has come.
const datedDays = 31

// completion is how far a feed is complete, after a request.
type completion struct {
	through, empty string
	spent          time.Time
	// cause, if it is set, is why it goes no further.
	cause error
}

// refusal says why a request's day is not complete, or is nil.
func (p completion) refusal(request Request) error {
	if p.through >= request.Through {
		return nil
	} else if p.cause != nil {
		return p.cause
	}
	return message.Error("bundle.day_empty", "through", request.Through, "day", p.empty)
}

// complete goes as far as the request's day, but stops before a day for which data is due and has not come.
func complete(ctx context.Context, c *feedtx.Locked, request Request) (completion, error) {
	last := c.Snapshot().LastShipped()
	p := completion{through: last.Through, empty: last.Empty, spent: last.Spent}
	if request.Through <= last.Through && (p.empty == "" || c.Snapshot().Mark == last.Shown.Mark) {
		return p, nil
	}
	feed, reader := cmp.Or(c.Pending, c.Feed), days.Reader{Control: c.Control, Feeds: c.Reader}
	calendar, err := reader.Calendar(ctx, feed.DueDays())
	if fault, unknown := errors.AsType[days.CalendarFault](err); unknown {
		p.cause = fault
		return p, nil
	} else if err != nil {
		return p, err
	} else if feed.ByDate() {
		record, err := reader.Record(ctx, feed)
		if err != nil {
			return p, err
		}
		return p.byDeliveries(record, request), nil
	}
	if request.Through <= last.Through {
		came, err := arrivalsSince(ctx, c, days.Parse(p.empty), request.Now)
		if err == nil && came.on(days.Parse(p.empty)) {
			p.empty = ""
		}
		return p, err
	}
	first, asked := days.Parse(request.Through), days.Parse(request.Through)
	if last.Through != "" {
		first = days.Parse(last.Through).AddDate(0, 0, 1)
	} else if last.Empty != "" {
		first = days.Parse(min(last.Empty, request.Through))
	}
	came, err := arrivalsSince(ctx, c, first, request.Now)
	if err != nil {
		return p, err
	}
	var due time.Time
	for day := first; !day.After(asked); day = day.AddDate(0, 0, 1) {
		owed := feed.Expect != nil && feed.Expect.Days.Has(day, calendar) && !request.Empty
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
		p.spent, err = spend(ctx, c, due, *came.last)
	}
	return p, err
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

func arrivalsSince(ctx context.Context, c *feedtx.Locked, from, now time.Time) (a arrivals, err error) {
	a.zone = c.Feed.Zone
	if c.Feed.Time != "" && !c.Feed.Load.Whole() {
		a.archived = c.Snapshot().Away()
		a.days, err = c.Warehouse.Strings(ctx, fmt.Sprintf("SELECT DISTINCT toString(toDate32(%s)) FROM (%s) WHERE %[1]s >= '%[3]s'",
			c.Tables.Time(), c.Tables.LiveRows(c.Snapshot(), c.Tables.Time()), from.AddDate(0, 0, -datedDays).Format(time.DateOnly)))
		if err != nil || len(a.days) > 0 {
			return a, err
		}
	}
	last, err := c.Control.LastArrival(ctx, c.Feed.Name, now)
	if last != nil && !last.Before(c.Snapshot().LastShipped().Spent) {
		a.last = last
	}
	return a, err
}

// spend has a day count the loads of the first date that can be its own, so that last night's file does not stand for today's too.
func spend(ctx context.Context, c *feedtx.Locked, day, last time.Time) (time.Time, error) {
	since := slices.MaxFunc([]time.Time{project.FirstShowing(day, c.Feed.Zone), c.Snapshot().LastShipped().Spent}, time.Time.Compare)
	first, err := c.Control.FirstArrival(ctx, c.Feed.Name, since)
	nextDate := project.Midnight(cmp.Or(first, &last).In(c.Feed.Zone)).AddDate(0, 0, 1)
	return slices.MinFunc([]time.Time{nextDate, last.Add(time.Microsecond)}, time.Time.Compare).UTC(), err
}
