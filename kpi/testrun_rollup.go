package kpi

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// side is a query for cells by _day, with the words for where they come from.
type side struct{ words, cells string }

// compareCells has ClickHouse compare two sets of cells in every stored aggregate.
func (x *testRun) compareCells(ctx context.Context, v *verdict, grain string, dimensions []string, left, right side) error {
	shown := []string{"_day"}
	for _, name := range dimensions {
		shown = append(shown, warehouse.Name(name))
	}
	keys := list(shown...)
	var values, differences []string
	for i, a := range x.stored {
		values = append(values, fmt.Sprintf("%[1]sIf(%[2]s, _left) AS _l%[3]d, %[1]sIf(%[2]s, NOT _left) AS _r%[3]d", a.merge, a.column, i))
		differences = append(differences, fmt.Sprintf("ifNull(_l%[1]d != _r%[1]d, isNull(_l%[1]d) != isNull(_r%[1]d))", i))
		shown = append(shown, fmt.Sprint("_l", i), fmt.Sprint("_r", i))
	}
	query := fmt.Sprintf(`SELECT toInt64(count()), toInt64(countIf(_differs)), groupArrayIf(%d)(if(_differs, [%s], []), _differs)
		FROM (SELECT %s, %s, %s AS _differs FROM (SELECT *, true AS _left FROM (%s) UNION ALL SELECT *, false AS _left FROM (%s)) GROUP BY %[3]s)`,
		maxFailures, listEach(shown, func(column string) string { return fmt.Sprintf("ifNull(toString(%s), 'null')", column) }),
		keys, list(values...), anyOf(differences), left.cells, right.cells)
	var cells, differing int64
	var found [][]string
	if err := x.warehouse.One(ctx, query, &cells, &differing, &found); err != nil {
		return err
	}
	v.Checked, v.unlisted = v.Checked+cells*int64(len(x.stored)), v.unlisted+differing-int64(len(found))
	slices.SortFunc(found, slices.Compare)
	for _, texts := range found {
		figures := make([]figure, len(texts))
		for i, text := range texts {
			figures[i] = figureOf(export.Text(text))
		}
		place, pairs := placeOf(grain+" "+texts[0], dimensions, figures[1:1+len(dimensions)]), figures[1+len(dimensions):]
		for i, a := range x.stored {
			if l, r := pairs[2*i], pairs[2*i+1]; !l.equals(r) {
				v.fail("kpitest.figures_differ", "place", place, "measure", a, "first", l, "first_source", left.words, "second", r, "second_source", right.words)
			}
		}
	}
	return nil
}

const inRollup, inDetail = "in the rollup", "in the detail"

// compareDays compares the rollup's cells of some days, or of all if that is nil, with the rows.
func (x *testRun) compareDays(ctx context.Context, v *verdict, days []time.Time, condition string) error {
	dimensions, ofCells, ofRows := x.dimensionNames(), condition, condition
	if days != nil {
		ofCells, ofRows = condition+" AND _start IN "+dayList(days), condition+" AND "+x.onDays(days)
	}
	if away := x.own().snapshot.Away(); len(away) > 0 {
		ofCells, ofRows = ofCells+" AND _month NOT IN "+monthList(away), fmt.Sprintf("%s AND toYYYYMM(%s) NOT IN %s", ofRows, x.day, monthList(away))
	}
	return x.compareCells(ctx, v, day, dimensions,
		side{inRollup, x.storedDays(x.own().cells(x.plan, inMonthsOf(days)), dimensions, ofCells)},
		side{inDetail, x.dayCells(x.own().rows, dimensions, ofRows)})
}

// inMonthsOf wants the months that have one of the days, or all if that is nil.
func inMonthsOf(days []time.Time) func(month int) bool {
	months := map[int]bool{}
	for _, d := range days {
		months[monthNumber(d)] = true
	}
	return func(month int) bool { return days == nil || months[month] }
}

// rollupEqualsDetail compares every cell, and then the answers that are made of cells and of rows.
func (x *testRun) rollupEqualsDetail(ctx context.Context, v *verdict) error {
	if err := x.eachRollup(func(x *testRun) error { return x.compareDays(ctx, v, nil, "1") }); err != nil {
		return err
	}
	detail := *x.reading
	detail.usable = func(view) bool { return false }
	stored := x.measuresWhere(func(l leaf) bool { return l.aggregate.isStored() })
	for _, s := range x.samples {
		measures := slices.DeleteFunc(slices.Clone(stored), func(m *project.Measure) bool { return !slices.Contains(s.measures, m) })
		for _, by := range s.cuts {
			if len(measures) == 0 || s.grain == hour {
				continue
			}
			rolled, err := x.answer(ctx, s.request(s.measures, by))
			if err != nil {
				return err
			}
			direct, err := detail.ask(ctx, x.plan, s.request(measures, by))
			if err != nil {
				return err
			}
			// A row that only the rollup has is found by its cells.
			rows := rolled.byKey()
			for _, r := range direct.rows {
				for _, m := range measures {
					a, b := rolled.of(rows[r.key()], m), direct.of(r, m)
					v.expect(a.equals(b), direct.place(r), m.Name, inRollup, a, inDetail, b)
				}
			}
		}
	}
	return nil
}

// quickCellRows is the most rows that the gate aggregates a second time.
const quickCellRows = 200_000

// rollupFollows is the gate's test of the rollup. Past quickCellRows it counts the rows of each
// changed day, and compares cells for the sample only.
func (x *testRun) rollupFollows(ctx context.Context, v *verdict, change *feedtx.Change, touched []feedtx.ChangedDay) error {
	rollup, _ := x.own().rollup(x.plan)
	days := daysOf(touched)
	changed, rows := inMonthsOf(days), int64(0)
	for month, stack := range rollup.Months {
		for i := 0; i < len(stack) && changed(month); i++ {
			rows += stack[i].Rows
		}
	}
	if rows <= quickCellRows {
		return x.compareDays(ctx, v, days, "1")
	}
	for _, s := range x.samples {
		condition := "1"
		if s.periodRows > quickCellRows {
			condition = equalTo(s.where)
		}
		if s.rows <= quickCellRows && s.grain == day {
			if err := x.compareDays(ctx, v, []time.Time{s.at}, condition); err != nil {
				return err
			}
		}
	}
	return x.compareCounts(ctx, v, change, touched)
}

// compareCounts demands that each day's count of rows has moved by what the change adds and removes.
func (x *testRun) compareCounts(ctx context.Context, v *verdict, change *feedtx.Change, days []feedtx.ChangedDay) error {
	changed := inMonthsOf(daysOf(days))
	stored := func(of view) string {
		return fmt.Sprintf("SELECT _start AS _day, toInt64(%s) AS _rows FROM %s WHERE NOT _monthly", x.rows.column, of.cells(x.plan, changed))
	}
	before := view{snapshot: change.Before, dw: x.warehouse.DW}
	expected := stored(before)
	if change.Swapped {
		expected += " AND 0"
	}
	if change.Added != "" && !x.Where.Empty() {
		expected += " UNION ALL " + x.rowsByDay(change.Added)
	}
	if change.Removed != "" && !x.Where.Empty() {
		expected += fmt.Sprintf(" UNION ALL SELECT _day, -_rows FROM (%s)", x.rowsByDay(change.Removed))
	}
	want, err := x.dayCounts(ctx, expected)
	if err != nil {
		return err
	}
	got, err := x.dayCounts(ctx, stored(x.own()))
	if err != nil {
		return err
	}
	for i := 0; i < len(days) && x.Where.Empty(); i++ {
		want[days[i].Day] += days[i].Added - days[i].Removed
	}
	all := maps.Clone(want)
	maps.Copy(all, got)
	for _, d := range slices.SortedFunc(maps.Keys(all), time.Time.Compare) {
		v.expect(got[d] == want[d], message.Text("kpitest.day", "day", d.Format(time.DateOnly)), message.Text("kpi.row_count"),
			inRollup, integer(got[d]), inDetail, integer(want[d]))
	}
	return nil
}
