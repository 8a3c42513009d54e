package kpi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func allOf(conditions []string) string { return cmp.Or(strings.Join(conditions, " AND "), "1") }

func anyOf(conditions []string) string {
	return "(" + cmp.Or(strings.Join(conditions, " OR "), "0") + ")"
}

// list joins the parts of a list in SQL, of which some may be empty.
func list(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}

func listEach[T *aggregate | string | int | int64 | time.Time](items []T, sql func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = sql(item)
	}
	return list(parts...)
}

func numbers[T int | int64](values []T, elementType string) string {
	return fmt.Sprintf("CAST([%s] AS Array(%s))", listEach(values, func(n T) string { return fmt.Sprint(n) }), elementType)
}

// dayList is SQL for a set of days.
func dayList(days []time.Time) string {
	return fmt.Sprintf("CAST([%s] AS Array(Date32))", listEach(days, func(d time.Time) string { return warehouse.Text(d.Format(time.DateOnly)) }))
}

func monthList(months []control.Month) string {
	plain := make([]int, len(months))
	for i, m := range months {
		plain[i] = int(m)
	}
	return numbers(plain, "UInt32")
}

func equalTo(values map[string]string) string {
	var conditions []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		conditions = append(conditions, warehouse.Name(name)+" = "+warehouse.Text(values[name]))
	}
	return allOf(conditions)
}
