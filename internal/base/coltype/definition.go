package coltype

import (
	"cmp"
	"fmt"
	"time"

	"github.com/parquet-go/parquet-go"
)

// Definition is all that is particular to a type at one size.
// A function whose name ends in SQL takes and gives ClickHouse expressions.
type Definition struct {
	// Parse reads a cell that is not empty into p.Value. It runs for each cell, so it should not allocate.
	Parse func(p *Parser, text []byte) *Problem
	// Canonical spells a value as CanonicalSQL does.
	Canonical func(v *Value) string
	// Literal checks a value that a KPI is filtered by, and spells it as ClickHouse reads it.
	Literal func(text string, zone *time.Location) (literal string, ok bool)
	// Storage is the ClickHouse type, given the project's time zone as a quoted string.
	Storage func(zone string) string
	// Layout and Parquet must both agree with Storage.
	Layout  Layout
	Parquet func() parquet.Node

	// A type may leave out the rest.

	// Title is the type for people: by default, its name.
	Title string
	// Holds tells whether every value of another type is one of this: by default, only if it is the same.
	Holds func(other Type, size Size) bool
	// Normalise makes equal values equal texts, whichever database wrote them.
	Normalise func(text string) string
	// ConvertSQL gives a derived value in this type, and a condition that nothing was lost: by default, a cast.
	ConvertSQL func(Conversion) (value, exact string)
	// SpellingSQL is the usual text of a value: by default, toString. See Value.Plain.
	SpellingSQL func(value string) string
	// UnambiguousSQL stays nil unless Parse could read the usual text as another value.
	UnambiguousSQL func(value string) string
	// ZonelessSQL is the value in a form whose text no time zone changes. Stored hashes of keys rely on it.
	ZonelessSQL func(value string) string
	// BitsSQL is a value that is not exact as a whole number. Stored checksums rely on it.
	BitsSQL func(value string) string
	// WidenSQL is an exact number in a type that a sum of many does not overflow.
	WidenSQL func(value string) string
}

// Conversion is an expression that is to become a column.
type Conversion struct {
	// Family is that of the expression's type, such as Decimal or UInt8.
	SQL, Family string
	// Bounded is as in a Parser.
	Round, Bounded bool
	// Cast gives an expression in the column's storage type, or null if it does not fit.
	Cast func(value string) string
}

// Define gives the type at a size, with all defaults filled in. A name that is not registered is taken
// for text, so that a project with a misspelt type can be checked to its end.
func (t Type) Define(size Size) Definition {
	registered, known := registry[t]
	if !known {
		registered = registry[String]
	}
	d := registered.define(size)
	d.Title = cmp.Or(d.Title, string(t))
	if d.Holds == nil {
		d.Holds = func(other Type, _ Size) bool { return other == t }
	}
	if d.ConvertSQL == nil {
		d.ConvertSQL = func(c Conversion) (value, exact string) { return c.Cast(c.SQL), "1" }
	}
	if d.SpellingSQL == nil {
		d.SpellingSQL = call("toString")
	}
	for _, change := range []*func(string) string{&d.Normalise, &d.ZonelessSQL, &d.BitsSQL, &d.WidenSQL} {
		if *change == nil {
			*change = func(same string) string { return same }
		}
	}
	return d
}

// CanonicalSQL is one text for all spellings of a value. That of null is empty.
func (d Definition) CanonicalSQL(value string) string {
	return fmt.Sprintf("ifNull(toString(%s), '')", d.BitsSQL(d.ZonelessSQL(value)))
}

// stored is the Storage of a type that has no time zone.
func stored(name string) func(string) string { return func(string) string { return name } }

func call(function string) func(string) string {
	return func(value string) string { return function + "(" + value + ")" }
}
