package conform

import (
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// Difference is one way in which a source departs from its standard.
type Difference struct{ Rule, Table, Item, Kind, Standard, Source string }

// Report is what one run of a check found.
type Report struct {
	Results     []*control.CheckResult
	Differences []Difference
}

// Err is nil when every rule has passed, or has had all its rows fixed.
func (r *Report) Err() error {
	wrong := slices.DeleteFunc(slices.Clone(r.Results), func(r *control.CheckResult) bool { return r.Status == passed || r.Status == fixed })
	if len(wrong) == 0 {
		return nil
	}
	return message.Error("check.failed", "check", wrong[0].Check, "failed", len(wrong), "total", len(r.Results), "rule", wrong[0].Rule, "detail", wrong[0].Detail)
}

// ResultTable has a row for each result.
func ResultTable(results []*control.CheckResult, zone *time.Location) *export.Table {
	table := &export.Table{Columns: export.Columns("check", "period", "rule", "status", "found", "left", "batch", "at", "detail")}
	for _, r := range results {
		table.Add(export.Text(r.Check), export.TextOrNull(r.Period), export.Text(r.Rule), export.Text(r.Status), export.Int(r.Found), export.Int(r.Left),
			export.IntOrNull(r.Batch), export.Time(r.At.Truncate(time.Second), zone), export.TextOrNull(r.Detail))
	}
	return table
}

// DifferenceTable has a row for each difference.
func DifferenceTable(differences []Difference) *export.Table {
	table := &export.Table{Columns: export.Columns("rule", "table", "item", "difference", "standard", "source")}
	for _, d := range differences {
		table.Add(export.Text(d.Rule), export.Text(d.Table), export.TextOrNull(d.Item), export.Text(d.Kind), export.TextOrNull(d.Standard), export.TextOrNull(d.Source))
	}
	return table
}
