package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
)

// ShortfallKind is the way in which a feed falls short.
type ShortfallKind string

// The kinds of shortfall.
const (
	Silence     ShortfallKind = "silence"
	VolumeFall  ShortfallKind = "volume"
	MissingDays ShortfallKind = "days"
	// NoCalendar is a feed that cannot be judged, since the working days are not known.
	NoCalendar ShortfallKind = "calendar"
)

// Shortfall says that a feed's data has not come as its `expect` declares.
type Shortfall struct {
	Feed    string
	Kind    ShortfallKind
	Message string
}

func (w Shortfall) String() string { return w.Feed + ": " + w.Message }

// The usual volume is the median of so many earlier periods, of which at least so many must have had rows.
const (
	usualPeriods = 7
	leastPeriods = 3
)

// Shortfalls judges these feeds, or all, as of now. It reads only the ledger and the calendar, takes no lock, and gives at most one for each feed.
func (s Survey) Shortfalls(ctx context.Context, now time.Time, feeds ...*project.Feed) ([]Shortfall, error) {
	if len(feeds) == 0 {
		feeds = s.Project.Feeds
	}
	var shortfalls []Shortfall
	for _, feed := range feeds {
		if feed.Expect == nil {
			continue
		}
		shortfall, err := s.shortfallOf(ctx, feed, now.In(feed.Zone))
		if _, unknown := errors.AsType[days.CalendarFault](err); unknown {
			shortfalls = append(shortfalls, Shortfall{feed.Name, NoCalendar, err.Error()})
		} else if err != nil {
			return nil, fmt.Errorf("arrivals of feed %q: %w", feed.Name, err)
		} else if shortfall != nil {
			shortfalls = append(shortfalls, *shortfall)
		}
	}
	return shortfalls, nil
}

func (s Survey) shortfallOf(ctx context.Context, feed *project.Feed, now time.Time) (*Shortfall, error) {
	const minute = "2006-01-02 15:04"
	e := feed.Expect
	if feed.ByDate() && e.Every == 0 {
		return s.shortfallOfDays(ctx, feed, now)
	}
	calendar, err := s.Days().Calendar(ctx, e.Days)
	if err != nil {
		return nil, err
	}
	starts, ends := periodsOf(expectation{e, calendar}, now)
	volumes, err := s.Stores.Control.Volumes(ctx, feed.Name, starts, ends)
	if err != nil {
		return nil, err
	}
	if volumes[0] == 0 {
		text := message.New("expect.every", "every", time.Duration(e.Every))
		if e.By != "" {
			text = message.New("expect.by", "deadline", e.Deadline(starts[0]).Format(minute))
		}
		last, err := s.Stores.Control.LastArrival(ctx, feed.Name, now)
		if last == nil {
			return &Shortfall{feed.Name, Silence, message.Text("expect.never", "expected", text)}, err
		}
		return &Shortfall{feed.Name, Silence, message.Text("expect.last", "expected", text, "last", last.In(feed.Zone).Format(minute))}, err
	}
	usual, fallen := hasFallen(volumes, e.MaxFall)
	if !fallen {
		return nil, nil
	}
	return &Shortfall{feed.Name, VolumeFall, message.Text("expect.fall", "rows", humanize.Comma(volumes[0]), "since", starts[0].Format(minute), "usual", humanize.Comma(usual), "limit", e.MaxFall)}, nil
}

// hasFallen compares the first volume with the usual among the others.
func hasFallen(volumes []int64, limit *project.Limit) (usual int64, fallen bool) {
	earlier := slices.DeleteFunc(volumes[min(1, len(volumes)):], func(rows int64) bool { return rows == 0 })
	if len(earlier) < leastPeriods {
		return 0, false
	}
	slices.Sort(earlier)
	usual = earlier[(len(earlier)-1)/2]
	return usual, limit.Exceeded(usual-volumes[0], usual)
}

// expectation is a feed's, with the calendar that its days follow.
type expectation struct {
	*project.Expectation
	calendar project.Calendar
}

func (e expectation) dueOn(day time.Time) bool { return e.Days.Has(day, e.calendar) }

// periodsOf gives the period that is judged now, and then the earlier ones that it is compared with.
func periodsOf(e expectation, now time.Time) (starts, ends []time.Time) {
	if e.By != "" {
		day := project.Midnight(now)
		for !e.dueOn(day) || e.Deadline(day).After(now) {
			day = project.Midnight(day.Add(-time.Nanosecond))
		}
		// Late data counts, so an earlier day is given just as long as this one has had.
		for elapsed, end := now.Sub(day), now; len(starts) <= usualPeriods; day = dueDayBefore(e, day) {
			starts, ends = append(starts, day), append(ends, day.Add(min(elapsed, end.Sub(day))))
			end = day
		}
		return starts, ends
	}
	// Volume follows the clock and the week, so periods lie whole days or weeks apart.
	span, step := time.Duration(e.Every), 1
	if span > 48*time.Hour {
		step = 7 * max(1, int(span.Hours())/(7*24))
	}
	// A holiday or a make-up working day may have no like on its weekday.
	oldest := now.AddDate(0, 0, -8*usualPeriods*step)
	for end := now; len(starts) <= usualPeriods && end.After(oldest); end = end.AddDate(0, 0, -step) {
		if e.dueOn(end) == e.dueOn(now) {
			starts, ends = append(starts, dueTimeBefore(e, end, span)), append(ends, end)
		}
	}
	return starts, ends
}

func dueDayBefore(e expectation, day time.Time) time.Time {
	return project.Midnight(dueTimeBefore(e, day, time.Nanosecond))
}

// dueTimeBefore goes back by a span, in which the days when nothing is due do not count.
func dueTimeBefore(e expectation, t time.Time, span time.Duration) time.Time {
	for {
		day := project.Midnight(t.Add(-time.Nanosecond))
		if e.dueOn(day) {
			if t.Sub(day) >= span {
				return t.Add(-span)
			}
			span -= t.Sub(day)
		}
		t = day
	}
}
