package kpi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// column is one column of an answer.
type column struct {
	export.Column
	value func(*result, *row) figure
	// comparison is set for the columns of measures.
	comparison *comparison
	meaning    Meaning
}

// Meaning says what a column of an answer is.
type Meaning struct {
	// Dimension is set if the cells are its values, and Measure if they are its figures.
	Dimension *project.Dimension
	Measure   *project.Measure
	// Comparison names how a measure is compared. The figure is then a Base, a Rank, a Fraction of a base or, as a Share, of the whole, or else in the measure's unit.
	Comparison                  *message.Message
	Base, Rank, Fraction, Share bool
}

func (q *query) resolveColumns() error {
	if q.Grain != "" {
		q.addColumn(project.PeriodColumn, "", periodType(q.Grain), func(_ *result, r *row) export.Value { return export.Text(r.slot.start(q.Grain)) })
	}
	for i, dimension := range q.by {
		q.addColumn(dimension.Name, dimension.Label, q.typeOf(dimension.Field), func(_ *result, r *row) export.Value { return r.group.value(i) })
		if q.columns[len(q.columns)-1].meaning.Dimension = dimension; dimension == q.rolled {
			q.addTreeColumns(i)
		}
	}
	for _, m := range q.measures {
		for _, c := range slices.Concat([]*comparison{plain}, q.compared) {
			q.addMeasureColumns(m, c)
		}
	}
	if q.Subtotals {
		q.addColumn(project.SubtotalColumn, message.Text("kpi.total_over"), export.Type{}, func(_ *result, r *row) export.Value {
			return export.TextOrNull(list(namesOf(q.by[len(r.group.values):])...))
		})
	}
	if q.Grain != "" || q.comparesTimes() {
		q.addColumn(project.PartialColumn, "", export.Type{}, func(_ *result, r *row) export.Value {
			if !r.slot.partial {
				return export.Value{}
			}
			return export.Text(r.slot.passed.String())
		})
	}
	for i, c := range q.columns {
		if q.columnAt(c.Name) != i {
			return project.Usage("kpi.column_repeated", "column", c.Name)
		}
	}
	return nil
}

func (q *query) columnAt(name string) int {
	return slices.IndexFunc(q.columns, func(c column) bool { return c.Name == name })
}

func (q *query) addColumn(name, label string, t export.Type, value func(*result, *row) export.Value) {
	q.columns = append(q.columns, column{Column: export.Column{Name: name, Label: label, Type: t},
		value: func(res *result, r *row) figure { return figureOf(value(res, r)) }})
}

func (q *query) addTreeColumns(at int) {
	label := cmp.Or(q.rolled.Label, q.rolled.Name)
	q.addColumn(q.rolled.Name+"_parent", label+" (parent)", q.typeOf(q.rolled.Field), func(res *result, r *row) export.Value {
		node := r.group.value(at)
		if line := res.tree.Line(node.Text); len(line) > 1 {
			return export.Value{Kind: node.Kind, Text: line[1]}
		}
		return export.Value{}
	})
	q.columns[len(q.columns)-1].meaning.Dimension = q.rolled
	q.addColumn(q.rolled.Name+"_depth", label+" (depth)", integers, func(res *result, r *row) export.Value {
		if at >= len(r.group.values) {
			return export.Value{}
		}
		return export.Int(len(res.tree.Line(r.group.value(at).Text)))
	})
}

func (q *query) addMeasureColumns(m *project.Measure, c *comparison) {
	add := func(suffix, remark string, value func(*result, *row) figure) {
		heading := export.Column{Name: m.Name, Label: m.Label}
		if c != plain {
			heading = export.Column{Name: m.Name + "_" + c.name + suffix, Label: fmt.Sprintf("%s (%s%s)", cmp.Or(m.Label, m.Name), c.label, remark)}
		}
		heading.Type = q.measureType(m, c, suffix != "")
		meaning := Meaning{Measure: m, Comparison: c.label, Base: suffix != "", Rank: c == rank, Share: c == share}
		meaning.Fraction = c == share || c.base != nil && c != yearStart && !meaning.Base
		q.columns = append(q.columns, column{heading, value, c, meaning})
	}
	value := func(res *result, r *row) figure { return res.figure(m, r.group, c.of(q, r.slot)) }
	if c == share {
		add("", "", func(res *result, r *row) figure {
			return shareOf(value(res, r), res.figure(m, res.whole(), c.of(q, r.slot)))
		})
		return
	} else if c.base == nil {
		add("", "", value)
		return
	}
	// A group that is new in the year began it with a balance of 0, so the groups' differences add up.
	always := c == yearStart && m.ReadsBalance()
	base := func(res *result, r *row) figure {
		if s := c.base(q, r.slot); always || res.hasRows(r.group, s) {
			return res.figure(m, r.group, s)
		}
		return figure{}
	}
	add("_base", ", base", base)
	add("", "", func(res *result, r *row) figure { return c.change(value(res, r), base(res, r)) })
}

// spans lists the time that the columns of a slot are about.
func (q *query) spans(s *slot) []span {
	var seen []*comparison
	var spans []span
	for _, column := range q.columns {
		if c := column.comparison; c != nil && !slices.Contains(seen, c) {
			seen, spans = append(seen, c), append(spans, c.of(q, s))
			if c.base != nil {
				spans = append(spans, c.base(q, s))
			}
		}
	}
	return spans
}
