package alerts

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/kpi"
)

// Table has a column for each dimension of any of the alerts. One that has the name of another column gets "group_" in front.
func Table(all []Raised) *export.Table {
	before, after := []string{"kpi", "alert", "period"}, []string{"value", "threshold", "state"}
	var dimensions []string
	for _, r := range all {
		for _, name := range r.Alert.By {
			if !slices.Contains(dimensions, name) {
				dimensions = append(dimensions, name)
			}
		}
	}
	names := slices.Clone(before)
	for _, name := range dimensions {
		if slices.Contains(before, name) || slices.Contains(after, name) {
			name = "group_" + name
		}
		names = append(names, name)
	}
	different := slices.ContainsFunc(all, func(r Raised) bool { return r.Different })
	if different {
		after = append(after, kpi.DifferentColumn)
	}
	table := &export.Table{Columns: export.Columns(append(names, after...)...)}
	for _, r := range all {
		group := make([]export.Value, len(dimensions))
		for i, name := range r.Alert.By {
			group[slices.Index(dimensions, name)] = r.Group[i]
		}
		row := append([]export.Value{export.Text(r.KPI.Name), export.Text(r.Alert.Name), export.Text(r.Period)}, group...)
		if row = append(row, r.Value, r.Threshold(), export.Text(r.State)); different {
			row = append(row, export.Bool(r.Different))
		}
		table.Add(row...)
	}
	return table
}
