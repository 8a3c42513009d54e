package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/store/control"
)

// change is a cell that differs from the one that was sent. Empty text is no value, as in a row that is new or gone.
type change struct {
	answer *answer
	row    []export.Value
	// column is -1 for a row that has no figure to show for its coming or going.
	column        int
	before, after string
	gone          bool
}

// figures are a copy as it is recorded.
func (d *draft) figures() (tables []control.ReportTable) {
	for _, a := range d.answers {
		t := control.ReportTable{Name: a.section.Name, Rows: make([][]string, len(a.rows))}
		for i, c := range a.columns {
			t.Columns = append(t.Columns, c.name)
			for at, row := range a.rows {
				t.Rows[at] = append(t.Rows[at], row[i].Text)
			}
		}
		tables = append(tables, t)
	}
	return tables
}

// changesSince compares the sections and columns that both copies have, so a report's file may change in between.
func (d *draft) changesSince(earlier []control.ReportTable) (changes []change) {
	for _, a := range d.answers {
		if at := slices.IndexFunc(earlier, func(t control.ReportTable) bool { return t.Name == a.section.Name }); at >= 0 && !a.present {
			changes = append(changes, a.changesSince(earlier[at])...)
		}
	}
	return changes
}

func (a *answer) changesSince(earlier control.ReportTable) (changes []change) {
	var keys, compared []int
	old := make([][]export.Value, len(earlier.Rows))
	for i, c := range a.columns {
		at := slices.Index(earlier.Columns, c.name)
		switch {
		case at < 0 && c.key: // its rows were others
			return nil
		case c.key:
			keys = append(keys, i)
		case at >= 0 && !c.clocked:
			compared = append(compared, i)
		}
		for n, row := range earlier.Rows {
			if old[n] = append(old[n], export.Value{}); at >= 0 {
				old[n][i] = export.TextOrNull(row[at])
			}
		}
	}
	// Rows may come in any order, and several may have one key. So those that are alike go first.
	rows, old := unmatched(a.rows, old, slices.Concat(keys, compared), func(_, _ []export.Value) {})
	differ := func(before, after []export.Value) {
		for _, i := range compared {
			if !sameFigure(before[i].Text, after[i].Text) {
				changes = append(changes, change{answer: a, row: after, column: i, before: before[i].Text, after: after[i].Text})
			}
		}
	}
	rows, old = unmatched(rows, old, keys, differ)
	for n, row := range slices.Concat(rows, old) {
		gone, said := n >= len(rows), len(changes)
		for _, i := range compared {
			if c := (change{answer: a, row: row, column: i, after: row[i].Text, gone: gone}); c.after != "" {
				if gone {
					c.before, c.after = c.after, ""
				}
				changes = append(changes, c)
			}
		}
		if len(changes) == said {
			changes = append(changes, change{answer: a, row: row, column: -1, gone: gone})
		}
	}
	return changes
}

// unmatched pairs off the rows that agree in some columns, and gives those that are left on each side.
func unmatched(now, before [][]export.Value, columns []int, paired func(before, now []export.Value)) (added, gone [][]export.Value) {
	keyOf := func(row []export.Value) (key string) {
		for _, i := range columns {
			key += fmt.Sprint(len(row[i].Text), ":", row[i].Text)
		}
		return key
	}
	waiting, taken := map[string][]int{}, make([]bool, len(before))
	for i, row := range before {
		waiting[keyOf(row)] = append(waiting[keyOf(row)], i)
	}
	for _, row := range now {
		if key := keyOf(row); len(waiting[key]) == 0 {
			added = append(added, row)
		} else {
			taken[waiting[key][0]] = true
			paired(before[waiting[key][0]], row)
			waiting[key] = waiting[key][1:]
		}
	}
	for i, row := range before {
		if !taken[i] {
			gone = append(gone, row)
		}
	}
	return added, gone
}

// sameFigure overlooks the last bits of a float, which depend on the order in which ClickHouse adds.
func sameFigure(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	if a == b || errA != nil || errB != nil {
		return a == b
	}
	exactA, exactB := decimal.RequireFromString(strconv.FormatFloat(x, 'f', -1, 64)), decimal.RequireFromString(strconv.FormatFloat(y, 'f', -1, 64))
	floats := exactA.String() == a && exactB.String() == b && min(exactA.Exponent(), exactB.Exponent()) < -6
	return floats && math.Abs(x-y) <= 1e-13*math.Abs(x)
}

func (e *edition) tableOfChanges(changes []change, words labels) *document.Table {
	t := &document.Table{Title: e.phrase("report.what_changed")}
	for _, heading := range []string{
		e.phrase("report.change_section"), e.phrase("report.change_row"), e.phrase("report.change_column"), e.phrase("report.change_before"), e.phrase("report.change_now"),
	} {
		t.Columns = append(t.Columns, document.Column{Heading: heading})
	}
	for _, c := range changes {
		cells, _, _ := e.cells(c.answer, c.row, words)
		var names []string
		for i, column := range c.answer.columns {
			if column.key && !column.subtotal && cells[i].Text != "" {
				names = append(names, cells[i].Text)
			}
		}
		row := []export.Value{export.Text(c.answer.section.Title), export.Text(strings.Join(names, " · ")), export.Text(e.phrase("report.row_added")), {}, {}}
		if c.column >= 0 {
			column := c.answer.columns[c.column]
			row[2] = export.Text(e.headingOf(column))
			row[3], row[4] = column.spellChange(c.before, c.after, words)
		} else if c.gone {
			row[2] = export.Text(e.phrase("report.row_gone"))
		}
		t.Rows = append(t.Rows, document.Row{Cells: row})
	}
	return t
}

// spellChange gives two figures as the report shows them, with more decimals where they would look the same.
func (c column) spellChange(before, after string, words labels) (_, _ export.Value) {
	cells := []export.Value{export.TextOrNull(before), export.TextOrNull(after)}
	for i, v := range cells {
		if _, err := decimal.NewFromString(v.Text); err == nil && c.figure {
			v.Kind = export.KindNumber
		}
		cells[i] = c.shown(v, words)
	}
	f := c.format(cells...)
	for limit := len(cells[0].Text) + len(cells[1].Text); f.Decimals < limit && f.Spell(cells[0]) == f.Spell(cells[1]); {
		f.Decimals++
	}
	return export.TextOrNull(f.Spell(cells[0])), export.TextOrNull(f.Spell(cells[1]))
}
