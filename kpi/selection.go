package kpi

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// maxPeriods is the most that one answer covers.
const maxPeriods = 200_000

// slot is the time that one row of an answer stands for.
type slot struct {
	// period is whole, and selected is its part between --from and --to. Without a grain both are the whole selection.
	period, selected span
	// passed is selected, less what is still to come of a running period. It is what gets compared.
	passed  span
	partial bool
}

// slots cuts a selection into the query's periods.
func (q *query) slots(selection span, now time.Time) ([]*slot, error) {
	var slots []*slot
	period := selection
	if !q.Until.IsZero() {
		selection.to = earlier(selection.to, q.Until)
	}
	for next := selection.from; next.Before(selection.to); next = period.to {
		if q.Grain != "" {
			period = periodOf(q.Grain, next, 0)
		}
		s := &slot{period: period, selected: period.within(selection)}
		s.passed, s.partial = s.selected, s.selected.key() != period.key() || period.has(now)
		horizon := dayStart(now, 1)
		if s.selected.has(now) {
			if (q.Grain == hour || period.key() == periodOf(day, now, 0).key()) && q.plan.clock.Type.HasClock() {
				horizon = now.Truncate(time.Minute)
			}
			s.passed.to = earlier(s.passed.to, horizon)
		}
		if slots = append(slots, s); len(slots) > maxPeriods {
			return nil, tooLarge("kpi.too_many_periods", "selection", selection, "limit", maxPeriods)
		}
	}
	return slots, nil
}

// start names the period by its first day, or its first instant.
func (s *slot) start(grain string) string {
	if grain == hour {
		return s.period.from.Format(time.RFC3339)
	}
	return s.period.from.Format(time.DateOnly)
}

// Days gives the first and the last day that a request selects. An end that it leaves open is empty.
func (r Request) Days(now time.Time) (from, to string, err error) {
	s, err := parseSelection(r, now)
	if !s.from.IsZero() {
		from = s.from.Format(time.DateOnly)
	}
	if !s.to.IsZero() {
		to = s.last().Format(time.DateOnly)
	}
	return from, to, err
}

// parseSelection reads the request's days. An end that it leaves open is the zero time.
func parseSelection(r Request, now time.Time) (s span, err error) {
	if !r.exact.empty() {
		return r.exact, nil
	} else if r.Period != "" {
		if r.From != "" || r.To != "" {
			return s, project.Usage("kpi.period_and_dates")
		}
		return namedPeriod(r.Period, cmp.Or(r.Today, now))
	}
	for i, text := range []string{r.From, r.To} {
		if text == "" {
			continue
		}
		date, err := time.Parse("2006-1-2", strings.ReplaceAll(strings.TrimSpace(text), "/", "-"))
		if err != nil {
			return s, project.InParameter([]string{"from", "to"}[i], project.Usage("kpi.day_invalid", "text", text))
		}
		at := midnight(date.Year(), date.Month(), date.Day()+i, now.Location())
		if i == 0 {
			s.from = later(at, midnight(firstYear, 1, 1, now.Location()))
		} else {
			s.to = earlier(at, midnight(lastYear+1, 1, 1, now.Location()))
		}
	}
	if r.From != "" && r.To != "" && s.empty() {
		return s, project.InParameter("to", project.Usage("kpi.period_invalid"))
	}
	return s, nil
}

var periodName = regexp.MustCompile(`^(this|last)_(?:([1-9]\d{0,3})_)?(day|week|month|quarter|year)s?$`)

// namedPeriod reads a period that is relative to today. The last N are whole, and end before the current one.
func namedPeriod(name string, now time.Time) (span, error) {
	parts := periodName.FindStringSubmatch(strings.NewReplacer("today", "this_day", "yesterday", "last_day").Replace(name))
	switch {
	case parts == nil || parts[1] == "this" && parts[2] != "":
		return span{}, project.Usage("kpi.period_unknown", "period", name)
	case parts[1] == "this":
		return periodOf(parts[3], now, 0), nil
	}
	count, _ := strconv.Atoi(parts[2])
	from := later(periodOf(parts[3], now, -max(1, count)).from, midnight(firstYear, 1, 1, now.Location()))
	return span{from, periodOf(parts[3], now, 0).from}, nil
}
