package database

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

func init() { dialects["mysql"], dialects["mariadb"] = mySQL, mySQL }

var mySQL = &dialect{
	connect: func(db *DB) (*sql.DB, error) {
		config, err := mysqlConfig(db)
		if err != nil {
			return nil, err
		}
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, err
		}
		return sql.OpenDB(connector), nil
	},
	prepare: func(ctx context.Context, db *DB) error {
		// A server may know no zone by name. Under a fixed offset, no TIMESTAMP is ambiguous or changes its text with the season.
		_, january := time.Date(2025, time.January, 1, 0, 0, 0, 0, db.zone).Zone()
		_, july := time.Date(2025, time.July, 1, 0, 0, 0, 0, db.zone).Zone()
		db.offset = time.FixedZone("", min(january, july))
		return db.exec(ctx, fmt.Sprintf("SET time_zone = '%s', net_write_timeout = 3600, sql_quote_show_create = 1", time.Time{}.In(db.offset).Format("-07:00")))
	},
	begin: func(ctx context.Context, db *DB) error {
		return db.exec(ctx, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY")
	},
	versionSQL: "SELECT IF(version() LIKE '%MariaDB%', version(), concat('MySQL ', version()))",
	tablesSQL: `SELECT table_schema, table_name, table_schema <=> database(), table_type LIKE '%VIEW' FROM information_schema.tables
		WHERE table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')`,
	columnsSQL: func(t Table) string {
		return fmt.Sprintf(`SELECT column_name, column_type, is_nullable = 'NO', coalesce((
				SELECT seq_in_index FROM information_schema.statistics
				WHERE table_schema = %s AND table_name = %s AND index_name = 'PRIMARY' AND column_name = c.column_name), 0), collation_name, ordinal_position
			FROM information_schema.columns c WHERE table_schema = %[1]s AND table_name = %[2]s ORDER BY ordinal_position`,
			mysqlText(t.schema), mysqlText(t.Name))
	},
	foreignKeysSQL: `SELECT table_schema, table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage WHERE table_schema = database() AND referenced_table_name IS NOT NULL ORDER BY 1, 2, 3, ordinal_position`,
	nthSQL: "LIMIT 1 OFFSET %d",
	quote:  func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" },
	literal: func(db *DB, c Column, value string) string {
		t, isTime := parseTime(value, db.offset)
		switch {
		case c.bare(value): // in quotes it would be compared as a float
			return value
		case c.binary:
			return "X" + singleQuoted(value)
		case c.zoned && isTime:
			return mysqlText(t.In(db.offset).Format(wallClock))
		}
		return mysqlText(value)
	},
	selecting: func(c Column, name string) string {
		switch {
		case c.single: // as a FLOAT it would come with six digits
			return name + " + 0e0"
		case c.base == "bit":
			return name + " + 0"
		}
		return name
	},
	types: map[string]typeClass{
		"float": singleType, "bit": integer(20), "year": integer(4), "timestamp": {kind: coltype.DateTime, zoned: true}, "datetime": {kind: coltype.DateTime},
		"tinytext": {kind: coltype.String, size: 255}, "text": {kind: coltype.String, size: 1<<16 - 1}, "mediumtext": {kind: coltype.String, size: 1<<24 - 1},
		"tinyblob": binaryType, "mediumblob": binaryType, "longblob": binaryType, "geometry": binaryType, "point": binaryType,
	},
	orderly: func(_ context.Context, _ *Source, c *cursor) error {
		if c.kind.Temporal() {
			c.unset = fmt.Sprintf("%s IS NULL OR %[1]s < '1000-01-01'", c.ref()) // a zero date is as good as none
		}
		return nil
	},
	triggers: mysqlTriggers,
	log:      func(s *Source) follower { return &binlog{Source: s} },
}

// mysqlConfig takes the driver's own parameters, such as tls, from the URL's query, and socket beside them.
func mysqlConfig(db *DB) (*mysql.Config, error) {
	query := db.address.Query()
	network, address := "tcp", net.JoinHostPort(db.address.Hostname(), cmp.Or(db.address.Port(), "3306"))
	if query.Has("socket") {
		network, address = "unix", query.Get("socket")
	}
	for _, ours := range []string{"socket", "parseTime", "charset", "collation"} {
		query.Del(ours)
	}
	config, err := mysql.ParseDSN(fmt.Sprintf("%s(%s)/?%s", network, address, query.Encode()))
	if err != nil {
		return nil, message.Error("database.mysql_url_invalid")
	}
	config.User, config.DBName, config.Logger = db.address.User.Username(), strings.TrimPrefix(db.address.Path, "/"), &mysql.NopLogger{}
	config.Passwd, _ = db.address.User.Password()
	return config, nil
}

// mysqlText means the same with and without NO_BACKSLASH_ESCAPES.
func mysqlText(text string) string {
	if strings.ContainsAny(text, "\\\x00") {
		return fmt.Sprintf("_utf8mb4 X'%x'", text)
	}
	return singleQuoted(text)
}
