package kpi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

type sortKey struct {
	column     int
	descending bool
}

func (q *query) resolveOrder() error {
	names := q.Sort
	if q.Top > 0 && len(names) == 0 {
		names = []string{"-" + q.measures[0].Name}
	}
	for _, name := range names {
		name, descending := strings.CutPrefix(strings.TrimSpace(name), "-")
		at := q.columnAt(name)
		if at < 0 {
			var valid []string
			for _, c := range q.columns {
				valid = append(valid, c.Name)
			}
			return project.AsUsage(project.UnknownName("noun.column_of_the_answer", name, valid))
		}
		q.order = append(q.order, sortKey{at, descending})
	}
	return nil
}

// compareFigures puts null last, whichever the direction.
func compareFigures(a, b figure, descending bool) int {
	if a.shown.Kind == export.KindNull || b.shown.Kind == export.KindNull {
		return cmp.Compare(b.shown.Kind, a.shown.Kind)
	}
	if descending {
		a, b = b, a
	}
	switch {
	case a.exact == nil || b.exact == nil:
		return strings.Compare(a.shown.Text, b.shown.Text)
	case a.exact.IsInt() && b.exact.IsInt():
		return a.exact.Num().Cmp(b.exact.Num())
	}
	return a.exact.Cmp(b.exact)
}

// compareRows goes by the keys that were asked for, and then by the dimensions.
func (q *query) compareRows(a, b *row) int {
	for _, key := range q.order {
		if order := compareFigures(a.figures[key.column], b.figures[key.column], key.descending); order != 0 {
			return order
		}
	}
	return slices.CompareFunc(a.group.values, b.group.values, func(x, y figure) int { return compareFigures(x, y, false) })
}

// arrange sorts the rows of one period, keeps the top ones, and puts each subtotal under its parts.
func (q *query) arrange(rows []*row) []*row {
	slices.SortStableFunc(rows, q.compareRows)
	parts, kept := map[string][]*row{}, 0
	var whole []*row
	for _, r := range rows {
		level := len(r.group.values)
		if level == len(q.by) {
			if kept++; q.Top > 0 && kept > q.Top {
				continue
			}
		}
		if q.Subtotals && level > 0 {
			above := groupKey(r.group.values[:level-1])
			parts[above] = append(parts[above], r)
		} else {
			whole = append(whole, r)
		}
	}
	var flatten func(rows []*row) []*row
	flatten = func(rows []*row) (flat []*row) {
		for _, r := range rows {
			if under := flatten(parts[r.group.key]); len(under) > 0 || len(r.group.values) == len(q.by) || len(r.group.values) == 0 {
				flat = append(append(flat, under...), r)
			}
		}
		return flat
	}
	return flatten(whole)
}

// ordered arranges the rows of each period. Without dimensions, it is the periods that are sorted and cut.
func (q *query) ordered(periods [][]*row) []*row {
	if len(q.by) == 0 {
		return q.arrange(slices.Concat(periods...))
	}
	for i, rows := range periods {
		periods[i] = q.arrange(rows)
	}
	if slices.Contains(q.order, sortKey{q.columnAt(project.PeriodColumn), true}) {
		slices.Reverse(periods)
	}
	return slices.Concat(periods...)
}
