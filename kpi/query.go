// Package kpi answers questions about a project's KPIs.
package kpi

import (
	"context"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
	"github.com/decant-etl/decant/layers"
)

// places is what means and ratios are rounded to, half up.
const places = 6

// Engine answers from one project's DW.
type Engine struct {
	loader    *layers.Loader
	warehouse *warehouse.Client
}

// New makes an Engine.
func New(loader *layers.Loader, w *warehouse.Client) *Engine { return &Engine{loader, w} }

// Check reports, as a *project.Error, an expression of the KPI that ClickHouse cannot use.
func (e *Engine) Check(ctx context.Context, k *project.KPI) error {
	conditions := []project.Expression{k.Where}
	for _, measure := range k.Measures {
		conditions = append(conditions, measure.Where)
	}
	for _, condition := range slices.DeleteFunc(conditions, project.Expression.Empty) {
		if err := e.warehouse.CheckCondition(ctx, condition, k.Feed.Fields); err != nil {
			return err
		}
	}
	return nil
}

// Query answers a request from one snapshot of the KPI's feed.
func (e *Engine) Query(ctx context.Context, k *project.KPI, request Request) (*export.Table, error) {
	q, err := resolve(k, request)
	if err != nil {
		return nil, err
	}
	snapshots, err := e.loader.Prepare(ctx, k.Feed)
	if err != nil {
		return nil, err
	}
	if err := e.Check(ctx, k); err != nil {
		return nil, err
	}
	statement, params := q.sql(layers.Rows(e.warehouse.Databases, k.Feed, snapshots[k.Feed.Name]))
	var raw export.Table
	if err := e.warehouse.Select(ctx, statement, params, &raw); err != nil {
		return nil, fmt.Errorf("query KPI %q: %w", k.Name, err)
	}
	answer := &export.Table{Columns: q.columns()}
	groups := len(answer.Columns) - len(q.measures)
	for _, cells := range raw.Rows {
		row, parts := slices.Clone(cells[:groups]), cells[groups:]
		for _, measure := range q.measures {
			row = append(row, q.finish(measure, &parts))
		}
		answer.Add(row...)
	}
	return answer, nil
}

// finish takes a measure's aggregates off the front of parts, and makes its value of them.
// Division is done here, once and exactly.
func (q *query) finish(measure *project.Measure, parts *[]export.Value) export.Value {
	if measure.Kind != project.Avg && measure.Kind != project.Ratio {
		value := (*parts)[0]
		*parts = (*parts)[1:]
		return value
	}
	numerator, denominator, ok := q.fraction(measure, parts)
	if !ok {
		return export.Value{}
	}
	return export.Number(numerator.DivRound(denominator, places).String())
}

func (q *query) fraction(measure *project.Measure, parts *[]export.Value) (numerator, denominator decimal.Decimal, ok bool) {
	next := func() (decimal.Decimal, bool) {
		number, err := decimal.NewFromString((*parts)[0].Text)
		*parts = (*parts)[1:]
		return number, err == nil
	}
	switch measure.Kind {
	case project.Ratio:
		operands := q.operands(measure)
		topNumerator, topDenominator, topOK := q.fraction(operands[0], parts)
		bottomNumerator, bottomDenominator, bottomOK := q.fraction(operands[1], parts)
		return topNumerator.Mul(bottomDenominator), topDenominator.Mul(bottomNumerator), topOK && bottomOK && !bottomNumerator.IsZero()
	case project.Avg:
		sum, ok := next()
		count, _ := next()
		return sum, count, ok && !count.IsZero()
	default:
		value, ok := next()
		return value, decimal.NewFromInt(1), ok
	}
}
