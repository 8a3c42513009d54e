package kpi

import (
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
	"github.com/decant-etl/decant/layers"
)

// periodStarts has SQL for the first day of each grain's period. Weeks start on Monday.
var periodStarts = map[string]string{
	"day":     "%s",
	"week":    "subtractDays(%[1]s, toDayOfWeek(%[1]s) - 1)",
	"month":   "makeDate32(toYear(%[1]s), toMonth(%[1]s), 1)",
	"quarter": "makeDate32(toYear(%[1]s), toQuarter(%[1]s) * 3 - 2, 1)",
	"year":    "makeDate32(toYear(%s), 1, 1)",
}

// sql selects the period, the dimensions, and then each measure's aggregates.
func (q *query) sql(rows string) (string, warehouse.Params) {
	day := fmt.Sprintf("toDate32(%s)", warehouse.Name(layers.TimeField(q.kpi.Feed).Name))
	var groups []string
	if q.grain != "" {
		groups = append(groups, fmt.Sprintf(periodStarts[q.grain], day))
	}
	for _, dimension := range q.by {
		groups = append(groups, warehouse.Name(dimension.Name))
	}
	selected := append([]string(nil), groups...)
	for _, measure := range q.measures {
		selected = append(selected, q.aggregates(measure, "1")...)
	}
	for i := range selected {
		selected[i] += fmt.Sprintf(" AS _%d", i)
	}
	conditions, params := q.conditions(day)
	statement := fmt.Sprintf("SELECT %s FROM %s WHERE %s", strings.Join(selected, ", "), rows, strings.Join(conditions, " AND "))
	if len(groups) > 0 {
		statement += fmt.Sprintf(" GROUP BY %[1]s ORDER BY %[1]s", strings.Join(groups, ", "))
	}
	return statement, params
}

func (q *query) conditions(day string) ([]string, warehouse.Params) {
	conditions, params := []string{"1"}, warehouse.Params{}
	bind := func(value, dataType string) string {
		name := fmt.Sprintf("p%d", len(params))
		params[name] = value
		return fmt.Sprintf("{%s:%s}", name, dataType)
	}
	if !q.kpi.Where.Empty() {
		conditions = append(conditions, q.kpi.Where.SQL())
	}
	if q.from != "" {
		conditions = append(conditions, day+" >= "+bind(q.from, "Date32"))
	}
	if q.to != "" {
		conditions = append(conditions, day+" <= "+bind(q.to, "Date32"))
	}
	for dimension, values := range q.where {
		var alternatives []string
		for _, value := range values {
			if column := warehouse.Name(dimension.Name); value == "" {
				alternatives = append(alternatives, fmt.Sprintf("isNull(%s)", column))
			} else {
				alternatives = append(alternatives, column+" = "+bind(value, "String"))
			}
		}
		conditions = append(conditions, "("+strings.Join(alternatives, " OR ")+")")
	}
	return conditions, params
}

// aggregates are what a measure is made of, over the rows that also meet a condition.
func (q *query) aggregates(m *project.Measure, condition string) []string {
	if !m.Where.Empty() {
		condition = fmt.Sprintf("%s AND ifNull(%s, 0)", condition, m.Where.SQL())
	}
	if m.Kind == project.Ratio {
		operands := q.operands(m)
		return append(q.aggregates(operands[0], condition), q.aggregates(operands[1], condition)...)
	}
	if m.Field == nil {
		return []string{fmt.Sprintf("countIf(%s)", condition)}
	}
	column := warehouse.Name(m.Field.Name)
	count := fmt.Sprintf("countIf(isNotNull(%s) AND %s)", column, condition)
	sum := fmt.Sprintf("ifNull(sumIf(%s, %s), 0)", widened(m.Field), condition)
	switch m.Kind {
	case project.Count:
		return []string{count}
	case project.Sum:
		return []string{sum}
	case project.Avg:
		return []string{sum, count}
	case project.Distinct:
		return []string{fmt.Sprintf("ifNull(uniqExactIf(%s, %s), 0)", column, condition)}
	default:
		return []string{fmt.Sprintf("%sIf(toNullable(%s), %s)", m.Kind, column, condition)}
	}
}

// widened keeps a sum from wrapping around.
func widened(field *project.Field) string {
	column := warehouse.Name(field.Name)
	switch {
	case field.Type == project.Int:
		return fmt.Sprintf("toInt128(%s)", column)
	case field.Precision > 18:
		return fmt.Sprintf("toDecimal256(%s, %d)", column, field.Scale)
	}
	return column
}
