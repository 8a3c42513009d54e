package database

import (
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// The types are spelt as each driver or catalogue reports them.
func TestTypesMapToColumnsThatHoldTheirValues(t *testing.T) {
	for _, c := range []struct{ scheme, given, want string }{
		{"sqlserver", "BIGINT", "int"},
		{"sqlserver", "BIT", "bool"},
		{"sqlserver", "MONEY", "decimal, scale: 4, precision: 38"},
		{"sqlserver", "DECIMAL(16,2)", "decimal, scale: 2"},
		{"sqlserver", "DATETIME", "datetime"},
		{"sqlserver", "DATETIME2(7)", "datetime, round: true"},
		{"sqlserver", "DATETIMEOFFSET(3)", "datetime"},
		{"sqlserver", "UNIQUEIDENTIFIER", "string"},
		{"oracle", "NUMBER(9,0)", "decimal, scale: 0"},
		{"oracle", "NUMBER(17,-2)", "decimal, scale: 0, precision: 38"},
		{"oracle", "NUMBER", "decimal, scale: 10, precision: 38"},
		{"oracle", "DATE", "datetime"},
		{"oracle", "TimeStampTZ_DTY", "datetime"},
		{"oracle", "IBDouble", "float"},
		{"oracle", "NCHAR(20)", "string"},
		{"mysql", "bigint(20) unsigned zerofill", "decimal, scale: 0, precision: 38"},
		{"mysql", "enum('int','date')", "string"},
		{"postgres", "timestamp(3) with time zone", "datetime"},
		{"postgres", "numeric(5,2)[]", "string"},
		{"clickhouse", "LowCardinality(Nullable(Decimal(20, 4)))", "decimal, scale: 4, precision: 38"},
		{"access", "Currency", "decimal, scale: 4, precision: 38"},
	} {
		got := dialects[c.scheme].column("c", c.given).Declared(func(string) bool { return false }).Declaration()
		if want := "{name: c, type: " + c.want + "}"; got != want {
			t.Errorf("%s %s is declared as %s, want %s", c.scheme, c.given, got, want)
		}
	}
}

func TestCursorsAreComparedInTheColumnsOwnType(t *testing.T) {
	for _, c := range []struct{ scheme, name, given, value, want string }{
		{"sqlserver", "a]b", "DATETIME", "2024-03-05 10:00:00.003",
			`SELECT s.[a]]b] FROM t s WHERE (s.[a]]b] >= CAST(CAST('2024-03-05 10:00:00.003' AS datetime2) AS datetime))`},
		{"sqlserver", "at", "DATETIME2(7)", "2024-03-05 10:00:00.1234565",
			`SELECT s.[at] FROM t s WHERE (s.[at] >= CAST('2024-03-05 10:00:00.1234565' AS datetime2))`},
		{"sqlserver", "at", "DATETIMEOFFSET(7)", "2024-03-05 10:00:00+08:00",
			`SELECT s.[at] FROM t s WHERE (s.[at] >= CAST('2024-03-05 10:00:00+08:00' AS datetimeoffset))`},
		{"sqlserver", "version", "BINARY(8)", "00000000000007d1", `SELECT s.[version] FROM t s WHERE (s.[version] >= 0x00000000000007d1)`},
		{"sqlserver", "code", "NVARCHAR(9)", "O'Neil", `SELECT s.[code] FROM t s WHERE (s.[code] >= N'O''Neil')`},
		{"oracle", "N", "NUMBER", "-.5",
			`SELECT TO_CHAR(s."N", 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''') FROM t s WHERE (s."N" >= -.5)`},
		{"oracle", "AT", "DATE", "2024-03-05 10:00:00",
			`SELECT LTRIM(TO_CHAR(s."AT", 'SYYYY-MM-DD HH24:MI:SS')) FROM t s WHERE (s."AT" >= CAST(TIMESTAMP '2024-03-05 10:00:00' AS DATE))`},
		{"oracle", "AT", "TimeStampTZ_DTY", "2024-03-05 10:00:00.123456789Z",
			`SELECT LTRIM(TO_CHAR(SYS_EXTRACT_UTC(s."AT"), 'SYYYY-MM-DD HH24:MI:SS.FF9"Z"')) FROM t s WHERE (s."AT" >= TIMESTAMP '2024-03-05 10:00:00.123456789 +00:00')`},
		{"oracle", "AT", "TimeStampDTY", "-2024-03-05 10:00:00.000000000",
			`SELECT LTRIM(TO_CHAR(s."AT", 'SYYYY-MM-DD HH24:MI:SS.FF9')) FROM t s WHERE (s."AT" >= TIMESTAMP '-2024-03-05 10:00:00.000000000')`},
		{"oracle", "AT", "TimeStampLTZ_DTY", "-2024-03-05 10:00:00.000000000Z",
			`SELECT LTRIM(TO_CHAR(SYS_EXTRACT_UTC(s."AT"), 'SYYYY-MM-DD HH24:MI:SS.FF9"Z"')) FROM t s WHERE (s."AT" >= TIMESTAMP '-2024-03-05 10:00:00 +00:00')`},
		{"oracle", `a"b`, "NCHAR(9)", "1 OR 1=1'", `SELECT s."a""b" FROM t s WHERE (s."a""b" >= '1 OR 1=1''')`},
	} {
		db := &DB{dialect: dialects[c.scheme], zone: time.UTC}
		s := &Source{db: db, from: "t s", selected: []Column{db.column(c.name, c.given)}}
		by := &cursor{Column: s.selected[0], source: s, ordered: func(sql string) string { return sql }}
		if got := s.query(by.from(c.value), ""); got != c.want {
			t.Errorf("%s %s:\n got: %s\nwant: %s", c.scheme, c.given, got, c.want)
		}
	}
}

func TestWhatADriverGivesBecomesExactText(t *testing.T) {
	tick := time.Date(2024, 3, 5, 10, 0, 0, 3_000_000, time.UTC)
	var text []byte
	scanner := func(given string) *cell { return &cell{typeClass: sqlServer.column("", given).typeClass, into: &text} }
	check := func(err error, want string) {
		t.Helper()
		if err != nil || string(text) != want {
			t.Errorf("got %q and %v, want %q", text, err, want)
		}
	}
	check(scanner("DATETIME").Scan(tick), "2024-03-05 10:00:00.003")
	check(scanner("DATE").Scan(tick), "2024-03-05")
	check(scanner("DATETIMEOFFSET").Scan(tick.In(time.FixedZone("", 8*3600))), "2024-03-05 18:00:00.003+08:00")
	check(scanner("MONEY").Scan([]byte("922337203685477.5807")), "922337203685477.5807")
	check(scanner("REAL").Scan(float64(float32(0.1))), "0.1")
	check(scanner("VARBINARY").Scan([]byte{0, 255}), "00ff")
	check(scanner("BIT").Scan(true), "true")
}

func TestANarrowerTypeIsKnown(t *testing.T) {
	for _, c := range []struct {
		from, to string
		holds    bool
	}{
		{"numeric(10,2)", "numeric(12,2)", true}, {"numeric(10,2)", "numeric(10,3)", false}, {"numeric", "numeric(30,2)", false},
		{"integer", "bigint", true}, {"bigint", "integer", false}, {"bigint", "double precision", false},
		{"character varying(9)", "text", true}, {"text", "character varying(9)", false},
		{"date", "timestamp without time zone", true}, {"timestamp without time zone", "timestamp(0) without time zone", false},
		{"timestamp with time zone", "timestamp without time zone", false}, {"double precision", "real", false},
	} {
		if got := postgres.column("", c.to).holds(postgres.column("", c.from).typeClass); got != c.holds {
			t.Errorf("%s holds %s: %v, want %v", c.to, c.from, got, c.holds)
		}
	}
}

func TestAnOverlapNeverMovesTheCursorBack(t *testing.T) {
	c := &cursor{Column: postgres.column("at", "timestamp"), Increment: project.Increment{OverlapTime: 10 * time.Minute}}
	for floor, want := range map[string]string{"": "2024-03-04 23:55:00.000001", "2024-03-05 00:01:00": "2024-03-05 00:01:00"} {
		if got, err := c.back("2024-03-05 00:05:00.000001", floor); got != want || err != nil {
			t.Errorf("from %q: got %q and %v, want %q", floor, got, err, want)
		}
	}
}
