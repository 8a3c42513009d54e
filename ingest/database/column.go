package database

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

// Column is a column of a table or a query, as the database's catalogue describes it.
type Column struct {
	Name string `json:"name"`
	// Type is in the database's own words, such as numeric(12,2).
	Type string `json:"type"`

	typeClass
	notNull bool
	// key is the column's place in the primary key, and place that among all the table's columns, also those that the account may not see. Both count from 1.
	key, place int
	collation  string
	// title is what a script's comment calls the column.
	title string
}

// typeClass is what a type can hold.
type typeClass struct {
	// base is the type's name without its sizes.
	base string
	kind coltype.Type
	// size counts a number's digits or a text's characters; 0 is no limit. Scale counts the places of a number or of a second.
	size, scale                     int
	zoned, binary, single, unsigned bool
}

func integer(digits int) typeClass { return typeClass{kind: coltype.Int, size: digits} }

var (
	decimalType = typeClass{kind: coltype.Decimal}
	doubleType  = typeClass{kind: coltype.Float}
	singleType  = typeClass{kind: coltype.Float, single: true}
	boolType    = typeClass{kind: coltype.Bool}
	dateType    = typeClass{kind: coltype.Date}
	clockType   = typeClass{kind: coltype.DateTime, scale: 6}
	instantType = typeClass{kind: coltype.DateTime, scale: 6, zoned: true}
	binaryType  = typeClass{kind: coltype.String, binary: true}
)

// commonTypes has the names that mean the same wherever they occur. Any other type is read as text.
var commonTypes = map[string]typeClass{
	"tinyint": integer(3), "smallint": integer(5), "mediumint": integer(8), "int": integer(10), "integer": integer(10), "bigint": integer(19),
	"decimal": decimalType, "numeric": decimalType, "number": decimalType,
	"real": singleType, "float": doubleType, "double": doubleType, "double precision": doubleType,
	"bool": boolType, "boolean": boolType,
	"date": dateType, "datetime": clockType, "timestamp": clockType,
	"binary": binaryType, "varbinary": binaryType, "blob": binaryType,
}

var (
	typeSizes    = regexp.MustCompile(` ?\((\d+)(?:, ?(-?\d+))?[^()]*\)|\([^()]*\)`)
	typeWrappers = regexp.MustCompile(`^(?:(?:nullable|lowcardinality)\()+(.*)$`)
	typeSigns    = strings.NewReplacer("unsigned", "", "zerofill", "")
)

func (d *dialect) column(name, typeText string) Column {
	text := typeWrappers.ReplaceAllString(strings.ToLower(typeText), "$1")
	base := strings.Trim(typeSigns.Replace(typeSizes.ReplaceAllString(text, "")), " )")
	n := cmp.Or(d.types[base], commonTypes[base], typeClass{kind: coltype.String})
	n.base, n.unsigned = base, strings.Contains(text, "unsigned")
	if sizes := typeSizes.FindStringSubmatch(text); sizes != nil && sizes[1] != "" {
		first, _ := strconv.Atoi(sizes[1])
		switch {
		case n.kind == coltype.Decimal:
			n.size = first
			n.scale, _ = strconv.Atoi(sizes[2])
		case n.kind == coltype.DateTime:
			n.scale = first
		case n.binary || strings.Contains(base, "char"):
			n.size = first
		}
	}
	if n.unsigned && n.size == 19 && n.kind == coltype.Int {
		n.size = 20
	}
	return Column{Name: name, Type: typeText, typeClass: n}
}

// layout is how a time of this type is spelt.
func (n typeClass) layout() string {
	switch {
	case n.kind == coltype.Date:
		return time.DateOnly
	case n.zoned:
		return instant
	}
	return wallClock
}

// holds tells whether every value of an earlier type fits this one.
func (n typeClass) holds(old typeClass) bool {
	switch {
	case n.kind == coltype.String:
		return n.size == 0 || old.kind != coltype.String || old.size != 0 && old.size <= n.size
	case n.kind.Exact() && old.kind.Exact():
		return n.size == 0 || old.size != 0 && n.scale >= old.scale && n.size-n.scale >= old.size-old.scale
	case n.kind == coltype.Float && old.kind == coltype.Float:
		return old.single || !n.single
	case n.kind == coltype.Float && old.kind == coltype.Int:
		return old.size <= 15 && !n.single
	case n.kind == coltype.DateTime && old.kind.Temporal():
		return n.scale >= old.scale && (n.zoned || !old.zoned)
	}
	return n.kind == old.kind || n.kind.Numeric() && (old.kind == coltype.Bool || n.kind.Exact() && n.size == 0 && old.kind.Numeric())
}

// Declared is a feed's column that holds this one's values, under a name that is not taken. It is masked if its name or its title looks sensitive.
func (c Column) Declared(taken func(name string) bool) *project.Column {
	const (
		narrow, wide = 18, 38
		// openScale is for a number whose type sets no limit. A value with more places is rejected, and never cut.
		openScale = 10
	)
	declared := &project.Column{Field: project.Field{Name: project.NameFor(c.Name, taken), Type: c.kind}, From: []string{c.Name}}
	switch mask := cmp.Or(ingest.MaskFor(c.Name), ingest.MaskFor(c.title)); {
	case mask != "" && c.fitsASecret():
		declared.Type, declared.Mask.Kind = coltype.String, mask
	case c.kind == coltype.DateTime:
		declared.Round = c.scale > 6
	case c.kind == coltype.Decimal && c.size == 0:
		declared.Precision, declared.Scale = wide, openScale
	case c.kind == coltype.Decimal || c.kind == coltype.Int && c.size > 19:
		declared.Type, declared.Precision, declared.Scale = coltype.Decimal, narrow, min(max(c.scale, 0), wide)
		if max(c.size-min(c.scale, 0), c.scale) > narrow {
			declared.Precision = wide
		}
	}
	return declared
}

// fitsASecret is false for a flag, an amount or a small number, whatever its name.
func (n typeClass) fitsASecret() bool {
	const phoneDigits = 11
	return n.kind == coltype.String && n.size != 1 && n.base != "enum" || n.kind.Exact() && n.scale == 0 && (n.size == 0 || n.size >= phoneDigits)
}

var plainNumber = regexp.MustCompile(`^-?\d*\.?\d+$`)

// bare tells whether a value can stand in SQL without quotes.
func (c Column) bare(value string) bool { return c.kind.Numeric() && plainNumber.MatchString(value) }
