package model

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

var typeName = regexp.MustCompile(`^(?:LowCardinality\()?(Nullable\()?(\w+)(?:\((\d+)(?:, (\d+))?)?`)

// fieldOf gives the column that stores a ClickHouse type without loss, if there is one.
func fieldOf(name, sqlType string) (_ *project.Field, storable bool) {
	parts := typeName.FindStringSubmatch(sqlType)
	field := &project.Field{Name: name, Required: parts[1] == ""}
	digits, _ := strconv.Atoi(parts[3]) // most types have none
	switch family := strings.TrimPrefix(parts[2], "U"); family {
	case "Int8", "Int16", "Int32", "Int64":
		field.Type = coltype.Int
	case "Int128", "Int256":
		field.Type, field.Precision = coltype.Decimal, coltype.WidePrecision
	case "Decimal":
		field.Type, field.Precision = coltype.Decimal, coltype.WidePrecision
		if field.Scale, _ = strconv.Atoi(parts[4]); digits <= coltype.NarrowPrecision {
			field.Precision = coltype.NarrowPrecision
		}
		return field, field.Scale <= field.Precision
	case "Float32", "Float64":
		field.Type, field.Required = coltype.Float, false
	case "Bool":
		field.Type = coltype.Bool
	case "Date", "Date32":
		field.Type = coltype.Date
	case "DateTime", "DateTime64":
		field.Type = coltype.DateTime
		return field, digits <= 6
	case "String", "FixedString", "Enum8", "Enum16", "UID", "IPv4", "IPv6":
		field.Type = coltype.String
	}
	return field, field.Type != ""
}

// storageType is a column's in ClickHouse.
func storageType(field *project.Field, zone *time.Location) string {
	if field.Required {
		return warehouse.BaseType(field, zone)
	}
	return warehouse.NullableType(field, zone)
}

// stored is SQL for a column of the query in the type that DW has for it. A value that does not fit fails the query.
func stored(field *project.Field, zone *time.Location) string {
	value, cast := warehouse.Name(field.Name), "CAST"
	switch field.Type {
	case coltype.Int:
		cast = "accurateCast"
	case coltype.Float: // a division by zero gives null, as in a KPI
		value = fmt.Sprintf("if(isFinite(%s), %[1]s, NULL)", value)
	case coltype.Decimal: // ClickHouse casts its widest integers only by way of text
		if field.Scale == 0 && field.Precision == coltype.WidePrecision {
			value = "toString(" + value + ")"
		}
	case coltype.String:
		value = "toString(" + value + ")"
	}
	return fmt.Sprintf("%s(%s, %s) AS %s", cast, value, warehouse.Text(storageType(field, zone)), warehouse.Name(field.Name))
}
