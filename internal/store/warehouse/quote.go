package warehouse

import (
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

var (
	nameEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`")
	textEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\x00", `\0`)
)

// Name quotes an identifier.
func Name(name string) string { return "`" + nameEscaper.Replace(name) + "`" }

// Names quotes identifiers as a list.
func Names(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = Name(name)
	}
	return strings.Join(quoted, ", ")
}

// Text quotes a string for statements that take no parameters, or that are built from pieces.
func Text(text string) string { return "'" + textEscaper.Replace(text) + "'" }

// Table is a table or a view. It prints as its quoted name.
type Table struct{ Database, Name string }

func (t Table) String() string { return Name(t.Database) + "." + Name(t.Name) }

// BaseType is the ClickHouse type of a field's values.
func BaseType(field *project.Field, zone *time.Location) string {
	return field.Definition().Storage(Text(zone.String()))
}

// NullableType is BaseType with room for null.
func NullableType(field *project.Field, zone *time.Location) string {
	return "Nullable(" + BaseType(field, zone) + ")"
}

// List joins the SQL of some items with commas.
func List[T any](items []T, sql func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = sql(item)
	}
	return strings.Join(parts, ", ")
}
