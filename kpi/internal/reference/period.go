package reference

import (
	"fmt"
	"sort"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// interval runs from one instant up to another, which it leaves out.
type interval struct{ from, to time.Time }

func (i interval) holds(t time.Time) bool { return !t.Before(i.from) && t.Before(i.to) }

// label is what a wall calendar calls the period of an instant.
func label(grain string, t time.Time) string {
	switch grain {
	case "week":
		return fmt.Sprint(t.ISOWeek())
	case "quarter":
		return fmt.Sprint(t.Year(), (int(t.Month())+2)/3)
	}
	return t.Format(map[string]string{"hour": "2006-01-02 15 -0700", "day": "2006-01-02", "month": "2006-01", "year": "2006"}[grain])
}

// periodAround searches for the seconds at which the label changes, so it needs no calendar arithmetic.
func periodAround(grain string, t time.Time) interval {
	const longest = 367 * 24 * 3600
	t = t.Truncate(time.Second)
	reach := func(step time.Duration) time.Time {
		seconds := sort.Search(longest, func(n int) bool { return label(grain, t.Add(time.Duration(n)*step)) != label(grain, t) })
		return t.Add(time.Duration(seconds) * step)
	}
	return interval{reach(-time.Second).Add(time.Second), reach(time.Second)}
}

// reach is the time whose rows a measure with this window reads.
func (i interval) reach(w project.Window, now time.Time) interval {
	ever := time.Date(1899, 1, 1, 0, 0, 0, 0, time.UTC)
	switch {
	case w.ToDate:
		return interval{ever, i.to}
	case w.Before:
		return interval{ever, i.from}
	case w.Days == 0:
		return i
	}
	end := i.to
	if tomorrow := periodAround("day", now).to; i.holds(now) && tomorrow.Before(end) {
		end = tomorrow
	}
	if periodAround("day", end).from.Equal(end) {
		return interval{periodAround("day", end.Add(12*time.Hour).AddDate(0, 0, -w.Days)).from, end}
	}
	return interval{end.AddDate(0, 0, -w.Days), end}
}

// passed counts the seconds of the interval that are over, or the days that have begun.
func (i interval) passed(unit string, now time.Time) (count int64) {
	if unit == project.Seconds {
		return max(0, min(i.to.Unix(), now.Unix())-i.from.Unix())
	}
	for day := periodAround("day", i.from); day.from.Before(i.to) && !day.from.After(now); day = periodAround("day", day.to) {
		count++
	}
	return count
}
