package quality

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
)

// alwaysShown are the figures that say something even as zeros.
var alwaysShown = []string{"read", "loaded", "rejected", "rejected_share", "open", "overdue", "fixed"}

// Narrowed is a statement for people, without the lesser figures that are zero or null in every row.
func Narrowed(statement *export.Table) *export.Table {
	narrow := &export.Table{Rows: make([][]export.Value, len(statement.Rows))}
	for i, column := range statement.Columns {
		said := slices.ContainsFunc(statement.Rows, func(row []export.Value) bool {
			return row[i].Kind != export.KindNull && (row[i].Text != "0" || slices.Contains(Figures[dueDeliveries:], column.Name))
		})
		if said || i < len(statement.Columns)-len(Figures) || slices.Contains(alwaysShown, column.Name) {
			narrow.Columns = append(narrow.Columns, column)
			for at, row := range statement.Rows {
				narrow.Rows[at] = append(narrow.Rows[at], row[i])
			}
		}
	}
	return narrow
}
