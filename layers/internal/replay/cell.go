package replay

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
)

// correctedColumn compares the texts of a column's cells.
type correctedColumn struct {
	*project.Column
	typer        ingest.Typer
	decimalComma bool
}

func correctedColumns(feed *project.Feed) ([]correctedColumn, error) {
	columns := make([]correctedColumn, len(feed.Columns))
	for i, column := range feed.Columns {
		typer, err := ingest.SourceTyper(feed, column)
		if err != nil {
			return nil, err
		}
		columns[i] = correctedColumn{column, typer, feed.Source.Decimal == ","}
	}
	return columns, nil
}

func (c correctedColumn) reads(cell string) bool {
	_, readable := c.typer.Canonical(cell)
	return readable
}

// oneComma is a number whose comma may be a decimal one, or part thousands.
var oneComma = regexp.MustCompile(`^[^.,]*\d,\d{3}[^\d.,]*$`)

// twoNumbers tells whether a cell is a thousand times less under the other decimal mark than the feed's.
func (c correctedColumn) twoNumbers(cell string) bool {
	cell = width.Fold.String(cell)
	if c.decimalComma {
		return c.Type.Numeric() && OnePoint.MatchString(cell)
	}
	return c.Type.Numeric() && oneComma.MatchString(cell)
}

// clear tells whether a cell has one value, which no other spelling of it would mend.
func (c correctedColumn) clear(cell string) bool {
	return c.reads(cell) && !c.twoNumbers(cell) && c.Pattern == ""
}

// agrees tells whether two cells give one value.
func (c correctedColumn) agrees(a, b string) bool {
	a, b = export.Unguard(a), export.Unguard(b)
	first, _ := c.typer.Canonical(a)
	second, _ := c.typer.Canonical(b)
	return sameCell(a, b) || first == second && c.clear(a) && c.clear(b)
}

// same tells whether one cell in place of another is no correction. Any change to a text is one.
func (c correctedColumn) same(a, b string) bool {
	return sameCell(a, b) || !c.Type.Textual() && c.agrees(a, b)
}

func sameCell(a, b string) bool { return legible(export.Unguard(a)) == legible(export.Unguard(b)) }

// legible leaves out what a spreadsheet does not keep of a cell, so that losing it is no correction.
func legible(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == unicode.ReplacementChar {
			return -1
		}
		return r
	}, cell)
}

// damage tells a change that a person cannot have meant, or that may mean two things.
func (f *correctionFile) damage(column correctedColumn, exported, edited string) error {
	mended := !column.Type.Textual() && !column.clear(exported) && column.reads(edited) && !export.Shortened(exported, edited)
	switch {
	case (column.Masked() || exported == feedtable.Redacted) && strings.Contains(edited, "*"):
		return message.Error("correction.masked_cell")
	case column.twoNumbers(edited) && column.decimalComma:
		return message.Error("correction.point_ambiguous")
	case column.twoNumbers(edited) && f.commaAmbiguous:
		return message.Error("correction.comma_ambiguous")
	case !f.fromForm && !mended && export.Respelled(exported, edited):
		return message.Error("correction.respelled", "exported", fmt.Sprintf("%.40s", exported), "edited", fmt.Sprintf("%.40s", edited))
	}
	return nil
}

// OnePoint is a number whose point is a decimal one in lists of entries, and parts thousands in a source with a decimal comma.
var OnePoint = regexp.MustCompile(`^[^.,]*\d\.\d{3}[^\d.,]*$`)
