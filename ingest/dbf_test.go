package ingest

import (
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

func dbfField(name string, kind byte, size int, flags byte) string {
	return (name + strings.Repeat("\x00", 11))[:11] + string(kind) + long(0) + words(size) + string(flags) + strings.Repeat("\x00", 13)
}

func dbfTable(version byte, fields string, records ...string) string {
	fields += "\r"
	if version&0xf0 == 0x30 {
		fields += strings.Repeat("\x00", 263)
	}
	return string([]byte{version, 124, 3, 5}) + long(len(records)) + words(32+len(fields), len(records[0])) + strings.Repeat("\x00", 20) + fields + strings.Join(records, "")
}

var (
	dbfFields = dbfField("ID", 'C', 4, 0) + dbfField("DAY", 'D', 8, 0) + dbfField("AMOUNT", 'N', 8|2<<8, 0) + dbfField("NOTE", 'M', 1, 0)
	salesDBF  = dbfTable(0x83, dbfFields, " A1  20240305 1234.501", "*A9  20240305    1.00 ", " A2\x00\x0020240306   -7.00 ")
	foxProDBF = dbfTable(0x32, dbfField("I", 'I', 4, 2)+dbfField("V", 'V', 4, 2)+dbfField("Y", 'Y', 8, 0)+dbfField("B", 'B', 8, 0)+
		dbfField("T", 'T', 8, 0)+dbfField("L", 'L', 1, 0)+dbfField("F", 'F', 4, 2)+dbfField("_NullFlags", '0', 1, 5),
		" "+long(-5)+"ab \x02"+long(-12345)+long(-1)+double(0.1)+long(2460375)+long(3_599_999)+"T 1.5\x02",
		" "+long(0)+"full"+long(10000)+long(0)+double(-2)+long(0)+long(0)+"?   0\x09",
		" "+long(0)+"\x00\x00\x00\x00"+long(0)+long(0)+double(0)+"        "+"n    \x06")
)

const foxProFeed = `columns: [{name: i, type: int}, {name: v, type: string}, {name: y, type: decimal, scale: 4}, {name: b, type: float},
  {name: t, type: datetime}, {name: l, type: bool}, {name: f, type: float}]`

func TestDBFGivesTheCleanResult(t *testing.T) {
	r := read(t, sales, "a.DBF", salesDBF+"\x1a").gives(cleanSales...)
	if len(r.rows) == 2 && r.rows[1].line != 3 {
		t.Errorf("the last record has the number %d, want 3", r.rows[1].line)
	}
	read(t, sales+`source: {format: dbf, decimal: ","}`, "a.gz", gzipped(salesDBF)).gives(cleanSales...)
	read(t, sales, "a.dbf", dbfTable(3, dbfFields, " "+strings.Repeat(" ", 21), " B   00000000******** ")).gives("null|null|null", "line 2 amount type")
	read(t, "columns: [{name: id, type: string}]", "a.dbf", dbfTable(3, dbfField("ID", 'C', 300, 0), " "+strings.Repeat("x", 300))).gives(strings.Repeat("x", 300))
	read(t, foxProFeed, "a.dbf", foxProDBF).gives("-5|ab|-1.2345|0.1|2024-03-05T01:00:00+01:00|true|1.5", "null|full|1|-2|null|null|null", "0|null|0|0|null|false|null")
	profile, err := ProfileOf(t.Context(), saved(t, "a.dbf", salesDBF), Known{Source: project.Source{Encoding: "utf-8"}}, time.UTC)
	if err != nil || profile.Rows != 2 || len(profile.Columns) != 3 {
		t.Errorf("profile = %+v, %v", profile, err)
	}
}

func TestDBFIsInTheFeedsEncoding(t *testing.T) {
	const feed = "columns: [{name: city, from: 城市, type: string}]\n"
	table := dbfTable(3, dbfField(inGBK("城市"), 'C', 6, 0), inGBK(" 杭州  "))
	read(t, feed+"source: {encoding: gbk}", "a.dbf", table).gives("杭州")
	read(t, feed, "a.dbf", table).fails("`encoding`")
}

func TestADBFThatCannotBeReadSaysWhy(t *testing.T) {
	for size := 1; size < len(salesDBF); size += 5 {
		read(t, sales, "a.dbf", salesDBF[:size]).fails("cut")
	}
	read(t, sales, "a.dbf", salesDBF+salesDBF[len(salesDBF)-22:]).fails("more records than the 3")
	read(t, sales, "a.dbf", strings.Replace(salesDBF, "*A9", "9A9", 1)).fails("record 2")
	read(t, sales, "a.dbf", salesCSV).fails("no DBF")
	read(t, sales, "a.dbf", "\x04"+salesDBF[1:]).fails("dBase 7")
	read(t, sales+"  - {name: note, type: string, optional: true}", "a.dbf", salesDBF).fails(`"NOTE" is a memo`)
}

func FuzzDBF(f *testing.F) {
	fuzzFile(f, strings.ReplaceAll(foxProFeed, "}", ", optional: true}"), "a.dbf", nil, foxProDBF, strings.Replace(salesDBF, "ID", "V\x00", 1))
}
