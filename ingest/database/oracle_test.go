package database

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sijms/go-ora/v2/converters"

	"github.com/decant-etl/decant/internal/project"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serving gives the address of a server that talks to one client after another.
func serving(t *testing.T, talk func(net.Conn)) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			talk(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

// The stand-in speaks just enough to name its character set, and to see whether the driver goes on.
func TestTheDriverGoesOnWithADatabaseInGB18030(t *testing.T) {
	const connect, accept, data, protocol, dataTypes = 1, 2, 6, 1, 2
	for charset, goesOn := range map[uint16]bool{oracleGB18030: true, 9999: false} {
		wentOn := make(chan bool, 1)
		host := serving(t, func(conn net.Conn) {
			send := func(kind byte, body []byte) {
				_, _ = conn.Write(slices.Concat(binary.BigEndian.AppendUint16(nil, uint16(8+len(body))), []byte{0, 0, kind, 0, 0, 0}, body))
			}
			for head := make([]byte, 8); ; {
				if _, err := io.ReadFull(conn, head); err != nil {
					return
				}
				body := make([]byte, binary.BigEndian.Uint16(head)-8)
				_, _ = io.ReadFull(conn, body)
				switch {
				case head[4] == connect:
					send(accept, append([]byte{1, 58, 0, 0, 32, 0, 32, 0, 0, 1, 0, 0, 0, 32}, make([]byte, 10)...))
				case len(body) > 2 && body[2] == protocol:
					national, capabilities := []byte{0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x07, 0xd0}, append([]byte{40}, make([]byte, 40)...)
					send(data, slices.Concat([]byte{0, 0, protocol, 6, 0, 'x', 0}, binary.LittleEndian.AppendUint16(nil, charset), []byte{0, 0, 0}, national, capabilities, capabilities))
				case len(body) > 2 && body[2] == dataTypes:
					select {
					case wentOn <- binary.LittleEndian.Uint16(body[3:]) == charset:
					default:
					}
					return
				}
			}
		})
		db := &DB{dialect: oracle, address: &url.URL{Scheme: "oracle", User: url.UserPassword("scott", "tiger"), Host: host, Path: "/core"}}
		err := db.open(t.Context())
		if refused := strings.Contains(fmt.Sprint(err), "not supported by the driver"); refused == goesOn || goesOn && (len(wentOn) == 0 || !<-wentOn) {
			t.Errorf("character set %d: %v", charset, err)
		}
	}
}

func TestChineseTextIsExactOrRejected(t *testing.T) {
	wide, narrow := exactCharset{newGB18030()}.Clone(), exactCharset{converters.NewStringConverter(oracleGBK)}.Clone()
	for _, c := range []struct {
		charset      converters.IStringConverter
		stored, want string
	}{
		{wide, "a?\xd6\xd0", "a?中"}, {wide, "\x81\x39\xee\x39\x95\x32\x82\x36", "㐀𠀀"}, {wide, "\x84\x31\xa4\x37", "\uFFFD"}, {narrow, "a?\xd6\xd0", "a?中"},
		{wide, "\xd6\xd0\xaa\xa1a\x95\x32\xaa\x36\xfe\xfe\xa1\x40\xa7\xa0", "中\ue000a\U00020190\ue4c5\ue4c6\ue765"},
		// These are cut, of another character set, or valid UTF-8 by chance.
		{wide, "\xd6", ""}, {wide, "\x81\x39\xee", ""}, {wide, "\xff", ""}, {wide, "中", ""}, {narrow, "\x81\x39\xee\x39", ""}, {narrow, "中", ""},
	} {
		got := c.charset.Decode([]byte(c.stored))
		rejected := (&Source{layout: [][]int{{0}}}).recorder().next([][]byte{[]byte(got)}).Malformed != nil
		if rejected != (c.want == "") || !rejected && got != c.want {
			t.Errorf("%d: % x gives %q, want %q", c.charset.GetLangID(), c.stored, got, c.want)
		}
	}
	db := &DB{dialect: oracle, canSend: exactCharset{narrow}.has}
	if _, err := db.value(t.Context(), "SELECT 1 FROM t WHERE name > '𠀀'"); !strings.Contains(fmt.Sprint(err), "character set lacks") {
		t.Errorf("a character that GBK lacks gives %v", err)
	}
}

func TestNanosecondsAreDeclaredAndKeptInTheCursor(t *testing.T) {
	// SQLite answers for the catalogue. Like Oracle's driver, it tells no places.
	standIn := *sqlite
	standIn.columnsSQL, standIn.types, standIn.placesSQL = nil, oracle.types, oracle.placesSQL
	standIn.keySQL = func(Table) string { return "SELECT 'id'" }
	db := scratch(t, &standIn, "CREATE TABLE sales (id int, fine TimeStampDTY, usual TimeStampTZ_DTY)",
		"CREATE TABLE all_tab_columns (owner, table_name, column_name, data_type, data_scale)",
		`INSERT INTO all_tab_columns VALUES ('main', 'sales', 'id', 'NUMBER', 0), ('main', 'sales', 'fine', 'TIMESTAMP(9)', 9),
			('main', 'sales', 'usual', 'TIMESTAMP(3) WITH TIME ZONE', 3), ('other', 'sales', 'usual', 'TIMESTAMP(9)', 9)`)
	columns, err := db.columnsOf(t.Context(), Table{schema: "main", Name: "sales"})
	must(t, err)
	declared := joined(columns, " ", func(c Column) string { return c.Declared(func(string) bool { return false }).Declaration() })
	if want := "{name: id, type: int} {name: fine, type: datetime, round: true} {name: usual, type: datetime}"; declared != want {
		t.Errorf("declared as %s", declared)
	}
	if !columns[2].holds(oracle.column("", "TimeStampTZ_DTY").typeClass) || oracle.column("", "TimeStampDTY(6)").holds(columns[1].typeClass) {
		t.Error("only fewer places than were known are a narrower type")
	}
	by := &cursor{Column: columns[1], Increment: project.Increment{OverlapTime: time.Minute}, source: &Source{db: &DB{dialect: oracle, zone: time.UTC}}, ordered: func(sql string) string { return sql }}
	by.notNull = true
	low, err := by.back("2024-03-05 10:00:00.999999999", "")
	if got := by.from(low); err != nil || got != `s."fine" >= TIMESTAMP '2024-03-05 09:59:00.999999999'` {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestAPositionIsNeverAValueThatIsNoText(t *testing.T) {
	db := scratch(t, sqlite, "CREATE TABLE sales (code text)", "INSERT INTO sales VALUES ('a'), (CAST(x'62ff' AS text)), ('c')")
	s, code := &Source{db: db, from: "sales s"}, db.column("code", "text")
	if got, err := s.nth(t.Context(), code, s.ref(code), "ASC", 1); got != "c" {
		t.Errorf("got %q and %v", got, err)
	}
}
