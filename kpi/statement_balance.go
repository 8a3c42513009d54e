package kpi

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// Balances are first laid out in stretches: each has a group's sums from the day _from up to the day _until, both as numbers.
// The stretches are repeated for each calendar day, and the days are added up into pieces like any other cells.

// balanceSums selects each aggregate's sum over a span's days or, for a closing, over the last one.
func (s statement) balanceSums() (expanded, values string) {
	stretches := s.carried
	if s.plan.ended != nil {
		stretches = s.accrued
	}
	covered, along := s.timeline.covered(), axis{"_day", true}
	days := fmt.Sprintf(`(SELECT * FROM (SELECT *, addDays(toDate32('1970-01-01'), _number) AS _day FROM (%s)
  ARRAY JOIN range(greatest(_from, toInt64(%d)), least(_until, toInt64(%d))) AS _number) WHERE %s)`,
		stretches(covered), dayNumber(covered[0].from), dayNumber(covered[len(covered)-1].to), along.in(covered))
	if s.balance == project.DailyAvg {
		return s.timeline.expand(s.pieces(days, along, s.dimensions(), ofCells(s.aggregates), false)), ofCells(s.aggregates)
	}
	var lastDays []int64
	var lastPieces []int
	for _, whole := range s.timeline.spans {
		lastDays, lastPieces = append(lastDays, dayNumber(whole.to)-1), append(lastPieces, s.timeline.pieceAt(whole.to)-1)
	}
	sumsIf := func(condition string) string {
		return listEach(s.aggregates, func(a *aggregate) string { return fmt.Sprintf("sumIf(%[1]s, %[2]s) AS %[1]s", a.column, condition) })
	}
	pieces := s.pieces(days, along, s.dimensions(), sumsIf("toInt64(toInt32(_day)) IN "+numbers(lastDays, "Int64")), false)
	return s.timeline.expand(pieces), sumsIf("_piece = " + numbers(lastPieces, "UInt32") + "[_span + 1]")
}

// carried stretches each day's sums to the feed's next day.
func (s statement) carried(covered []span) string {
	sources := s.sources(covered)
	var days, nexts []int64
	for i := s.days.before(sources[0].from); i < s.days.before(sources[len(sources)-1].to); i++ {
		next := dayStart(s.days[i], 1)
		if i+1 < len(s.days) {
			next = s.days[i+1]
		}
		days, nexts = append(days, dayNumber(s.days[i])), append(nexts, dayNumber(next))
	}
	return fmt.Sprintf("SELECT *, transform(_from, %s, %s, _from) AS _until FROM (%s)",
		numbers(days, "Int64"), numbers(nexts, "Int64"), s.sumsByDay(s.plan, s.aggregates, sources, monthNumber(sources[0].from)))
}

// accrued has a history's running sums: a version is added on its first day, and taken off after its last.
// The count of versions runs with them, and tells where a group has none.
func (s statement) accrued(covered []span) string {
	end, aggregates := covered[len(covered)-1].to, append(slices.Clone(s.aggregates), s.plan.rows)
	sinceEver := []span{widen(covered[len(covered)-1], project.Window{ToDate: true}, end)}
	changes := func(p *plan, day, sign string) string {
		return fmt.Sprintf("SELECT %s FROM (%s)", list(day+" AS _on", s.dimensions(), listEach(aggregates, func(a *aggregate) string {
			if a == s.plan.rows {
				return fmt.Sprintf("%stoInt64(%s) AS %[2]s_change", sign, a.column)
			}
			return fmt.Sprintf("%s%s AS %[2]s_change", sign, a.column)
		})), s.sumsByDay(p, aggregates, sinceEver, monthNumber(covered[0].from)))
	}
	window := "ORDER BY _on"
	if s.dimensions() != "" {
		window = fmt.Sprintf("PARTITION BY %s %s", s.dimensions(), window)
	}
	running := listEach(aggregates, func(a *aggregate) string {
		return fmt.Sprintf("sum(sum(%s_change)) OVER (%s) AS %[1]s", a.column, window)
	})
	until := fmt.Sprintf("leadInFrame(_on, 1, toInt64(%d)) OVER (%s ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS _until", dayNumber(end), window)
	return fmt.Sprintf("SELECT * FROM (SELECT %s\n  FROM (%s\n  UNION ALL %s) GROUP BY %s) WHERE %s > 0", list("_on AS _from", until, s.dimensions(), running),
		changes(s.plan.begun, "_from", ""), changes(s.plan.ended, "_from + 1", "-"), list("_on", s.dimensions()), s.plan.rows.column)
}

// sumsByDay aggregates a plan's rows or cells in some spans by the day _from. A month before firstMonth may count as its first day.
func (s statement) sumsByDay(p *plan, aggregates []*aggregate, spans []span, firstMonth int) string {
	day, values, source := p.day, ofRows(aggregates), p.counted(s.view.rows, append(slices.Clone(s.filters), axisOf(p.clock).in(spans))...)
	if s.fromRollup {
		conditions := append(slices.Clone(s.filters), axis{"_start", true}.in(spans),
			fmt.Sprintf("(_monthly AND _month < %[1]d OR NOT _monthly AND _month >= %[1]d)", firstMonth))
		day, values, source = "_start", ofCells(aggregates), fmt.Sprintf("(SELECT * FROM %s WHERE %s)", s.view.cells(p, inMonthsOfSpans(spans)), allOf(conditions))
	}
	return fmt.Sprintf("SELECT %s FROM %s GROUP BY %s", list("toInt64(toInt32("+day+")) AS _from", s.dimensions(), values), source, list("_from", s.dimensions()))
}
