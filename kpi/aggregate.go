package kpi

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// floatPlaces is where a float's shortest spelling is cut for summing. As decimals, floats have
// one sum in whatever order they are added, so a rollup can equal its detail exactly.
const floatPlaces = 30

// floatLimit leaves room in those decimals for the sum of many.
const floatLimit = "1e40"

// aggregate is one thing that ClickHouse computes from a KPI's rows.
type aggregate struct {
	plan *plan
	// measure is the first that needed it.
	measure    *project.Measure
	kind       project.Aggregate
	conditions []project.Expression
	identity   string
	// ofRows makes a cell's value of rows, and the function merge makes one of many cells.
	// Both are empty for distinct counts, quantiles and last values, which have no cells.
	ofRows, merge string
	column        string
	// varies is set when a condition can change its mind about a row.
	varies bool
}

// aggregate finds or adds one.
func (p *plan) aggregate(m *project.Measure, kind project.Aggregate, conditions []project.Expression) *aggregate {
	a := &aggregate{plan: p, measure: m, kind: kind, conditions: conditions}
	call := func(function, value string) string {
		if len(conditions) == 0 {
			return fmt.Sprintf("%s(%s)", function, value)
		}
		return fmt.Sprintf("%sIf(%s)", function, list(value, a.condition()))
	}
	switch kind {
	case project.Count:
		a.ofRows, a.merge = fmt.Sprintf("ifNull(%s, 0)", call("count", a.value())), "sum"
	case project.Sum:
		a.ofRows, a.merge = fmt.Sprintf("ifNull(%s, 0)", call("sum", widened(m.Field, a.condition()))), "sum"
	case project.Min, project.Max:
		a.ofRows, a.merge = call(string(kind), "toNullable("+a.value()+")"), string(kind)
	}
	a.identity = a.ofRows
	if a.ofRows == "" {
		a.identity = fmt.Sprint(kind, a.value(), a.condition(), m.Level, m.Per)
	}
	if at := slices.IndexFunc(p.aggregates, func(old *aggregate) bool { return old.identity == a.identity }); at >= 0 {
		if p.aggregates[at].measure.KPI == nil {
			p.aggregates[at].measure = m
		}
		return p.aggregates[at]
	}
	p.aggregates = append(p.aggregates, a)
	return a
}

// value is the column that is aggregated, or empty for a count of rows.
func (a *aggregate) value() string {
	if a.measure.Field == nil {
		return ""
	}
	return warehouse.Name(a.measure.Field.Name)
}

func (a *aggregate) condition() string {
	var parts []string
	for _, condition := range a.conditions {
		parts = append(parts, fmt.Sprintf("ifNull(%s, 0)", condition.SQL()))
	}
	return allOf(parts)
}

// String names the aggregate by a measure that needs it.
func (a *aggregate) String() string {
	if a.measure.Kind == a.kind {
		return a.measure.Name
	} else if a.measure.KPI == nil {
		return message.Text("kpi.row_count")
	}
	return message.Text("kpi.aggregate_behind", "kind", a.kind, "measure", a.measure.Name)
}

func (a *aggregate) isStored() bool { return slices.Contains(a.plan.stored, a) }

// widened keeps a sum from wrapping around or drifting. A float that is too large for that
// would become null, so it is an error in a row that meets the condition.
func widened(field *project.Field, condition string) string {
	column := warehouse.Name(field.Name)
	if field.Type.Exact() || !field.Type.Numeric() {
		return field.Definition().WidenSQL(column)
	}
	tooLarge := message.Text("kpi.value_too_large", "column", field.Name, "limit", floatLimit)
	return fmt.Sprintf("(toDecimal256OrNull(toString(%[1]s), %[2]d) + throwIf(abs(%[1]s) > %[3]s AND %[4]s, %[5]s))",
		column, floatPlaces, floatLimit, condition, warehouse.Text(tooLarge))
}

// ofRows selects the cell of each aggregate from rows.
func ofRows(aggregates []*aggregate) string {
	return listEach(aggregates, func(a *aggregate) string { return a.ofRows + " AS " + a.column })
}

// ofCells selects the cell of each aggregate from smaller cells.
func ofCells(aggregates []*aggregate) string {
	return listEach(aggregates, func(a *aggregate) string { return fmt.Sprintf("%s(%s) AS %[2]s", a.merge, a.column) })
}

func columnsOf(aggregates []*aggregate) string {
	return listEach(aggregates, func(a *aggregate) string { return a.column })
}
