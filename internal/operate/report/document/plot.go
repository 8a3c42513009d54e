package document

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// maxSeries is as many as can be told apart by colour.
const maxSeries = 8

// Plot is what a table's chart shows.
type Plot struct {
	Title      string
	Format     Format
	Categories []string
	// OverTime is set if the categories are periods.
	OverTime bool
	Series   []Series
	// Columns has the table's column of each series, if the points are just the table's first rows.
	Columns []int
}

// Series has a point for each category.
type Series struct {
	Name   string
	Points []export.Value
}

func (t *Table) columnsOf(roles ...Role) (places []int) {
	for i, c := range t.Columns {
		if slices.Contains(roles, c.Role) {
			places = append(places, i)
		}
	}
	return places
}

func (r Row) textOf(columns []int) string {
	texts := make([]string, len(columns))
	for i, at := range columns {
		texts[i] = r.Cells[at].Text
	}
	return strings.Join(texts, " ")
}

func (r Row) undrawn() bool { return r.Total || r.Undrawn }

// Plot is nil for a table that has no chart, or nothing to draw. Subtotals are never drawn.
func (t *Table) Plot() *Plot {
	measures, periods, groups := t.columnsOf(Measure), t.columnsOf(Period), t.columnsOf(Group)
	rows := slices.DeleteFunc(slices.Clone(t.Rows), Row.undrawn)
	if t.Chart == "" || len(measures) == 0 || !slices.ContainsFunc(rows, func(r Row) bool { return r.Cells[measures[0]].Kind == export.KindNumber }) {
		return nil
	}
	first := t.Columns[measures[0]]
	p := &Plot{Title: first.Heading, Format: first.Format, OverTime: periods != nil}
	if periods != nil && groups != nil && t.Chart != project.PieChart && p.byGroup(rows, periods, groups, measures[0]) {
		return p
	}
	for _, r := range rows {
		p.Categories = append(p.Categories, r.textOf(slices.Concat(periods, groups)))
	}
	// Measures share an axis only if they say that they have one unit.
	for _, at := range measures[:min(len(measures), maxSeries)] {
		if c := t.Columns[at]; at == measures[0] || t.Chart != project.PieChart && c.Format.Unit != "" && c.Format.Unit == first.Format.Unit {
			s := Series{Name: c.Heading}
			for _, r := range rows {
				s.Points = append(s.Points, r.Cells[at])
			}
			p.Series, p.Columns = append(p.Series, s), append(p.Columns, at)
		}
	}
	if len(p.Series) > 1 {
		p.Title = t.Title
	}
	if len(periods)+len(groups) != 1 || slices.ContainsFunc(t.Rows[:len(rows)], Row.undrawn) {
		p.Columns = nil
	}
	return p
}

// byGroup makes a series of each group, unless there are too many.
func (p *Plot) byGroup(rows []Row, periods, groups []int, measure int) bool {
	var categories, codes []string
	var series []Series
	for _, r := range rows {
		if period := r.textOf(periods); len(categories) == 0 || categories[len(categories)-1] != period {
			categories = append(categories, period)
		}
		_, code, _ := strings.Cut(r.Key, ".")
		at := slices.Index(codes, code)
		if at < 0 {
			at, codes, series = len(codes), append(codes, code), append(series, Series{Name: r.textOf(groups)})
		}
		if at == maxSeries {
			return false
		}
		series[at].Points = append(padded(series[at].Points, len(categories)-1), r.Cells[measure])
	}
	for i := range series {
		series[i].Points = padded(series[i].Points, len(categories))
	}
	p.Categories, p.Series = categories, series
	return true
}

func padded(points []export.Value, length int) []export.Value {
	return append(points, make([]export.Value, max(0, length-len(points)))...)
}
