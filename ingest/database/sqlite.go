package database

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"strings"

	_ "modernc.org/sqlite" // the driver

	"github.com/decant-etl/decant/internal/base/coltype"
)

func init() { dialects["sqlite"] = sqlite }

var sqlite = &dialect{
	connect: func(db *DB) (*sql.DB, error) {
		if err := db.checkFile(); err != nil {
			return nil, err
		}
		file := url.URL{Scheme: "file", Path: db.address.Path, RawQuery: "_pragma=busy_timeout(30000)&mode=ro"}
		if db.writes {
			file.RawQuery = strings.Replace(file.RawQuery, "mode=ro", "mode=rw", 1)
		}
		return sql.Open("sqlite", file.String())
	},
	// The first read fixes the snapshot.
	begin: func(ctx context.Context, db *DB) error {
		return db.exec(ctx, "BEGIN", "SELECT count(*) FROM sqlite_master")
	},
	versionSQL: "SELECT 'SQLite ' || sqlite_version() FROM (SELECT count(*) FROM sqlite_master)",
	tablesSQL:  `SELECT '', name, 1, type = 'view' FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'`,
	columnsSQL: func(t Table) string {
		return `SELECT name, type, "notnull", pk, '', cid + 1 FROM pragma_table_xinfo(` + singleQuoted(t.Name) + `) WHERE hidden != 1 ORDER BY cid`
	},
	foreignKeysSQL: `SELECT '', m.name, k.id, k."from", '', k."table", coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1))
		FROM sqlite_master m, pragma_foreign_key_list(m.name) k WHERE m.type = 'table' ORDER BY 2, 3, k.seq`,
	nthSQL: "LIMIT 1 OFFSET %d",
	quote:  doubleQuoted,
	literal: func(_ *DB, c Column, value string) string {
		switch {
		case c.bare(value) || c.base == "" && plainNumber.MatchString(value):
			return value
		case c.binary && strings.Trim(value, "0123456789abcdef") == "" && len(value)%2 == 0:
			return "X" + singleQuoted(value)
		}
		return singleQuoted(value)
	},
	// A value comes as it is stored. Without the plus, the driver would parse a date in a zone of its own choosing.
	selecting: func(_ Column, name string) string { return "+" + name },
	types:     map[string]typeClass{"real": doubleType, "int": integer(19), "integer": integer(19), "int8": integer(19), "big int": integer(19)},
	orderly:   sqliteCursor,
	triggers:  sqliteTriggers,
}

// sqliteCursor allows for a column that holds anything, whatever its type says. What is neither
// a number nor an ISO time has no place in the order, and is looked at in every run, like null.
func sqliteCursor(ctx context.Context, s *Source, c *cursor) error {
	column := c.ref()
	first, err := s.db.value(ctx, fmt.Sprintf("SELECT typeof(%s) || ' ' || %[1]s FROM %s WHERE %[1]s != '' LIMIT 1", column, s.from))
	storage, value, _ := strings.Cut(first, " ")
	switch {
	case first == "" && c.OverlapCount > 0 || c.kind.Numeric() && c.OverlapTime == 0 || storage == "integer" || storage == "real":
		// Any text sorts after every number, so it is always read.
		c.typeClass, c.sane = decimalType, fmt.Sprintf("typeof(%s) IN ('integer', 'real')", column)
	case plainNumber.MatchString(value):
		c.typeClass, c.ordered = decimalType, func(sql string) string { return "CAST(" + sql + " AS NUMERIC)" }
		c.unset = "coalesce(" + c.ref() + ", 0) = 0"
	default:
		// Times in several spellings do not sort as text. Rounding them only widens the window.
		c.typeClass = typeClass{kind: coltype.DateTime}
		c.ordered = func(sql string) string {
			return fmt.Sprintf("CASE WHEN %s GLOB '[0-9][0-9][0-9][0-9]-*' THEN strftime('%%Y-%%m-%%d %%H:%%M:%%f', %[1]s) END", sql)
		}
		c.unset = c.ref() + " IS NULL"
	}
	return err
}
