package ingest

import (
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Typer reads single cells as a load does, but without the column's checks. It gives each value
// in one canonical text, so that all spellings of a value compare equal. That of null is empty.
type Typer struct {
	column    *column
	canonical func(*coltype.Value) string
}

// SourceTyper reads a declared column's cells as the source writes them.
func SourceTyper(feed *project.Feed, declared *project.Column) (Typer, error) {
	unchecked := *declared
	unchecked.Min, unchecked.Max, unchecked.In, unchecked.Required = nil, nil, nil, false
	c, err := newColumn(feed, &unchecked, [16]byte{})
	if err == nil && c.valueGroup == 0 {
		c.pattern = nil
	}
	return Typer{c, declared.Definition().Canonical}, err
}

// StoredTyper reads a field's values as pages and ClickHouse write them.
func StoredTyper(field *project.Field, zone *time.Location) (Typer, error) {
	return SourceTyper(&project.Feed{Zone: zone}, &project.Column{Field: *field, Trim: new(false), ClockChange: coltype.ClockEarlier})
}

// Canonical gives a cell's value, if it can be read.
func (t Typer) Canonical(cell string) (text string, readable bool) {
	c := t.column
	c.stored = c.valueGroup > 0 && !c.pattern.Match(trim([]byte(cell)))
	if wrong := c.read([]byte(cell)); wrong != nil || c.parser.Value.Null {
		return "", wrong == nil
	}
	return t.canonical(&c.parser.Value), true
}

// CanonicalSQL is SQL for what Canonical gives for a stored value.
func CanonicalSQL(field *project.Field) string {
	return field.Definition().CanonicalSQL(warehouse.Name(field.Name))
}

// SourceSpelling writes a value that a page shows with the decimal mark of the feed's source.
func SourceSpelling(feed *project.Feed, field *project.Field, shown string) string {
	if field.Type.Numeric() && feed.Source.Decimal == "," && !strings.Contains(shown, ",") {
		return strings.Replace(shown, ".", ",", 1)
	}
	return shown
}
