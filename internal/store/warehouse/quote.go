package warehouse

import (
	"fmt"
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
	switch field.Type {
	case project.Int:
		return "Int64"
	case project.Decimal:
		// Two storage widths only, so that the reader knows the wire format from the precision.
		if field.Precision <= 18 {
			return fmt.Sprintf("Decimal(18, %d)", field.Scale)
		}
		return fmt.Sprintf("Decimal(38, %d)", field.Scale)
	case project.Float:
		return "Float64"
	case project.Bool:
		return "Bool"
	case project.Date:
		return "Date32"
	case project.DateTime:
		return "DateTime64(6, " + Text(zone.String()) + ")"
	default:
		return "String"
	}
}

// NullableType is BaseType with room for null.
func NullableType(field *project.Field, zone *time.Location) string {
	return "Nullable(" + BaseType(field, zone) + ")"
}
