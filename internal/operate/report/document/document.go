// Package document lays one copy of a report out for people: as a workbook, in a template, as a mail and as a summary. It needs no store.
package document

import (
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/export"
)

// Document is a copy, with all its words in one language.
type Document struct {
	Title string
	// For is the label of the organisation whose copy it is, and Code its key.
	For, Code string
	// Date is the business date. From and To are the period's first and last day, and Period names it.
	Date, From, To, Period string
	// Status says as of when it is, whether its KPIs passed their tests, and which deliveries it lacks.
	Status string
	// Marks are the words that warn of a copy which is incomplete or restated.
	Marks  []string
	Tables []*Table
	// Changes is nil unless the copy corrects one that was sent.
	Changes *Table
	// More words how many rows a mail leaves out, and StatusTitle names a sheet for the status.
	More        func(rows int) string
	StatusTitle string
}

// Heading is the title with the organisation.
func (d *Document) Heading() string { return strings.TrimSuffix(d.Title+" · "+d.For, " · ") }

// Subject is the heading with the period, after any marks.
func (d *Document) Subject() string {
	var marks strings.Builder
	for _, mark := range d.Marks {
		marks.WriteString("[" + mark + "] ")
	}
	return marks.String() + d.Heading() + " · " + d.Period
}

// All is the tables, after that of the changes.
func (d *Document) All() []*Table {
	if d.Changes == nil {
		return d.Tables
	}
	return append([]*Table{d.Changes}, d.Tables...)
}

// Table is a section.
type Table struct {
	Name, Title, Period string
	// Chart is the kind of chart, or empty.
	Chart   string
	Columns []Column
	Rows    []Row
	// Note stands under the rows, or in their place.
	Note string
	// Codes are all the keys that its rows can have, if that is known. HasTotal is set if one can be the total.
	Codes    []string
	HasTotal bool
}

// Role is what a column is to a chart.
type Role uint8

// The roles.
const (
	Other Role = iota
	// Period and Group columns say what a row is about.
	Period
	Group
	// Measure columns are drawn.
	Measure
)

// Column heads a table's column.
type Column struct {
	Name, Heading string
	Role          Role
	Format        Format
}

// TotalKey is the Key of a total, and ends that of a subtotal.
const TotalKey = "total"

// Row has a cell for each column. A number is in its column's unit.
type Row struct {
	Cells []export.Value
	// Key is the row's period and codes, joined by dots.
	Key   string
	Total bool
	// Undrawn is set for a row that overlaps those of the chart.
	Undrawn bool
}

// Format is how a column's numbers are spelled. The zero Format leaves them as they are, as suits a year or a code.
type Format struct {
	Figure   bool
	Percent  bool
	Decimals int
	Unit     string
}

// Spell writes a cell as people read it. A half is rounded away from zero, as a spreadsheet does.
func (f Format) Spell(v export.Value) string {
	number, err := decimal.NewFromString(v.Text)
	if v.Kind != export.KindNumber || !f.Figure || err != nil {
		return v.Text
	}
	sign, suffix := "", ""
	if f.Percent {
		number, suffix = number.Shift(2), "%"
	}
	if number = number.Round(int32(f.Decimals)); number.IsNegative() {
		sign = "-"
	}
	_, fraction, _ := strings.Cut(number.StringFixed(int32(f.Decimals)), ".")
	return sign + strings.TrimSuffix(humanize.BigComma(number.Abs().BigInt())+"."+fraction, ".") + suffix
}

// code is the Format in a spreadsheet's notation.
func (f Format) code() string {
	code := strings.TrimSuffix("#,##0."+strings.Repeat("0", f.Decimals), ".")
	if !f.Figure {
		return "General"
	} else if f.Percent {
		return code + "%"
	}
	return code
}
