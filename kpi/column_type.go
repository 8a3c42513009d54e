package kpi

import (
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

var integers = export.Type{Family: export.Integers}

func (q *query) typeOf(field *project.Field) export.Type {
	return warehouse.ExportType(warehouse.BaseType(field, q.plan.Feed.Zone))
}

func periodType(grain string) export.Type {
	if grain == hour {
		return export.Type{Family: export.Instants}
	}
	return export.Type{Family: export.Dates}
}

// measureType follows from the definition, so that each day's file has the same columns.
// The column is that of a comparison's result or, with isBase, of its base.
func (q *query) measureType(m *project.Measure, c *comparison, isBase bool) export.Type {
	decimals := export.Type{Family: export.Decimals, Scale: places}
	switch {
	case c == rank:
		return integers
	case c == share || c.change != nil && !isBase && c != yearStart:
		return decimals
	case m.Kind == project.Count || m.Kind == project.Distinct:
		return integers
	case m.Field != nil && !m.Numeric():
		return q.typeOf(m.Field)
	case m.Field != nil:
		decimals.Scale = max(places, q.typeOf(m.Field).Scale)
	}
	return decimals
}

// widenDecimals makes room for the figures that have more digits than their definition tells, such as sums of floats.
func widenDecimals(t *export.Table) {
	for at := range t.Columns {
		if column := &t.Columns[at].Type; column.Family == export.Decimals {
			longest := 0
			for _, row := range t.Rows {
				whole, fraction, _ := strings.Cut(strings.TrimPrefix(row[at].Text, "-"), ".")
				longest, column.Scale = max(longest, len(whole)), max(column.Scale, len(fraction))
			}
			column.Digits = longest + column.Scale
		}
	}
}
