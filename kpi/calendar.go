package kpi

import (
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// The grains.
const (
	hour    = "hour"
	day     = "day"
	week    = "week"
	month   = "month"
	quarter = "quarter"
	year    = "year"
)

// monthsIn has the grains that are made of months.
var monthsIn = map[string]int{month: 1, quarter: 3, year: 12}

// The years that a row can be dated in.
const firstYear, lastYear = 1900, 2261

// span is the time from one instant up to another, which it does not include. Both are in the project's zone.
type span struct{ from, to time.Time }

func (s span) empty() bool { return !s.from.Before(s.to) }

func (s span) has(t time.Time) bool { return !t.Before(s.from) && t.Before(s.to) }

func (s span) last() time.Time { return s.to.Add(-time.Microsecond) }

func (s span) within(outer span) span {
	return span{later(s.from, outer.from), earlier(s.to, outer.to)}
}

func (s span) key() [2]int64 { return [2]int64{s.from.UnixMicro(), s.to.UnixMicro()} }

// String gives the first and the last day, or the two instants if either is not a midnight.
func (s span) String() string {
	if isMidnight(s.from) && isMidnight(s.to) {
		return s.from.Format(time.DateOnly) + "/" + s.last().Format(time.DateOnly)
	}
	return s.from.Format(time.RFC3339) + "/" + s.to.Format(time.RFC3339)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// midnight is the first instant of a day, also where a clock change skips or repeats 00:00.
func midnight(y int, m time.Month, d int, zone *time.Location) time.Time {
	return project.FirstShowing(time.Date(y, m, d, 0, 0, 0, 0, time.UTC), zone)
}

// dayStart is the midnight so many days after that of t.
func dayStart(t time.Time, days int) time.Time {
	return midnight(t.Year(), t.Month(), t.Day()+days, t.Location())
}

// monthStart is the start of the month so many months after that of t.
func monthStart(t time.Time, months int) time.Time {
	return midnight(t.Year(), t.Month()+time.Month(months), 1, t.Location())
}

func isMidnight(t time.Time) bool { return t.Equal(dayStart(t, 0)) }

func isMonthStart(t time.Time) bool { return t.Equal(monthStart(t, 0)) }

// dayNumber counts days from 1970, as ClickHouse does.
func dayNumber(t time.Time) int64 {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC).Unix() / 86400
}

// dateOfNumber is the day with that number, as midnight in UTC.
func dateOfNumber(number int64) time.Time { return time.Unix(number*86400, 0).UTC() }

// days counts those of a span from one midnight to another.
func (s span) days() int64 { return max(0, dayNumber(s.to)-dayNumber(s.from)) }

// monthNumber is such as 202403.
func monthNumber(t time.Time) int { return int(control.MonthOf(t)) }

// periodOf is the period of a grain that comes so many periods after the one that holds t.
func periodOf(grain string, t time.Time, after int) span {
	switch grain {
	case hour:
		start := t.Truncate(time.Minute).Add(time.Duration(60*after-t.Minute()) * time.Minute)
		return span{start, start.Add(time.Hour)}
	case day:
		return span{dayStart(t, after), dayStart(t, after+1)}
	case week:
		monday := 7*after - (int(t.Weekday())+6)%7
		return span{dayStart(t, monday), dayStart(t, monday+7)}
	}
	months := monthsIn[grain]
	first := months*after - (int(t.Month())-1)%months
	return span{monthStart(t, first), monthStart(t, first+months)}
}

// atClockOf is the time of day that t has, on another day.
func atClockOf(t, otherDay time.Time) time.Time {
	if isMidnight(t) {
		return otherDay
	}
	return time.Date(otherDay.Year(), otherDay.Month(), otherDay.Day(), t.Hour(), t.Minute(), t.Second(), 0, t.Location())
}

func (s span) plusDays(days int) span {
	return span{atClockOf(s.from, dayStart(s.from, days)), atClockOf(s.to, dayStart(s.to, days))}
}

// plusMonths keeps the days of the month, and leaves out those that the other month lacks.
// With toMonthEnd, a span that ends with its month ends with the other month too.
func (s span) plusMonths(months int, toMonthEnd bool) span {
	move := func(t, inDay time.Time, days int) time.Time {
		start := monthStart(inDay, months)
		return earlier(atClockOf(t, dayStart(start, inDay.Day()-1+days)), monthStart(start, 1))
	}
	moved := span{move(s.from, s.from, 0), move(s.to, s.to, 0)}
	if isMidnight(s.to) && (!toMonthEnd || !isMonthStart(s.to)) {
		moved.to = move(s.to, s.last(), 1)
	}
	return moved
}

// widen gives the span that a measure with this window reads for a period.
func widen(s span, w project.Window, now time.Time) span {
	beginning := midnight(firstYear, 1, 1, s.from.Location())
	switch {
	case s.empty():
	case w.ToDate:
		s.from = beginning
	case w.Before:
		s = span{beginning, s.from}
	case w.Days > 0:
		if s.has(now) {
			s.to = earlier(s.to, dayStart(now, 1))
		}
		s.from = atClockOf(s.to, dayStart(s.to, -w.Days))
	}
	return s
}

// elapsed measures a span as far as it has passed. Today counts as a day.
func elapsed(s span, unit string, now time.Time) int64 {
	if unit == project.Seconds {
		return max(0, earlier(s.to, now).Unix()-s.from.Unix())
	}
	return max(0, dayNumber(earlier(s.last(), now))-dayNumber(s.from)+1)
}

// including is the shortest span that has both.
func (s span) including(other span) span {
	if s.empty() {
		return other
	}
	return span{earlier(s.from, other.from), later(s.to, other.to)}
}
