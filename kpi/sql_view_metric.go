package kpi

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Metric is a measure as a reporting tool computes it from the KPI's view.
type Metric struct {
	*project.Measure
	// SQL aggregates any set of the view's rows. It is empty where no SQL would be right, and LeftOut then says why.
	SQL     string
	LeftOut error
}

// Metrics gives one for each measure that is not hidden, by KPI. It needs no store.
func Metrics(all *project.Project) map[*project.KPI][]Metric {
	metrics := map[*project.KPI][]Metric{}
	for k, p := range compile(all) {
		columns := map[*aggregate]string{}
		for _, column := range slices.Backward(p.inView()) {
			columns[column.aggregate] = column.name
		}
		for _, m := range k.Measures {
			if m.Hidden {
				continue
			}
			metric := Metric{Measure: m, LeftOut: p.beyondView(p.terms[m], columns)}
			if metric.LeftOut == nil {
				metric.SQL, _ = overView(p.terms[m], columns)
			}
			metrics[k] = append(metrics[k], metric)
		}
	}
	return metrics
}

// beyondView says why a term does not follow from the view's rows of its period and group, or is nil.
func (p *plan) beyondView(t *term, columns map[*aggregate]string) error {
	switch a := t.aggregate; {
	case t.number != nil:
		return nil
	case t.left != nil:
		return cmp.Or(p.beyondView(t.left, columns), p.beyondView(t.right, columns))
	case t.elapsed != "":
		return message.Error("metric.elapsed")
	case a.plan != p:
		return message.Error("metric.other_kpi", "kpi", a.plan.Name)
	case t.isBalance():
		return message.Error("metric.balance")
	case t.window != project.Window{}:
		return message.Error("metric.window")
	case a.merge == "":
		return message.Error("metric.needs_rows", "kind", a.kind)
	case columns[a] == "":
		return message.Error("metric.varies")
	}
	return nil
}

// overView adds and subtracts exactly, so that a divisor of 0 is seen as one. The rest is in floats, since decimals would be cut or overflow.
func overView(t *term, columns map[*aggregate]string) (sql string, exact bool) {
	switch a := t.aggregate; {
	case t.number != nil:
		return "(" + exactly(t.number).String() + ")", t.number.IsInt()
	case a != nil && a.merge == "sum":
		return fmt.Sprintf("ifNull(sum(%s), 0)", warehouse.Name(columns[a])), true
	case a != nil:
		return fmt.Sprintf("%s(%s)", a.merge, warehouse.Name(columns[a])), a.measure.Field.Type.Exact()
	}
	left, leftExact := overView(t.left, columns)
	right, rightExact := overView(t.right, columns)
	switch {
	case t.operator == "/":
		return fmt.Sprintf("(toFloat64(%s) / nullIf(toFloat64(%s), 0))", left, right), false
	case t.operator == "*" || !leftExact || !rightExact:
		return fmt.Sprintf("(toFloat64(%s) %s toFloat64(%s))", left, t.operator, right), false
	}
	return fmt.Sprintf("(%s %s %s)", left, t.operator, right), true
}
