package database

import (
	"context"
	"database/sql"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

func init() { dialects["postgres"], dialects["postgresql"] = postgres, postgres }

var postgres = &dialect{
	connect: func(db *DB) (*sql.DB, error) {
		config, err := postgresConfig(db)
		if err != nil {
			return nil, err
		}
		return stdlib.OpenDB(*config), nil
	},
	begin: func(ctx context.Context, db *DB) error {
		return db.exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")
	},
	stream:     copyOut,
	versionSQL: "SELECT 'PostgreSQL ' || current_setting('server_version')",
	tablesSQL: `SELECT nspname, relname, pg_table_is_visible(c.oid)::int, (relkind IN ('v', 'm'))::int
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
			AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')`,
	columnsSQL: func(t Table) string {
		return `SELECT attname, CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) ELSE format_type(atttypid, atttypmod) END,
				attnotnull::int, coalesce(array_position(conkey, attnum), 0), '', attnum
			FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
			WHERE attrelid = ` + regclass(t) + ` AND attnum > 0 AND NOT attisdropped ORDER BY attnum`
	},
	partitionsSQL: func(t Table) string {
		return familySQL(t) + " SELECT md5(string_agg(concat(member, '/', pg_relation_filenode(member)), ' ' ORDER BY member)) FROM family HAVING count(*) > 1"
	},
	foreignKeysSQL: `SELECT n.nspname, t.relname, conname, a.attname, rn.nspname, r.relname, ra.attname
		FROM pg_constraint JOIN pg_class t ON t.oid = conrelid JOIN pg_namespace n ON n.oid = t.relnamespace
			JOIN pg_class r ON r.oid = confrelid JOIN pg_namespace rn ON rn.oid = r.relnamespace
			CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS k(own, other, place)
			JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = own JOIN pg_attribute ra ON ra.attrelid = confrelid AND ra.attnum = other
		WHERE contype = 'f' AND conparentid = 0 ORDER BY 1, 2, 3, place`,
	nthSQL: "LIMIT 1 OFFSET %d",
	pinSQL: "LOCK TABLE %s IN ACCESS SHARE MODE",
	quote:  doubleQuoted,
	// A quoted literal takes the type of what it is compared with.
	literal: func(_ *DB, c Column, value string) string {
		if c.binary {
			return postgresText(`\x` + value)
		}
		return postgresText(value)
	},
	selecting: func(c Column, name string) string {
		switch {
		case c.binary:
			return "encode(" + name + ", 'hex')"
		case c.base == "money":
			return name + "::numeric"
		}
		return name
	},
	types: map[string]typeClass{
		"int2": integer(5), "int4": integer(10), "int8": integer(19), "float4": singleType, "float8": doubleType,
		"money": {kind: coltype.Decimal, size: 21, scale: 4}, "bytea": binaryType,
		"timestamp without time zone": clockType, "timestamp with time zone": instantType, "timestamptz": instantType,
	},
	triggers: postgresTriggers,
	log:      func(s *Source) follower { return &slot{Source: s} },
}

// postgresConfig pins every setting on which the text of a value depends.
func postgresConfig(db *DB) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(db.address.String())
	if err != nil {
		return nil, message.Error("database.postgres_url_invalid") // err may quote the password
	}
	config.DefaultQueryExecMode, config.ConnectTimeout = pgx.QueryExecModeDescribeExec, connectTimeout
	for name, value := range map[string]string{
		"application_name": "decant", "client_encoding": "UTF8", "DateStyle": "ISO", "TimeZone": db.zone.String(),
		"IntervalStyle": "postgres", "extra_float_digits": "3", "bytea_output": "hex",
	} {
		config.RuntimeParams[name] = value
	}
	return config, nil
}

// postgresText means the same whatever standard_conforming_strings is.
func postgresText(text string) string {
	if strings.Contains(text, `\`) {
		return "E" + singleQuoted(strings.ReplaceAll(text, `\`, `\\`))
	}
	return singleQuoted(text)
}

func regclass(t Table) string {
	return postgresText(doubleQuoted(t.schema)+"."+doubleQuoted(t.Name)) + "::regclass"
}

// familySQL lists as family the table and all that inherit from it.
func familySQL(t Table) string {
	return "WITH RECURSIVE family AS (SELECT " + regclass(t) + "::oid AS member UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = member)"
}
