package pipeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// controlMismatches says where a file, as the reader counted it, differs from its control file.
func controlMismatches(file *control.File) (reasons []string) {
	totals := file.Details.Delivery.ControlTotals
	if totals == nil {
		return nil
	}
	if totals.Fault != "" {
		return []string{fmt.Sprintf("the control file %s %s", totals.File, totals.Fault)}
	}
	for _, name := range slices.Sorted(maps.Keys(totals.Figures)) {
		what, found := "the sum of "+name, file.Details.Totals[name]
		if name == project.ControlRows {
			what, found = "the row count", decimal.NewFromInt(file.Counts.Read)
			if file.Details.Reshaped > 0 {
				found = decimal.NewFromInt(file.Details.Reshaped)
			}
		}
		if !found.Equal(totals.Figures[name]) {
			reasons = append(reasons, fmt.Sprintf("%s in %s is %s, and %s states %s", what, file.Name, found, totals.File, totals.Figures[name]))
		}
	}
	return reasons
}
