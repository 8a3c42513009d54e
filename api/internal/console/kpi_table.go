package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

// kpiTable is an answer as people read it.
type kpiTable struct {
	Heads []head
	Rows  [][]cell
}

type head struct {
	// Remark names a comparison. Link sorts by the column, and Order says how it is sorted now.
	Label, Remark, Link, Order string
	Number                     bool
}

// cell is a value as it is shown. Label is that of a code, Exact has all of a figure's digits, and Remark flags a period that is not whole.
type cell struct{ Text, Label, Exact, Class, Link, Remark string }

// placesOf is how many places a column of a measure is shown with. Only means, quantiles and quotients are rounded.
func (v *kpiView) placesOf(table *export.Table, at int) int32 {
	places, most := 0, 4
	for _, row := range table.Rows {
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(row[at].Text, "-"), ".")
		places = max(places, len(fraction))
		if whole != "0" && whole != "" {
			most = 2
		}
	}
	if term, _ := v.measureOf(table.Columns[at].Name); term != nil {
		if m, err := v.definition.Measure(term.Name); err == nil && slices.Contains([]project.Aggregate{project.Avg, project.DailyAvg, project.Quantile, project.Computed}, m.Kind) {
			places = min(places, most)
		}
	}
	return int32(places)
}

func figure(value export.Value, places int32) cell {
	number, err := decimal.NewFromString(value.Text)
	if value.Kind != export.KindNumber || err != nil {
		return cell{Text: cmp.Or(value.Text, "–"), Class: "number"}
	} else if strings.ContainsAny(value.Text, "eE") {
		return cell{Text: value.Text, Class: "number"}
	}
	return cell{Text: grouped(number.StringFixed(places)), Exact: value.Text, Class: "number"}
}

func growth(value export.Value) cell {
	change, err := decimal.NewFromString(value.Text)
	if err != nil {
		return figure(value, 0)
	}
	direction := change.Sign() + 1
	return cell{Text: []string{"▼ ", "", "▲ "}[direction] + grouped(change.Abs().Shift(2).StringFixed(1)) + "%", Exact: value.Text, Class: "number"}
}

func percentage(value export.Value) cell {
	share, err := decimal.NewFromString(value.Text)
	if err != nil {
		return figure(value, 0)
	}
	return cell{Text: grouped(share.Shift(2).StringFixed(1)) + "%", Exact: value.Text, Class: "number"}
}

// periodName shortens a period's first day to what its grain needs.
func periodName(start, grain string) string {
	day, err := time.Parse(time.DateOnly, start)
	switch {
	case err != nil:
		return strings.Replace(start[:min(len(start), len("2006-01-02T15:04"))], "T", " ", 1)
	case grain == "month":
		return day.Format("2006-01")
	case grain == "quarter":
		return fmt.Sprintf("%d Q%d", day.Year(), (day.Month()+2)/3)
	case grain == "year":
		return day.Format("2006")
	}
	return start
}

var comparisonSuffixes = []string{"yoy", "yoy_base", "pop", "pop_base", "ytd", "ytd_yoy", "ytd_yoy_base", "year_start", "year_start_base", "rank", "share", "moving"}

// measureOf finds the measure that a column is of, and the comparison if it is one.
func (v *kpiView) measureOf(column string) (measure *service.Term, suffix string) {
	for i, m := range v.Measures {
		if m.Name == column {
			return &v.Measures[i], ""
		} else if rest, found := strings.CutPrefix(column, m.Name+"_"); found && slices.Contains(comparisonSuffixes, rest) {
			measure, suffix = &v.Measures[i], rest
		}
	}
	return measure, suffix
}

func (v *kpiView) isDimension(column string) bool {
	return slices.Contains(v.question.By, column) || column == v.question.Rollup
}

func columnAt(table *export.Table, name string) int {
	return slices.IndexFunc(table.Columns, func(c export.Column) bool { return c.Name == name })
}

// tabulate leaves out the columns that only describe a row's place in a hierarchy or in time.
func (v *kpiView) tabulate(r *request, answer *export.Table) kpiTable {
	table, partial := kpiTable{Rows: make([][]cell, len(answer.Rows))}, columnAt(answer, project.PartialColumn)
	for at, column := range answer.Columns {
		h, places := head{Label: cmp.Or(column.Label, column.Name), Link: r.link("sort", "-"+column.Name)}, v.placesOf(answer, at)
		switch r.query.Get("sort") {
		case "-" + column.Name:
			h.Order, h.Link = "descending", r.link("sort", column.Name)
		case column.Name:
			h.Order = "ascending"
		}
		var spell func(row []export.Value) cell
		switch measure, suffix := v.measureOf(column.Name); {
		case column.Name == project.PeriodColumn:
			h.Label = r.term(v.question.Grain)
			spell = func(row []export.Value) cell {
				c := cell{Text: periodName(row[at].Text, v.question.Grain), Class: "tight key"}
				if row[partial].Kind != export.KindNull {
					c.Remark, c.Exact = r.t("partial"), row[partial].Text
				}
				return c
			}
		case v.isDimension(column.Name):
			spell = func(row []export.Value) cell {
				return cell{Text: cmp.Or(row[at].Text, r.t("(none)")), Label: v.Labels.Of(column.Name, row[at].Text), Class: "key", Link: v.into(r, column.Name, row[at].Text)}
			}
		case measure == nil:
			continue
		default:
			h.Label, h.Remark, h.Number = measure.Label, r.term(suffix), true
			spell = func(row []export.Value) cell { return figure(row[at], places) }
			if strings.HasSuffix(suffix, "yoy") || suffix == "pop" {
				spell = func(row []export.Value) cell { return growth(row[at]) }
			} else if suffix == "share" {
				spell = func(row []export.Value) cell { return percentage(row[at]) }
			}
		}
		table.Heads = append(table.Heads, h)
		for i, row := range answer.Rows {
			table.Rows[i] = append(table.Rows[i], spell(row))
		}
	}
	return table
}
