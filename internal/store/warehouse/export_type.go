package warehouse

import (
	"regexp"
	"strconv"

	"github.com/decant-etl/decant/internal/base/export"
)

var typeName = regexp.MustCompile(`^(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )*(\w+)(?:\((\d+)(?:, ?(\d+))?)?`)

// ExportType is the type in a file of what Select gives for a ClickHouse type. A list or a map is text, in JSON.
func ExportType(clickhouse string) export.Type {
	parts := typeName.FindStringSubmatch(clickhouse)
	if parts == nil {
		return export.Type{}
	}
	first, _ := strconv.Atoi(parts[2])
	second, _ := strconv.Atoi(parts[3])
	switch parts[1] {
	case "Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32":
		return export.Type{Family: export.Integers}
	case "UInt64":
		return export.Type{Family: export.Unsigned}
	case "Int128", "UInt128", "Int256", "UInt256":
		return export.Type{Family: export.Decimals, Digits: 76}
	case "Decimal":
		return export.Type{Family: export.Decimals, Digits: first, Scale: second}
	case "Float32", "Float64":
		return export.Type{Family: export.Floats}
	case "Bool":
		return export.Type{Family: export.Bools}
	case "Date", "Date32":
		return export.Type{Family: export.Dates}
	case "DateTime", "DateTime64":
		return export.Type{Family: export.Instants, Scale: first}
	}
	return export.Type{}
}
