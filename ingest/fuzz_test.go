package ingest

import (
	"bytes"
	"encoding/csv"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

// fuzzFile demands that no content makes the reader panic or hang, miscount its rows, or send text
// that is not UTF-8. pack turns the fuzzer's bytes into the file.
func fuzzFile(f *testing.F, definition, name string, pack func(string) string, seeds ...string) {
	feed, path := feedOf(f, definition), saved(f, name, "")
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if pack != nil {
			content = pack(content)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		r := readPath(t, feed, name, path)
		for _, row := range r.rows {
			if r.Err == nil && (row.line == 0 || !utf8.ValidString(strings.Join(row.values, "")) || (row.fault == 0) != (row.problems == nil)) {
				t.Fatalf("line %d gives %q with %q", row.line, row.values, row.problems)
			}
		}
	})
}

func FuzzDelimited(f *testing.F) {
	fuzzFile(f, sales+"source: {skip_last: 1}", "a.csv", nil, salesCSV, "t\r\nid;day;amount\r\"a\"\"\n\";;\n\"b;1\n;;")
}

func FuzzJSON(f *testing.F) {
	fuzzFile(f, sales, "a.json", nil, salesJSON, `{"a": [], "b": {"c": `+salesJSON+"}}")
}

func FuzzJSONLines(f *testing.F) { fuzzFile(f, sales, "a.jsonl", nil, salesJSONL) }
func FuzzXML(f *testing.F)       { fuzzFile(f, sales, "a.xml", nil, salesXML) }

func FuzzFixed(f *testing.F) {
	fuzzFile(f, sales+"source: {encoding: gbk, widths: bytes, ragged: true, "+salesFields+"}", "a.dat", nil, salesFixed, "a\xba\xbc\xd6\xdd")
}

func FuzzWorksheet(f *testing.F) {
	fuzzFile(f, sales+"source: {merged: fill}", "a.xlsx", func(sheet string) string { return workbook("S", sheet).zip() },
		grid("id|day|amount|x", "|||y|z", salesRows[1], `<c r="A9" t="s"><v>2</v></c>|<c s="5"><f/><v>1</v></c>`)+merged("A1:A2", "B1:B2", "C1:C2", "D1:E1", "A3:A4"))
}

func FuzzArchive(f *testing.F) {
	fuzzFile(f, sales+"source: {max_unpacked: 1MB}", "a", nil, gzipped(salesCSV), parts{"a.csv": salesCSV, "b.gz": gzipped(salesCSV)}.zip())
}

func FuzzPivot(f *testing.F) {
	fuzzFile(f, wideFeed, "a.csv", nil, "site,factor,reading\nA,co,1\nA,no2,2\nA,co,3\n")
}

func FuzzUnpivot(f *testing.F) {
	fuzzFile(f, longFeed+`source: {unpivot: {name: slot, values: {kwh: "k*", x: "*"}}}`, "a.csv", nil, "site,k1,1,2\nA,1,2,3\nB\n")
}

// FuzzTokenizer demands the cells that encoding/csv finds, wherever that accepts a record.
func FuzzTokenizer(f *testing.F) {
	f.Add("a,\"b\"\"\n\",,c")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.TrimLeft(strings.ReplaceAll(text, "\r", ""), "\n") + "\n"
		want, err := csv.NewReader(strings.NewReader(text)).Read()
		var tokens tokenizer
		_, malformed := tokens.scan([]byte(text), syntax{separator: ","})
		same := slices.EqualFunc(tokens.cells, want, func(cell []byte, field string) bool { return string(cell) == field })
		if err == nil && (malformed != nil || !same) {
			t.Errorf("cells = %q (%s), want %q", tokens.cells, malformed, want)
		}
	})
}

// FuzzCell demands that every type takes any text, and that a plain number keeps its value.
func FuzzCell(f *testing.F) {
	b, err := newBuilder(feedOf(f, `columns: [{name: a, type: decimal, scale: 3}, {name: b, type: int}, {name: c, type: float}, {name: d, type: bool},
  {name: e, type: date}, {name: f, type: datetime}, {name: g, type: datetime, format: epoch_ms}, {name: h, type: date, format: excel},
  {name: i, type: datetime, format: "%d/%m/%y %H", clock_change: later}, {name: j, type: string, strip: E, normalize: [width, spaces]}]`), [16]byte{})
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{"-12.5", "(¥1,234.50)", "1e3", "2024年3月5日 下午3时", "5-Mar-24 10:00:00.5 +08:00", "31/03/24 02"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, c := range b.columns[1:] {
			c.read(text)
		}
		c := b.columns[0]
		want, err := decimal.NewFromString(string(text))
		if c.read(text) != nil || err != nil || bytes.ContainsAny(text, "eE") {
			return
		}
		if got := decimal.New(int64(c.parser.Value.Low), -3); !got.Equal(want.Abs()) || c.parser.Value.Negative != want.IsNegative() {
			t.Errorf("%q reads as %s", text, got)
		}
	})
}
