package kpi

import (
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// comparison adds to each measure its value over another span, its change from a base, or its standing among the other groups.
type comparison struct {
	name  string
	label *message.Message
	// of is the span whose value is given or compared. base is nil if nothing is compared.
	of, base func(q *query, s *slot) span
	change   func(value, base figure) figure
}

var comparisons = []*comparison{
	{"yoy", message.New("kpi.year_on_year"), selected, yearBefore, growth},
	{"pop", message.New("kpi.period_on_period"), selected, periodBefore, growth},
	{"ytd", message.New("kpi.year_to_date"), func(q *query, s *slot) span { return q.yearToDate(s.selected) }, nil, nil},
	{"ytd_yoy", message.New("kpi.year_to_date_on_year"),
		func(q *query, s *slot) span { return q.yearToDate(s.selected) },
		func(q *query, s *slot) span { return q.yearToDate(yearBefore(q, s)) }, growth},
	yearStart, rank, share,
}

var (
	yearStart = &comparison{"year_start", message.New("kpi.since_year_start"), selected, lastYearsEnd, difference}
	rank      = &comparison{name: "rank", label: message.New("kpi.rank"), of: selected}
	share     = &comparison{name: "share", label: message.New("kpi.share"), of: selected}
)

// plain is the measure itself, and moving is its value over the last periods.
var (
	plain  = &comparison{of: selected}
	moving = &comparison{name: "moving", label: message.New("kpi.moving"), of: func(q *query, s *slot) span {
		return span{periodOf(q.Grain, s.period.from, 1-q.Moving).from, s.selected.to}
	}}
)

func selected(_ *query, s *slot) span { return s.selected }

// yearBefore is empty for 29 February and for a week 53, if the year before has none.
func yearBefore(q *query, s *slot) span {
	switch q.Grain {
	case hour:
		from := s.passed.plusMonths(-12, false).from
		if from.Day() != s.passed.from.Day() || from.Hour() != s.passed.from.Hour() {
			return span{}
		}
		return span{from, from.Add(s.passed.to.Sub(s.passed.from))}
	case week:
		isoYear, number := s.period.from.ISOWeek()
		monday := periodOf(week, isoYearStart(isoYear-1, s.period.from.Location()), number-1).from
		if _, found := monday.ISOWeek(); found != number {
			return span{}
		}
		return s.passed.plusDays(int(dayNumber(monday) - dayNumber(s.period.from)))
	}
	return s.passed.plusMonths(-12, q.Grain != day && isMonthStart(s.period.from))
}

// lastYearsEnd is the 31 December before the year that the period has reached.
func lastYearsEnd(_ *query, s *slot) span {
	return periodOf(day, periodOf(year, later(s.passed.from, s.passed.last()), 0).from, -1)
}

// periodBefore goes back by as many months as the period has, if it is made of whole ones, or else by as many days.
func periodBefore(q *query, s *slot) span {
	from, to := s.period.from, s.period.to
	switch {
	case q.Grain == hour:
		return span{s.passed.from.Add(-time.Hour), s.passed.to.Add(-time.Hour)}
	case isMonthStart(from) && isMonthStart(to):
		return s.passed.plusMonths(12*(from.Year()-to.Year())+int(from.Month()-to.Month()), true)
	}
	return s.passed.plusDays(int(dayNumber(from) - dayNumber(to)))
}

func (q *query) yearToDate(s span) span {
	if s.empty() {
		return s
	}
	isoYear, _ := s.last().ISOWeek()
	if q.Grain == week {
		return span{isoYearStart(isoYear, s.from.Location()), s.to}
	}
	return span{periodOf(year, s.last(), 0).from, s.to}
}

func isoYearStart(isoYear int, zone *time.Location) time.Time {
	return periodOf(week, midnight(isoYear, time.January, 4, zone), 0).from
}

func findComparison(name string) (*comparison, error) {
	var names []string
	for _, c := range comparisons {
		names = append(names, c.name)
		if c.name == name {
			return c, nil
		}
	}
	return nil, project.AsUsage(project.UnknownName("noun.comparison", name, names))
}
