package database

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/decant-etl/decant/internal/base/coltype"
)

func init() { dialects["sqlserver"] = sqlServer }

var sqlServer = &dialect{
	connect: connectSQLServer,
	// Where the database allows no snapshot, each statement reads what is committed.
	begin: func(ctx context.Context, db *DB) error {
		allowed, err := db.value(ctx, "SELECT snapshot_isolation_state FROM sys.databases WHERE database_id = DB_ID()")
		if allowed == "1" {
			db.tx, err = db.conn.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelSnapshot})
		}
		return err
	},
	versionSQL: `SELECT 'SQL Server ' + CAST(SERVERPROPERTY('ProductVersion') AS nvarchar(128))
		+ CASE snapshot_isolation_state WHEN 1 THEN '' ELSE ', without snapshots: ALLOW_SNAPSHOT_ISOLATION is off' END
		FROM sys.databases WHERE database_id = DB_ID()`,
	tablesSQL: `SELECT TABLE_SCHEMA, TABLE_NAME, CASE TABLE_SCHEMA WHEN SCHEMA_NAME() THEN 1 ELSE 0 END, CASE TABLE_TYPE WHEN 'VIEW' THEN 1 ELSE 0 END
		FROM INFORMATION_SCHEMA.TABLES`,
	keySQL: func(t Table) string {
		return `SELECT COL_NAME(c.object_id, c.column_id) FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
			WHERE i.is_primary_key = 1 AND c.key_ordinal > 0 AND i.object_id = OBJECT_ID(N` + singleQuoted(bracketed(t.schema)+"."+bracketed(t.Name)) + `)
			ORDER BY c.key_ordinal`
	},
	foreignKeysSQL: `SELECT OBJECT_SCHEMA_NAME(parent_object_id), OBJECT_NAME(parent_object_id), OBJECT_NAME(constraint_object_id), COL_NAME(parent_object_id, parent_column_id),
			OBJECT_SCHEMA_NAME(referenced_object_id), OBJECT_NAME(referenced_object_id), COL_NAME(referenced_object_id, referenced_column_id)
		FROM sys.foreign_key_columns ORDER BY 1, 2, 3, constraint_column_id`,
	nthSQL: "OFFSET %d ROWS FETCH NEXT 1 ROWS ONLY",
	nest:   nestTransactSQL,
	quote:  bracketed,
	literal: func(_ *DB, c Column, value string) string {
		switch {
		case c.bare(value):
			return value
		case c.binary:
			return "0x" + value
		case c.zoned:
			return fmt.Sprintf("CAST(%s AS datetimeoffset)", singleQuoted(value))
		case c.base == "datetime" || c.base == "smalldatetime":
			// A datetime ticks in 1/300 s, so it equals its own text only as a datetime. Read as datetime2, the text does not depend on the language.
			return fmt.Sprintf("CAST(CAST(%s AS datetime2) AS datetime)", singleQuoted(value))
		case c.kind.Temporal():
			return fmt.Sprintf("CAST(%s AS datetime2)", singleQuoted(value))
		}
		return "N" + singleQuoted(value)
	},
	selecting: func(c Column, name string) string {
		if c.base == "uniqueidentifier" || c.base == "time" {
			return "CAST(" + name + " AS varchar(36))"
		}
		return name
	},
	types: map[string]typeClass{
		"bit": boolType, "money": {kind: coltype.Decimal, size: 19, scale: 4}, "smallmoney": {kind: coltype.Decimal, size: 10, scale: 4},
		"smalldatetime": {kind: coltype.DateTime}, "datetime": {kind: coltype.DateTime, scale: 3}, "datetime2": {kind: coltype.DateTime, scale: 7},
		"datetimeoffset": {kind: coltype.DateTime, scale: 7, zoned: true}, "image": binaryType,
	},
	orderly: belowActiveRowversion,
}

// belowActiveRowversion keeps the cursor behind the open transactions, whose rows will commit under the versions that they drew.
// It asks before the snapshot is taken, since the function does not go by that. The driver describes a rowversion as 8 bytes.
func belowActiveRowversion(ctx context.Context, s *Source, c *cursor) error {
	if !c.binary || c.size != 8 {
		return nil
	}
	active, err := s.db.value(ctx, "SELECT MIN_ACTIVE_ROWVERSION()", c.Column)
	c.sane = c.compare("<", active)
	return err
}
