package layers

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/project"
)

// WarningKind is the way in which a feed falls short.
type WarningKind string

// The kinds of warning.
const (
	Silence    WarningKind = "silence"
	VolumeFall WarningKind = "volume"
)

// Warning says that a feed's data has not come as its `expect` declares.
type Warning struct {
	Feed    string
	Kind    WarningKind
	Message string
}

func (w Warning) String() string { return w.Feed + ": " + w.Message }

// The usual volume is the median of so many earlier periods, of which at least so many must have had rows.
const (
	usualPeriods = 7
	leastPeriods = 3
)

// Warnings judges these feeds, or all, as of now. It reads only the ledger, takes no lock, and gives at most one for each feed.
func (l *Loader) Warnings(ctx context.Context, now time.Time, feeds ...*project.Feed) ([]Warning, error) {
	if len(feeds) == 0 {
		feeds = l.project.Feeds
	}
	var warnings []Warning
	for _, feed := range feeds {
		if feed.Expect == nil {
			continue
		}
		warning, err := l.shortfall(ctx, feed, now.In(feed.Zone))
		if err != nil {
			return nil, fmt.Errorf("look up the arrivals of feed %q: %w", feed.Name, err)
		} else if warning != nil {
			warnings = append(warnings, *warning)
		}
	}
	return warnings, nil
}

func (l *Loader) shortfall(ctx context.Context, feed *project.Feed, now time.Time) (*Warning, error) {
	const minute = "2006-01-02 15:04"
	e := feed.Expect
	starts, ends := periodsOf(e, now)
	volumes, err := l.control.Volumes(ctx, feed.Name, starts, ends)
	if err != nil {
		return nil, err
	}
	if volumes[0] == 0 {
		message := fmt.Sprintf("data is expected every %s", time.Duration(e.Every))
		if e.By != "" {
			message = "data was expected by " + e.Deadline(starts[0]).Format(minute)
		}
		last, err := l.control.LastArrival(ctx, feed.Name, now)
		if last == nil {
			return &Warning{feed.Name, Silence, message + ", and none has ever been published"}, err
		}
		return &Warning{feed.Name, Silence, message + ", and the last came at " + last.In(feed.Zone).Format(minute)}, err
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
	return &Warning{feed.Name, VolumeFall, fmt.Sprintf("%s row(s) have come since %s, where %s are usual, and max_fall is %s",
		humanize.Comma(volumes[0]), starts[0].Format(minute), humanize.Comma(usual), e.MaxFall)}, nil
}

// periodsOf gives the period that is judged now, and then the earlier ones that it is compared with.
func periodsOf(e *project.Expectation, now time.Time) (starts, ends []time.Time) {
	if e.By != "" {
		day := midnight(now)
		for !e.DueOn(day) || e.Deadline(day).After(now) {
			day = midnight(day.Add(-time.Nanosecond))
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

// midnight is the start of t's day.
func midnight(t time.Time) time.Time {
	return project.FirstShowing(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC), t.Location())
}

func dueDayBefore(e *project.Expectation, day time.Time) time.Time {
	return midnight(dueTimeBefore(e, day, time.Nanosecond))
}

// dueTimeBefore goes back by a span, in which the days when nothing is due do not count.
func dueTimeBefore(e *project.Expectation, t time.Time, span time.Duration) time.Time {
	for {
		day := midnight(t.Add(-time.Nanosecond))
		if e.DueOn(day) {
			if t.Sub(day) >= span {
				return t.Add(-span)
			}
			span -= t.Sub(day)
		}
		t = day
	}
}
