package status

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// ShortfallKind is the way in which a feed falls short.
type ShortfallKind string

// The kinds of shortfall.
const (
	Silence    ShortfallKind = "silence"
	VolumeFall ShortfallKind = "volume"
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

// Shortfalls judges these feeds, or all, as of now. It reads only the ledger, takes no lock, and gives at most one for each feed.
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
		if err != nil {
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
	starts, ends := periodsOf(e, now)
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
	earlier := slices.DeleteFunc(volumes[1:], func(rows int64) bool { return rows == 0 })
	if len(earlier) < leastPeriods {
		return nil, nil
	}
	slices.Sort(earlier)
	usual := earlier[(len(earlier)-1)/2]
	if !e.MaxFall.Exceeded(usual-volumes[0], usual) {
		return nil, nil
	}
	return &Shortfall{feed.Name, VolumeFall, message.Text("expect.fall", "rows", humanize.Comma(volumes[0]), "since", starts[0].Format(minute), "usual", humanize.Comma(usual), "limit", e.MaxFall)}, nil
}

// periodsOf gives the period that is judged now, and then the earlier ones that it is compared with.
func periodsOf(e *project.Expectation, now time.Time) (starts, ends []time.Time) {
	if e.By != "" {
		day := project.Midnight(now)
		for !e.DueOn(day) || e.Deadline(day).After(now) {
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
	for end := now; len(starts) <= usualPeriods; end = end.AddDate(0, 0, -step) {
		if e.DueOn(end) == e.DueOn(now) {
			starts, ends = append(starts, dueTimeBefore(e, end, span)), append(ends, end)
		}
	}
	return starts, ends
}

func dueDayBefore(e *project.Expectation, day time.Time) time.Time {
	return project.Midnight(dueTimeBefore(e, day, time.Nanosecond))
}

// dueTimeBefore goes back by a span, in which the days when nothing is due do not count.
func dueTimeBefore(e *project.Expectation, t time.Time, span time.Duration) time.Time {
	for {
		day := project.Midnight(t.Add(-time.Nanosecond))
		if e.DueOn(day) {
			if t.Sub(day) >= span {
				return t.Add(-span)
			}
			span -= t.Sub(day)
		}
		t = day
	}
}
