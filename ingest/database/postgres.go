package database

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/decant-etl/decant/internal/project"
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
				attnotnull::int, coalesce(array_position(conkey, attnum), 0), ''
			FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'p'
			WHERE attrelid = ` + regclass(t) + ` AND attnum > 0 AND NOT attisdropped ORDER BY attnum`
	},
	partitionsSQL: func(t Table) string {
		return familySQL(t) + " SELECT md5(string_agg(member::text, ' ' ORDER BY member)) FROM family HAVING count(*) > 1"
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
	types: map[string]nature{
		"int2": integer(5), "int4": integer(10), "int8": integer(19), "float4": singleType, "float8": doubleType,
		"money": {kind: project.Decimal, size: 21, scale: 4}, "bytea": binaryType,
		"timestamp without time zone": clockType, "timestamp with time zone": instantType, "timestamptz": instantType,
	},
	triggers: postgresTriggers,
	log:      func(s *Source) follower { return &slot{Source: s} },
}

// postgresConfig pins every setting on which the text of a value depends.
func postgresConfig(db *DB) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(db.address.String())
	if err != nil {
		return nil, errors.New("the url is not valid; write postgres://USER:${PASSWORD}@HOST:PORT/DATABASE") // err may quote the password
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

// copyOut reads by COPY, whose text needs no conversion.
func copyOut(ctx context.Context, db *DB, query string, visit visitor) error {
	return db.conn.Raw(func(conn any) error {
		_, err := conn.(*stdlib.Conn).Conn().PgConn().CopyTo(ctx, &copyRows{visit: visit}, "COPY ("+query+"\n) TO STDOUT")
		return err
	})
}

// copyRows splits COPY's text format. The protocol sends each row as one message, and so as one write.
type copyRows struct {
	visit visitor
	cells [][]byte
}

func (c *copyRows) Write(row []byte) (int, error) {
	c.cells = c.cells[:0]
	escaped := bytes.IndexByte(row, '\\') >= 0
	for cell := range bytes.SplitSeq(bytes.TrimSuffix(row, []byte{'\n'}), []byte{'\t'}) {
		if escaped {
			cell = unescapeCopy(cell)
		}
		c.cells = append(c.cells, cell)
	}
	return len(row), c.visit(c.cells)
}

// unescapeCopy works in place.
func unescapeCopy(cell []byte) []byte {
	if string(cell) == `\N` {
		return nil
	}
	plain := cell[:0]
	for i := 0; i < len(cell); i++ {
		b := cell[i]
		if b == '\\' && i+1 < len(cell) {
			i++
			if b = cell[i]; strings.IndexByte("bfnrtv", b) >= 0 {
				b = "\b\f\n\r\t\v"[strings.IndexByte("bfnrtv", b)]
			}
		}
		plain = append(plain, b)
	}
	return plain
}

var postgresTriggers = &triggerDialect{
	create: func(t *triggers) []string {
		slots := t.eachKey(", ", func(c Column, slot string) string {
			// A key that is widened later must still fit, or the trigger would fail the business's own writes.
			switch {
			case c.kind == project.Int:
				return slot + " bigint"
			case c.base == "character varying":
				return slot + " text"
			}
			return slot + " " + c.Type
		})
		body := fmt.Sprintf(`
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    INSERT INTO %[1]s (note) VALUES ('it was truncated');
    RETURN NULL;
  END IF;
  IF TG_OP = 'DELETE' OR TG_OP = 'UPDATE' AND (%[3]s) THEN
    INSERT INTO %[1]s (%[2]s) VALUES (%[4]s);
  END IF;
  IF TG_OP != 'DELETE' THEN
    INSERT INTO %[1]s (%[2]s) VALUES (%[5]s);
  END IF;
  RETURN NULL;
END
`, t.entries(), t.slots(), t.keyChanged("%s::text IS DISTINCT FROM %s::text"), t.keyOf("OLD"), t.keyOf("NEW"))
		quoted := "$decant$" + body + "$decant$"
		if strings.Contains(body, "$decant$") {
			quoted = postgresText(body)
		}
		return []string{
			fmt.Sprintf("CREATE TABLE %s (entry bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY, note text, %s)", t.entries(), slots),
			fmt.Sprintf("CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %s", t.entries(), quoted),
			fmt.Sprintf("CREATE TRIGGER %s_rows AFTER INSERT OR UPDATE OR DELETE ON %s FOR EACH ROW EXECUTE FUNCTION %s()", t.owned, t.target(), t.entries()),
			fmt.Sprintf("CREATE TRIGGER %s_truncate AFTER TRUNCATE ON %s EXECUTE FUNCTION %s()", t.owned, t.target(), t.entries()),
			fmt.Sprintf("ALTER TABLE %s ENABLE ALWAYS TRIGGER %s_rows, ENABLE ALWAYS TRIGGER %[2]s_truncate", t.target(), t.owned),
		}
	},
	drop: func(t *triggers) []string {
		return []string{fmt.Sprintf("DROP FUNCTION IF EXISTS %s() CASCADE", t.entries()), "DROP TABLE IF EXISTS " + t.entries()}
	},
	countSQL: func(t *triggers) string {
		return fmt.Sprintf("SELECT count(*) FROM pg_trigger WHERE tgrelid = %s AND tgname IN ('%s_rows', '%[2]s_truncate') AND tgenabled IN ('A', 'O')",
			regclass(t.table), t.owned)
	},
	count:     2,
	stampSQL:  "clock_timestamp()::text",
	deleteSQL: "DELETE FROM %s WHERE entry IN (%s)",
}
