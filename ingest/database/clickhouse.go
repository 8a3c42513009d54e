package database

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func init() { dialects["clickhouse"] = clickHouse }

// clickHouse has no transactions: each statement is a snapshot of its own.
var clickHouse = &dialect{
	connect: func(db *DB) (*sql.DB, error) {
		options, err := clickhouse.ParseDSN(db.address.String())
		if err != nil {
			return nil, message.Error("database.clickhouse_url_invalid") // err may quote the password
		}
		options.ReadTimeout = time.Hour
		return clickhouse.OpenDB(options), nil
	},
	versionSQL: "SELECT concat('ClickHouse ', version())",
	tablesSQL: `SELECT database, name, database = currentDatabase(), engine LIKE '%View' FROM system.tables
		WHERE lower(database) NOT IN ('system', 'information_schema')`,
	nthSQL: "LIMIT 1 OFFSET %d",
	quote:  warehouse.Name,
	literal: func(db *DB, c Column, value string) string {
		if t, ok := parseTime(value, db.zone); ok && c.zoned {
			return fmt.Sprintf("toDateTime64(%s, %d, 'UTC')", warehouse.Text(t.UTC().Format(wallClock)), max(c.scale, 6))
		}
		return warehouse.Text(value) // it takes the type of what it is compared with
	},
	selecting: func(c Column, name string) string {
		if c.zoned {
			return "concat(toString(" + name + ", 'UTC'), 'Z')"
		}
		return "toString(" + name + ")"
	},
	types: map[string]typeClass{
		"int8": integer(3), "int16": integer(5), "int32": integer(10), "int64": integer(19), "int128": integer(39), "int256": integer(77),
		"uint8": integer(3), "uint16": integer(5), "uint32": integer(10), "uint64": integer(20), "uint128": integer(39), "uint256": integer(78),
		"float32": singleType, "float64": doubleType, "date32": dateType,
		"datetime": {kind: coltype.DateTime, zoned: true}, "datetime64": instantType,
	},
}
