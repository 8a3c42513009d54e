package kpi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// statement builds the SQL for one family, split by some dimensions. It touches no database.
// The result has _span, the dimensions, and then the family's values.
type statement struct {
	*family
	query *query
	view  view
	tree  *tree
	by    []*project.Dimension
	// filters are the request's own conditions.
	filters []string
}

// dimensions are those that the rows keep until the last grouping.
func (s statement) dimensions() string {
	by := s.by
	if split := s.query.split; split != nil && !slices.Contains(by, split.dimension) {
		by = append(slices.Clone(by), split.dimension)
	}
	return warehouse.Names(namesOf(by)...)
}

func (s statement) sql() string {
	var expanded, values string
	switch a := s.aggregates[0]; {
	case s.balance != "":
		expanded, values = s.balanceSums()
	case a.kind == project.Distinct:
		expanded, values = s.timeline.expand(s.valuePieces(a)), "ifNull(uniqExact(_value), 0)"
	case a.kind == project.Quantile:
		expanded, values = s.timeline.expand(s.valuePieces(a)), neighbours(a.measure)
	case a.kind == project.Last:
		expanded, values = s.lastRows(a), "sum(_value)"
	default:
		expanded, values = s.timeline.expand(s.cellPieces()), ofCells(s.aggregates)
	}
	keys := list("_span", warehouse.Names(namesOf(s.by)...))
	if split := s.query.split; split != nil {
		expanded, keys = split.numbered(expanded, s.query.plan.Feed), list("_set", keys)
	}
	if slices.Contains(s.by, s.query.rolled) {
		expanded = s.query.rolledUp(expanded, s.tree)
	}
	return fmt.Sprintf("SELECT %s, %s\nFROM %s\nGROUP BY %[1]s", keys, values, expanded)
}

// pieces aggregates a source by piece of time and by keys. With firstOnly, keys come once, in their first piece.
func (s statement) pieces(source string, along axis, keys, values string, firstOnly bool) string {
	cut, piece := along.cut(s.timeline)
	groups := list("_cut", keys)
	if firstOnly {
		cut, groups = "min("+cut+")", keys
	}
	return fmt.Sprintf("SELECT %s AS _piece, * EXCEPT (_cut) FROM (\n  SELECT %s\n  FROM %s\n  GROUP BY %s)", piece, list(cut+" AS _cut", keys, values), source, groups)
}

// detail is the KPI's rows in the timeline that meet conditions.
func (s statement) detail(conditions ...string) string {
	return s.plan.counted(s.view.rows, append([]string{axisOf(s.plan.clock).in(s.timeline.covered())}, conditions...)...)
}

// cellPieces takes each part of the time from the coarsest source that no cut divides: months, days or rows.
func (s statement) cellPieces() string {
	clock := axisOf(s.plan.clock)
	fromRows := func(conditions ...string) string {
		return s.pieces(s.detail(slices.Concat(s.filters, conditions)...), clock, s.dimensions(), ofRows(s.aggregates), false)
	}
	if !s.fromRollup {
		return fromRows()
	}
	start, covered, splitDays := axis{"_start", true}, s.timeline.covered(), s.timeline.split(day)
	var splitMonths []int
	for _, period := range s.timeline.split(month) {
		splitMonths = append(splitMonths, monthNumber(period.from))
	}
	conditions := slices.Concat(s.filters, []string{start.in(covered), "_monthly"})
	if splitMonths != nil {
		conditions[len(conditions)-1] = fmt.Sprintf("(_monthly AND _month NOT IN %[1]s OR NOT _monthly AND _month IN %[1]s) AND NOT %s",
			numbers(splitMonths, "UInt32"), start.in(splitDays))
	}
	cells := s.view.cells(s.plan, inMonthsOfSpans(covered))
	parts := []string{s.pieces(fmt.Sprintf("(SELECT * FROM %s WHERE %s)", cells, allOf(conditions)), start, s.dimensions(), ofCells(s.aggregates), false)}
	if splitDays != nil {
		parts = append(parts, fromRows(clock.in(splitDays)))
	}
	return strings.Join(parts, "\nUNION ALL\n")
}

// inMonthsOfSpans wants the months that have some of the spans' time.
func inMonthsOfSpans(spans []span) func(month int) bool {
	return func(month int) bool {
		return slices.ContainsFunc(spans, func(s span) bool { return monthNumber(s.from) <= month && month <= monthNumber(s.last()) })
	}
}

// valuePieces has each _value of a column with its _count. A row that the aggregate leaves out gives null.
func (s statement) valuePieces(a *aggregate) string {
	rows := fmt.Sprintf("(SELECT *, if(%s, %s, NULL) AS _value FROM %s)", a.condition(), a.value(), s.detail(s.filters...))
	sinceEver := a.kind == project.Distinct && (s.window.ToDate || s.window.Before)
	return s.pieces(rows, axisOf(s.plan.clock), list(s.dimensions(), "_value"), "count() AS _count", sinceEver)
}

// neighbours selects how many values there are, and the two between which a quantile lies.
func neighbours(m *project.Measure) string {
	const sorted = "arraySort(groupArrayIf((assumeNotNull(_value), _count), isNotNull(_value)))"
	const total = "sumIf(_count, isNotNull(_value))"
	valueAt := func(offset int) string {
		return fmt.Sprintf("%[1]s[arrayFirstIndex(_n -> _n > least(intDiv((%[2]s - 1) * %[3]s, %[4]s) + %[5]d, %[2]s - 1), arrayCumSum(arrayMap(_p -> _p.2, %[1]s)))].1",
			sorted, total, m.Level.Shift(project.QuantilePlaces), "1"+strings.Repeat("0", project.QuantilePlaces), offset)
	}
	return list(total, valueAt(0), valueAt(1))
}

// lastRows has the last row of each account in each span. That row decides which group the account is
// in, so the filters come after it: an account that has moved counts once, and where it is now.
func (s statement) lastRows(a *aggregate) string {
	dimensions, accounts := s.query.plan.dimensionNames(), warehouse.Names(a.measure.Per...)
	unpacked := []string{"_span", "_last.1 AS _value"}
	for i, name := range dimensions {
		unpacked = append(unpacked, fmt.Sprintf("_last.%d AS %s", i+2, warehouse.Name(name)))
	}
	latest := fmt.Sprintf("argMax(tuple(%s), (%s, _attempt, _row)) AS _latest",
		list(widened(a.measure.Field, "1"), warehouse.Names(dimensions...)), warehouse.Name(s.plan.clock.Name))
	pieces := s.pieces(s.detail(a.condition(), "isNotNull("+a.value()+")"), axisOf(s.plan.clock), accounts, latest, false)
	return fmt.Sprintf("(SELECT * FROM (SELECT %s FROM (SELECT _span, argMax(_latest, _piece) AS _last FROM %s GROUP BY %s)) WHERE %s)",
		list(unpacked...), s.timeline.expand(pieces), list("_span", accounts), allOf(s.filters))
}
