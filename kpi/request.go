package kpi

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
)

// Request is a question as a user puts it.
type Request struct {
	// Measures are all of the KPI's when none is named.
	Measures []string
	By       []string
	Grain    string
	// From and To are days, both included.
	From, To string
	// Where has conditions written as dimension=value. Values of one dimension are alternatives.
	Where []string
}

// query is a Request that was checked against its KPI.
type query struct {
	kpi      *project.KPI
	measures []*project.Measure
	by       []*project.Dimension
	grain    string
	from, to string
	where    map[*project.Dimension][]string
}

func resolve(k *project.KPI, r Request) (*query, error) {
	q := &query{kpi: k, grain: r.Grain, from: r.From, to: r.To, where: map[*project.Dimension][]string{}}
	for _, name := range r.Measures {
		measure, err := k.Measure(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(q.measures, measure) {
			q.measures = append(q.measures, measure)
		}
	}
	if len(q.measures) == 0 {
		q.measures = k.Measures
	}
	for _, name := range r.By {
		dimension, err := k.Dimension(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(q.by, dimension) {
			q.by = append(q.by, dimension)
		}
	}
	for _, condition := range r.Where {
		name, value, ok := strings.Cut(condition, "=")
		if !ok {
			return nil, project.UsageError(fmt.Sprintf("write the condition %q as dimension=value", condition))
		}
		dimension, err := k.Dimension(name)
		if err != nil {
			return nil, err
		}
		q.where[dimension] = append(q.where[dimension], value)
	}
	return q, q.checkPeriod()
}

func (q *query) checkPeriod() error {
	if _, ok := periodStarts[q.grain]; !ok && q.grain != "" {
		return project.UsageError(project.Unknown("grain", q.grain, slices.Sorted(maps.Keys(periodStarts))))
	}
	for _, day := range []string{q.from, q.to} {
		if _, err := time.Parse(time.DateOnly, day); err != nil && day != "" {
			return project.UsageError(fmt.Sprintf("%q is not a day; write one such as 2024-03-05", day))
		}
	}
	if q.to != "" && q.from > q.to {
		return project.UsageError("the period ends before it starts")
	}
	return nil
}

func (q *query) columns() []export.Column {
	var columns []export.Column
	if q.grain != "" {
		columns = export.Columns("period")
	}
	for _, dimension := range q.by {
		columns = append(columns, export.Column{Name: dimension.Name, Label: dimension.Label})
	}
	for _, measure := range q.measures {
		columns = append(columns, export.Column{Name: measure.Name, Label: measure.Label})
	}
	return columns
}

func (q *query) operands(ratio *project.Measure) []*project.Measure {
	numerator, _ := q.kpi.Measure(ratio.Ratio[0])
	denominator, _ := q.kpi.Measure(ratio.Ratio[1])
	return []*project.Measure{numerator, denominator}
}
