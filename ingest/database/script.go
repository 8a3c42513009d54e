package database

import "github.com/decant-etl/decant/internal/base/coltype"

// scripted has the names that scripts use and catalogues do not.
var scripted = dialect{types: map[string]typeClass{
	"dec": decimalType, "decfloat": doubleType, "binary_float": singleType, "binary_double": doubleType, "datetime2": clockType, "timestamptz": instantType,
	"int2": integer(5), "int4": integer(10), "int8": integer(19), "serial": integer(19), "year": integer(4), "money": decimalType,
}}

// ColumnOfScript is a column as CREATE TABLE declares it.
func ColumnOfScript(name, typeText, title string) Column {
	c := scripted.column(name, typeText)
	c.title = title
	return c
}

// Digits is the precision that a decimal type states, or 0.
func (n typeClass) Digits() int {
	if n.kind != coltype.Decimal || n.size == 0 {
		return 0
	}
	return max(n.size-min(n.scale, 0), n.scale)
}
