package export

// Family is a kind of column in a format that has types.
type Family uint8

// The families. A date's text is as in 2024-03-01, and an instant's as in RFC 3339.
const (
	Texts Family = iota
	Integers
	Unsigned
	Decimals
	Floats
	Bools
	Dates
	Instants
)

// Type says what a column holds, whatever its rows. The zero Type is text.
type Type struct {
	Family Family
	// Digits is the precision of a decimal, and Scale its places or those of an instant's seconds.
	Digits, Scale int
}
