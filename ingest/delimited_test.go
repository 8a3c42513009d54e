package ingest

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const salesCSV = "id,day,amount\nA1,2024-03-05,1234.50\nA2,2024-03-06,-7\n"

func encoded(e encoding.Encoding, text string) string {
	bytes, _ := e.NewEncoder().String(text) // the tests' texts fit their encodings
	return bytes
}

func TestOrdinaryVariationGivesTheCleanResult(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(salesCSV) }
	each(t, map[string]string{
		"clean":                  salesCSV,
		"semicolons":             with(",", ";"),
		"tabs":                   with(",", "\t"),
		"bars":                   with(",", "|"),
		"CR LF":                  with("\n", "\r\n"),
		"lone CR":                with("\n", "\r"),
		"no last line end":       strings.TrimSuffix(salesCSV, "\n"),
		"end of file mark":       salesCSV + "\x1a",
		"byte order mark":        "\ufeff" + with("id", `"id"`),
		"UTF-16":                 encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), salesCSV),
		"title rows":             "sep=,\nSales \"2024,,\n\nid of shop,7\n" + salesCSV,
		"blank rows":             with("\n", "\n\n , ,\n"),
		"empty trailing columns": with("\n", ",,\n"),
		"trailing separators":    with("50\n", "50,\n", "7\n", "7,\n"),
		"header spelling":        with("id,day,amount", " ID ,ＤＡＹ,Amount\u00a0"),
		"column order":           "amount,extra,id,day\n1234.5,x,A1,2024-03-05\n-7,y,A2,2024-03-06\n",
		"quotes and spaces":      with("A1,", ` "A1" , `),
		"invisible characters":   with("A1", "\"\u200b\tA1\u3000\r\n\""),
		"full width":             with("1234.50", "１２３４．５０", "2024-03-05", "２０２４－０３－０５"),
		"written numbers":        with("1234.50", `"¥1,234.50"`, "-7", "(7.00)"),
		"written dates":          with("2024-03-05", "2024年3月5日", "2024-03-06", "6-Mar-24"),
	}, func(t *testing.T, content string) { read(t, sales, "a.csv", content).gives(cleanSales...) })
}

func TestAFileWithoutAHeader(t *testing.T) {
	rows := strings.TrimPrefix(salesCSV, "id,day,amount\n")
	read(t, sales+"source: {header: false}", "a.txt", strings.ReplaceAll(rows, ",", "|")).gives(cleanSales...)
	read(t, sales+"source: {header: [amount, x, day, id], skip_first: 1}", "a.txt", "title\n1234.5;1,1;20240305;A1\n").gives(cleanSales[0])
	read(t, sales+"source: {header: false}", "a.txt", rows+"A3,1\n").gives(append(cleanSales, "line 3 format")...)
	read(t, sales, "a.txt", rows).fails("`header: false`")
}

func TestAColumnIsFoundByPosition(t *testing.T) {
	const file = "id,day,n,n\nA1,20240305,1,1234.5\n"
	read(t, strings.Replace(sales, "amount,", "amount, from: n,", 1), "a.csv", file).fails(`two columns named "n"`, `"#3"`)
	read(t, strings.Replace(sales, "amount,", `amount, from: "#4",`, 1), "a.csv", file).gives(cleanSales[0])
}

func TestAHeaderThatLacksAColumnFails(t *testing.T) {
	read(t, sales, "a.csv", "id,day,amuont\n").fails(`lacks "amount"`, `"amuont"`)
	read(t, sales, "a.csv", "").fails("empty")
	read(t, sales, "a.csv", "id,day,amount").gives()
}

func TestABadRowCostsOnlyItself(t *testing.T) {
	const head, good = "id,day,amount\n", "A1,2024-03-05,1234.5\n"
	each(t, map[string]string{
		"more fields":    "X,2024-03-05,1,234.50\n",
		"fewer fields":   "X,5\n",
		"unclosed quote": "\"X,2024-03-05,1\n",
	}, func(t *testing.T, bad string) {
		r := read(t, sales, "a.csv", head+"\n\"A1\n\",2024-03-05,1234.5\n"+bad+good+`"A1"`+good[2:])
		r.gives(cleanSales[0], "line 5 format", cleanSales[0], cleanSales[0])
		if r.rows[1].received[RawKey]+"\n" != bad {
			t.Errorf("raw text = %q", r.rows[1].received[RawKey])
		}
	})
}

func TestAFileCutInsideItsLastRowFails(t *testing.T) {
	read(t, sales, "a.csv", salesCSV+"A3,2024-0").fails("cut", "line 4")
	read(t, sales, "a.csv", salesCSV+`A3,2024-03-07,"1,2`).fails("cut", "line 4")
	read(t, sales+"source: {skip_last: 2}", "a.csv", salesCSV+"Total,,1227.5\n,,\n2 rows").gives(cleanSales...)
}

func TestTheEncodingIsNeverGuessed(t *testing.T) {
	gbk := encoded(simplifiedchinese.GBK, salesCSV+"杭州,,\n")
	read(t, sales, "a.csv", gbk+strings.Repeat(gbk[len(salesCSV):], 2)).fails("line 4", "`encoding`")
	read(t, sales+"source: {encoding: gbk}", "a.csv", gbk).gives(append(cleanSales, "杭州|null|null")...)
	read(t, sales+"source: {encoding: gbk}", "a.csv", "\ufeff"+salesCSV+"杭州,,\n").gives(append(cleanSales, "杭州|null|null")...)
	read(t, sales+"source: {encoding: gbk}", "a.csv", salesCSV+strings.Repeat("\x81,,\n", 3)).fails("line 4", "`encoding`")
	read(t, sales, "a.csv", encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), salesCSV)).fails("`encoding`")
}

func TestALargeFileKeepsItsOrderAndLines(t *testing.T) {
	const rows = 150_000
	var file strings.Builder
	file.WriteString("id,day,amount\r\n")
	for i := range rows {
		fmt.Fprintf(&file, "\"row\r\n%d\",2024-03-05,%d\r\n", i, i)
	}
	r := read(t, sales+"source: {skip_last: 1}", "a.csv", file.String()+"the end")
	if r.Err != nil || len(r.rows) != rows {
		t.Fatalf("%d rows, error %v", len(r.rows), r.Err)
	}
	for i, row := range r.rows {
		if want := fmt.Sprintf("row\n%d|2024-03-05|%[1]d", i); row.String() != want || row.line != uint64(2+2*i) {
			t.Fatalf("row %d is %q at line %d", i, row, row.line)
		}
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	long, deep := strings.Repeat("x", 3<<20), 100
	for name, content := range map[string]string{
		"long.csv":   salesCSV + long + ",,\n",
		"wide.csv":   strings.Repeat("x,", 2000) + salesCSV,
		"long.jsonl": `{"id": "` + long + `"}`,
		"long.json":  `[{"id": "a"}, {"id": "` + long + `"}]`,
		"long.xml":   "<a><b><id>1</id></b><b><id>" + long + "</id></b></a>",
		"full.xml":   "<a><b><id>1</id>" + strings.Repeat("<c>1</c>", 1<<20) + "</b></a>",
		"long.xlsx":  workbook("S", grid("id|day|amount", long)).zip(),
		"deep.jsonl": strings.Repeat("[", deep) + strings.Repeat("]", deep),
		"deep.json":  `[{"id": ` + strings.Repeat("[", deep) + strings.Repeat("]", deep) + "}]",
		"deep.xml":   strings.Repeat("<a>", deep) + strings.Repeat("</a>", deep),
		"deep.gz":    gzipped(gzipped(gzipped(salesCSV))),
	} {
		t.Run(name, func(t *testing.T) { read(t, sales, name, content).fails("limit") })
	}
}

func TestMessagesNameTheCause(t *testing.T) {
	if r := read(t, sales, "a.csv", "id,day,amount\nA,,N/A\n").gives("line 2 amount type"); !strings.Contains(r.rows[0].problems[0][2], "`nulls`") {
		t.Errorf("problems = %q", r.rows[0].problems)
	}
}
