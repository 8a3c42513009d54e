package ingest

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
)

const (
	saleA1     = `{"id": "A1", "day": "2024-03-05", "amount": 1234.50}`
	saleA2     = `{"Amount": "-7", "DAY": 20240306, "id": "\u00412", "more": {"x": [1]}}`
	salesJSON  = "[" + saleA1 + ",\n" + saleA2 + "]"
	salesJSONL = saleA1 + "\n" + saleA2 + "\n"
	salesXML   = "<sales>\n<sale id='A1'><day>2024-03-05</day><amount>1234.50</amount></sale>\n" +
		"<sale><ID><![CDATA[A]]>&#50;</ID><!-- a note --><day>20240306</day><amount unit='CNY'> -7 </amount></sale></sales>"
)

func TestJSONGivesTheCleanResult(t *testing.T) {
	each(t, map[string]string{
		"list":            salesJSON,
		"byte order mark": "\ufeff" + salesJSON + "\r\n",
		"one a line":      salesJSONL,
		"wrapped":         `{"code": 0, "page": {"n": 1}, "data": {"items": ` + salesJSON + `}, "total": 2}`,
		"lists in a list": `[{"rows": [` + saleA1 + `, {}]}, {"rows": null}, {"rows": [` + saleA2 + `]}]`,
	}, func(t *testing.T, content string) { read(t, sales, "a.json", content).gives(cleanSales...) })
	read(t, sales+`source: {decimal: ","}`, "a.json", saleA1).gives(cleanSales[0])
	read(t, sales, "a.json", "[]").gives()
}

func TestJSONPathsAndExactNumbers(t *testing.T) {
	const feed = `columns:
  - {name: n, from: a.b, type: int}
  - {name: second, from: "tags[1].k", type: string}
  - {name: tags, type: string}
  - {name: pm, from: pm2.5, type: decimal, scale: 2, precision: 38}
  - {name: ok, type: bool}
  - {name: ID, type: string}`
	const record = `{"id": "x", "ID": "y", "a": {"b": 9007199254740993}, "tags": [1, {"k": "v"}], "pm2.5": 12345678901234567890.01, "ok": true}`
	for _, name := range []string{"a.json", "a.jsonl"} {
		read(t, feed, name, record+"\n"+`{"a": null, "ok": false}`).
			gives(`9007199254740993|v|[1, {"k": "v"}]|12345678901234567890.01|true|y`, "null|null|null|null|false|null")
	}
}

func TestABadJSONRecordCostsOnlyItself(t *testing.T) {
	read(t, sales, "a.jsonl", saleA1+"\r\n\n{\"id\": \n7\n{\"id\": 1, \"id\": 2}\n{} {}\n"+saleA2).
		gives(cleanSales[0], "line 3 format", "line 4 format", "line 5 format", "line 6 format", cleanSales[1]).notes(`"more.x.0"`)
	read(t, sales, "a.json", "[\n"+saleA1+",\n\n7,\n{\n\"amount\": [1]\n}]").gives(cleanSales[0], "line 4 format", "line 5 amount type")
}

func TestRecordsThatAreInDoubtNeedTheirPath(t *testing.T) {
	const two = `{"2023": [` + saleA1 + `], "2024": [` + saleA2 + `]}`
	read(t, sales, "a.json", two).fails(`"/2023" and "/2024"`, "`records`")
	read(t, sales+`source: {records: "*"}`, "a.json", two).gives(cleanSales...)
	read(t, sales+"source: {records: data.rwos}", "a.json", `{"data": {"rows": `+salesJSON+`}}`).fails("`records: /data/rows`")
	read(t, sales+"source: {records: data}", "a.json", `{"error": "try later"}`).fails(`no "/data"`)
	read(t, sales+"source: {records: data}", "a.json", `{"data": []}`).gives()
	read(t, sales, "a.json", `{"error": "try later"}`).fails(`lacks "id"`)
	read(t, sales, "a.jsonl", `{"id": 1, "day": null, "amuont": 2}`).fails(`lacks "amount"`, `"amuont"`)
	read(t, sales+"source: {records: sales/item}", "a.xml", salesXML).fails("`records: /sales/sale`")
	read(t, sales, "a.xml", "<error><code>7</code></error>").fails(`lacks "id"`)
}

func TestXMLGivesTheCleanResult(t *testing.T) {
	each(t, map[string]string{
		"plain":      salesXML,
		"wrapped":    `<?xml version="1.0" encoding="utf-16"?><!DOCTYPE file><file><head><day>x</day></head>` + salesXML + "</file>",
		"namespaces": strings.NewReplacer("<sales>", `<s:sales xmlns:s="urn:s">`, "</sale", "</s:sale", "<sale", "<s:sale").Replace(salesXML),
	}, func(t *testing.T, content string) { read(t, sales, "a.xml", content).gives(cleanSales...) })
	read(t, sales+"source: {records: /sales/sale}", "a.xml", salesXML).gives(cleanSales...)
	read(t, sales+"source: {records: sales/sale}", "a.xml", "<sales/>").gives()
	read(t, sales, "a.xml", "<sales>\n</sales>").gives()
}

func TestXMLPaths(t *testing.T) {
	const feed = `columns: [{name: 名, from: a/@名, type: string}, {name: a, type: int}, {name: b, from: "a[2]/b", type: int}]`
	const file = "<r>\n<x><a 名='杭州'>1</a><a><b>2</b></a></x>\n<x><a>bad</a></x></r>"
	read(t, feed, "a.xml", file).gives("杭州|1|2", "line 3 a type")
	read(t, feed, "a.xml", encoded(simplifiedchinese.GBK, `<?xml version="1.0" encoding="GB2312"?>`+file)).gives("杭州|1|2", "line 3 a type")
	read(t, feed, "a.xml", encoded(simplifiedchinese.GBK, file)).fails("line 2", "`encoding`")
	read(t, feed, "a.xml", `<!DOCTYPE r [<!ENTITY e "1">]>`+strings.Replace(file, ">1<", ">&e;<", 1)).fails("entity")
}

func TestWrongBytesLateInADocumentNameTheEncoding(t *testing.T) {
	many := strings.Repeat(saleA1+",\n", 30_000)
	want := append(slices.Repeat(cleanSales[:1], 30_000), "line 30001 format")
	read(t, sales, "a.json", "["+many+"{\"id\": \"\xba\xbc\"}]").gives(want...).because("`encoding`")
	read(t, sales+"source: {encoding: gbk}", "a.json", "["+many+"{\"id\": \"\x81 \"}]").gives(want...).because("`encoding`")
}

func TestJSONLinesKeepLongLinesAndRefuseWrongBytes(t *testing.T) {
	long := strings.Repeat("x", 100<<10)
	read(t, "columns: [{name: id, type: string}]", "a.jsonl", `{"id": "`+long+`"}`+"\n"+`{"id": "b"}`).gives(long, "b")
	read(t, sales, "a.jsonl", saleA1+strings.Repeat("\n{\"id\": \"\xba\xbc\"}\n", 3)).fails("line 2", "`encoding`")
}
