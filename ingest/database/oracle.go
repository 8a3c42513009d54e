package database

import (
	"context"
	"database/sql"
	"fmt"
	"net"
	"strings"

	goora "github.com/sijms/go-ora/v2"

	"github.com/decant-etl/decant/internal/base/coltype"
)

func init() { dialects["oracle"] = oracle }

// oracleSeconds has an S, without which a year BC is spelt as that year AD. It puts a minus before the one, and a space before the other.
const (
	oracleSeconds = "SYYYY-MM-DD HH24:MI:SS"
	oracleClock   = oracleSeconds + ".FF9"
)

// oracleInstant has no places until the catalogue gives them, so that learning them never counts as a narrower type.
var oracleInstant = typeClass{kind: coltype.DateTime, zoned: true}

// socketKeeper notes the socket, which the driver leaves open when it fails to log in.
type socketKeeper struct {
	db     *DB
	dialer *net.Dialer
}

func (k socketKeeper) DialContext(ctx context.Context, network, address string) (_ net.Conn, err error) {
	k.db.socket, err = k.dialer.DialContext(ctx, network, address)
	return k.db.socket, err
}

var oracle = &dialect{
	connect: func(db *DB) (*sql.DB, error) {
		config, err := goora.ParseConfig(db.address.String())
		if err != nil {
			return nil, err
		}
		connector := goora.NewConnector(db.address.String())
		if own, is := connector.(*goora.OracleConnector); is {
			own.Dialer(socketKeeper{db, &net.Dialer{Timeout: config.ConnectTimeout}})
		}
		return sql.OpenDB(connector), nil
	},
	dial: dialOracle,
	begin: func(ctx context.Context, db *DB) (err error) {
		if db.tx, err = db.conn.BeginTx(ctx, nil); err != nil {
			return err
		}
		return db.exec(ctx, "SET TRANSACTION READ ONLY")
	},
	versionSQL: "SELECT product || version FROM product_component_version WHERE product LIKE 'Oracle%'",
	tablesSQL: `SELECT owner, object_name, CASE owner WHEN SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN 1 ELSE 0 END, CASE object_type WHEN 'VIEW' THEN 1 ELSE 0 END
		FROM all_objects WHERE object_type IN ('TABLE', 'VIEW') AND oracle_maintained = 'N'`,
	keySQL: func(t Table) string {
		return fmt.Sprintf(`SELECT c.column_name FROM all_constraints k JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
			WHERE k.constraint_type = 'P' AND k.owner = %s AND k.table_name = %s ORDER BY c.position`, singleQuoted(t.schema), singleQuoted(t.Name))
	},
	placesSQL: func(t Table) string {
		return fmt.Sprintf("SELECT column_name, data_scale FROM all_tab_columns WHERE owner = %s AND table_name = %s AND data_type LIKE 'TIMESTAMP%%'",
			singleQuoted(t.schema), singleQuoted(t.Name))
	},
	foreignKeysSQL: `SELECT k.owner, k.table_name, k.constraint_name, c.column_name, r.owner, r.table_name, r.column_name
		FROM all_constraints k JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
			JOIN all_cons_columns r ON r.owner = k.r_owner AND r.constraint_name = k.r_constraint_name AND r.position = c.position
		WHERE k.constraint_type = 'R' ORDER BY 1, 2, 3, c.position`,
	nthSQL: "OFFSET %d ROWS FETCH NEXT 1 ROWS ONLY",
	quote:  doubleQuoted,
	literal: func(db *DB, c Column, value string) string {
		unsigned, beforeChrist := strings.CutPrefix(value, "-")
		t, isTime := parseTime(unsigned, db.zone)
		switch {
		case c.bare(value):
			return value
		case c.binary:
			return "HEXTORAW(" + singleQuoted(value) + ")"
		case isTime && c.zoned && beforeChrist:
			return "TIMESTAMP " + singleQuoted("-"+t.Format(wallClock+" -07:00"))
		case isTime && c.zoned:
			return "TIMESTAMP " + singleQuoted(t.Format(wallClock+" -07:00"))
		case isTime && c.base == "date": // against a TIMESTAMP, the column's index would be of no use
			return "CAST(TIMESTAMP " + singleQuoted(value) + " AS DATE)"
		case isTime && c.kind.Temporal():
			return "TIMESTAMP " + singleQuoted(value)
		}
		return singleQuoted(value)
	},
	// The server spells numbers and times, so that neither the driver's floats nor its zone come into it.
	selecting: func(c Column, name string) string {
		switch {
		case c.kind == coltype.Decimal:
			return fmt.Sprintf("TO_CHAR(%s, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')", name)
		case c.base == "date":
			return fmt.Sprintf("LTRIM(TO_CHAR(%s, '%s'))", name, oracleSeconds)
		case c.zoned:
			return fmt.Sprintf(`LTRIM(TO_CHAR(SYS_EXTRACT_UTC(%s), '%s"Z"'))`, name, oracleClock)
		case c.kind.Temporal():
			return fmt.Sprintf("LTRIM(TO_CHAR(%s, '%s'))", name, oracleClock)
		}
		return name
	},
	// These are the driver's names. An Oracle DATE has a time of day.
	types: map[string]typeClass{
		"date": {kind: coltype.DateTime}, "timestampdty": {kind: coltype.DateTime},
		"timestamptz": oracleInstant, "timestamptz_dty": oracleInstant, "timestampltz_dty": oracleInstant, "timestampeltz": oracleInstant,
		"ibfloat": singleType, "ibdouble": doubleType, "bfloat": singleType, "bdouble": doubleType,
		"raw": binaryType, "longraw": binaryType, "ocibloblocator": binaryType,
	},
}
