// Package coltype has the column types, one to a file. Each file registers all that the rest of
// Decant needs to read, store, archive and spell the type's values, so a new type needs no other edit.
package coltype

import (
	"maps"
	"slices"
)

// Type is a column type, by the name that project files and stored JSON give it.
type Type string

// Traits say what a type's values can be used for.
type Traits uint8

// The traits.
const (
	// Numeric values have bounds, a decimal mark, and sums in KPIs.
	Numeric Traits = 1 << iota
	// Exact numbers add up without error, so they have control totals.
	Exact
	// Temporal values have bounds and a `format`, and can date a row.
	Temporal
	// HasClock marks temporal values that have a time of day.
	HasClock
	// Sized types take `precision` and `scale`.
	Sized
	// Categorical values often are codes, which repeat.
	Categorical
	// Textual values are kept as they were written, so each spelling is another value.
	Textual
)

// Size is a column's digits, in all and after the point. It is zero unless the type is Sized.
type Size struct{ Precision, Scale int }

type registration struct {
	traits Traits
	define func(Size) Definition
}

var registry = map[Type]registration{}

// Register adds a type. Call it from init.
func Register(t Type, traits Traits, define func(Size) Definition) {
	registry[t] = registration{traits, define}
}

// All lists the types by name.
func All() []Type { return slices.Sorted(maps.Keys(registry)) }

func (t Type) has(trait Traits) bool { return registry[t].traits&trait != 0 }

// Numeric tells whether values of the type are numbers.
func (t Type) Numeric() bool { return t.has(Numeric) }

// Exact tells whether they are numbers that add up without error.
func (t Type) Exact() bool { return t.has(Exact) }

// Temporal tells whether they are dates or times.
func (t Type) Temporal() bool { return t.has(Temporal) }

// HasClock tells whether they have a time of day.
func (t Type) HasClock() bool { return t.has(HasClock) }

// Sized tells whether the type takes a precision and a scale.
func (t Type) Sized() bool { return t.has(Sized) }

// Categorical tells whether its values often are codes.
func (t Type) Categorical() bool { return t.has(Categorical) }

// Textual tells whether its values are kept as they were written.
func (t Type) Textual() bool { return t.has(Textual) }
