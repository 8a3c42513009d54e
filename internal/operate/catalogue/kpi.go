package catalogue

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// KPIEntry is a set of measures with the dimensions that they can be split by.
type KPIEntry struct {
	Name        string   `json:"name"`
	Label       string   `json:"label"`
	Description string   `json:"description"`
	Feed        string   `json:"feed"`
	Where       string   `json:"where,omitempty"`
	Measures    []Figure `json:"measures"`
	Dimensions  []Figure `json:"dimensions,omitempty" doc:"The last is the period, if the feed has a time column."`
}

// Figure is a measure or a dimension, with its lineage.
type Figure struct {
	Name        string  `json:"name"`
	Label       string  `json:"label"`
	Description string  `json:"description"`
	Definition  string  `json:"definition"`
	Columns     []Place `json:"columns,omitempty" doc:"DW's columns that it reads, also in conditions."`
	Sources     []Place `json:"sources,omitempty" doc:"The sources' columns that those come from."`
}

func kpiOf(k *project.KPI) KPIEntry {
	described := KPIEntry{k.Name, cmp.Or(k.Label, k.Name), k.Description, k.Feed.Name, k.Where.Text, []Figure{}, nil}
	for _, m := range k.Measures {
		if !m.Hidden {
			described.Measures = append(described.Measures, Figure{m.Name, cmp.Or(m.Label, m.Name), m.Description, definitionOf(m), readBy(m), nil})
		}
	}
	for _, d := range k.Dimensions {
		column := columnOf(k.Feed, d.Field)
		described.Dimensions = append(described.Dimensions, Figure{d.Name, cmp.Or(d.Label, d.Name), column.Description, d.Name, []Place{{k.Feed.Name, d.Name}}, nil})
	}
	if clock, err := k.Feed.Field(k.Feed.Time); err == nil {
		period := Figure{project.PeriodColumn, project.PeriodColumn, columnOf(k.Feed, clock).Description, clock.Name, []Place{{k.Feed.Name, clock.Name}}, nil}
		described.Dimensions = append(described.Dimensions, period)
	}
	return described
}

func definitionOf(m *project.Measure) string {
	text := cmp.Or(m.Expression, strings.Join(m.Ratio, " / "))
	if m.Kind != project.Computed {
		subject := cmp.Or(m.Elapsed, "*")
		if m.Field != nil {
			subject = m.Field.Name
		}
		if m.Level != nil {
			subject += ", " + m.Level.String()
		}
		text = fmt.Sprintf("%s(%s)", m.Kind, subject)
	}
	if !m.Where.Empty() {
		text += message.Text("lineage.measure_where", "condition", m.Where.Text)
	}
	switch {
	case m.Window.ToDate:
		text += message.Text("lineage.window_to_date")
	case m.Window.Before:
		text += message.Text("lineage.window_before")
	case m.Window.Days > 0:
		text += message.Text("lineage.window_days", "days", m.Window.Days)
	}
	return text
}

// readBy lists the columns that decide a measure's value, through all that it is computed from.
func readBy(m *project.Measure) (columns []Place) {
	names := append(m.Where.Names(), m.KPI.Where.Names()...)
	if m.Field != nil {
		names = append([]string{m.Field.Name}, append(names, m.Per...)...)
	}
	for _, name := range columnsAmong(m.KPI.Feed, names) {
		columns = append(columns, Place{m.KPI.Feed.Name, name})
	}
	for _, operand := range m.Formula.Operands() {
		columns = with(columns, readBy(operand)...)
	}
	return columns
}
