package pipeline

import (
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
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
		return []string{message.Text("gate.control_file_faulty", "file", totals.File, "fault", totals.Fault)}
	}
	for _, name := range slices.Sorted(maps.Keys(totals.Figures)) {
		what, found := message.Text("gate.control_sum", "column", name), file.Details.Totals[name]
		if name == project.ControlRows {
			what, found = message.Text("gate.control_count"), decimal.NewFromInt(file.Counts.Read)
			if file.Details.Reshaped > 0 {
				found = decimal.NewFromInt(file.Details.Reshaped)
			}
			// Senders differ in whether they count rows of totals.
			if data := found.Sub(decimal.NewFromInt(file.Details.TotalRows)); data.Equal(totals.Figures[name]) {
				found = data
			}
		}
		if !found.Equal(totals.Figures[name]) {
			reasons = append(reasons, message.Text("gate.control_differs", "what", what, "file", file.Name, "found", found, "control", totals.File, "stated", totals.Figures[name]))
		}
	}
	return reasons
}
