package ingest

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Typer reads single cells as a load does, but without the column's checks. It gives each value
// in one canonical text, so that all spellings of a value compare equal. That of null is empty.
type Typer struct{ column *column }

// SourceTyper reads a declared column's cells as the source writes them.
func SourceTyper(feed *project.Feed, declared *project.Column) (Typer, error) {
	unchecked := *declared
	unchecked.Min, unchecked.Max, unchecked.In, unchecked.Pattern, unchecked.Required = nil, nil, nil, "", false
	c, err := newColumn(feed, &unchecked, [16]byte{})
	return Typer{c}, err
}

// StoredTyper reads a field's values as pages and ClickHouse write them.
func StoredTyper(field *project.Field, zone *time.Location) (Typer, error) {
	return SourceTyper(&project.Feed{Zone: zone}, &project.Column{Field: *field, Trim: new(false), ClockChange: project.ClockEarlier})
}

// Canonical gives a cell's value, if it can be read.
func (t Typer) Canonical(cell string) (text string, readable bool) {
	c := t.column
	if wrong := c.read([]byte(cell)); wrong != nil || c.value.null {
		return "", wrong == nil
	}
	v := &c.value
	switch c.Type {
	case project.String:
		return string(v.text), true
	case project.Float:
		return strconv.FormatUint(math.Float64bits(v.float), 10), true
	case project.Bool:
		return strconv.FormatBool(v.low == 1), true
	}
	number := new(big.Int).SetUint64(v.high)
	number.Lsh(number, 64).Or(number, new(big.Int).SetUint64(v.low))
	if v.negative {
		number.Neg(number)
	}
	if c.Type == project.Date {
		return time.Unix(number.Int64()*secondsPerDay, 0).UTC().Format(time.DateOnly), true
	}
	return decimal.NewFromBigInt(number, -int32(c.Scale)).String(), true
}

// CanonicalSQL is SQL for what Canonical gives for a stored value.
func CanonicalSQL(field *project.Field) string {
	value := warehouse.Name(field.Name)
	switch field.Type {
	case project.Float:
		value = fmt.Sprintf("reinterpretAsUInt64(%s)", value)
	case project.DateTime:
		value = fmt.Sprintf("toUnixTimestamp64Micro(%s)", value)
	}
	return fmt.Sprintf("ifNull(toString(%s), '')", value)
}

// SourceSpelling writes a value that a page shows with the decimal mark of the feed's source.
func SourceSpelling(feed *project.Feed, field *project.Field, shown string) string {
	if field.Type.Numeric() && feed.Source.Decimal == "," && !strings.Contains(shown, ",") {
		return strings.Replace(shown, ".", ",", 1)
	}
	return shown
}
