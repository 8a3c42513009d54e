package ingest

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
)

const (
	htmlHeader = "<tr><th>id<th>day<th>amount"
	htmlA1     = "<tr><td>A1&nbsp;<td>2024-03-05<td>1,234.50"
	htmlA2     = "<TR><TD><b>A</b>&#50;</TD>\n<td>\n 20240306<br></td><td><span>-7</span><script>x('<td>')</script></td></TR>"
	salesHTML  = "<table>" + htmlHeader + htmlA1 + htmlA2 + "</table>"
)

func inGBK(text string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text) // the tests' texts are all in it
	return encoded
}

func TestWebPagesGiveTheCleanResult(t *testing.T) {
	each(t, map[string]string{
		"plain":           salesHTML,
		"UTF-16":          "\xff\xfe" + wide("<meta charset=unicode>"+salesHTML),
		"self-closed":     "\ufeff\r\n<?xml version='1.0'?><html><title/>" + salesHTML,
		"title row":       "<table><caption>id</caption><tr><td colspan=3>Sales" + htmlHeader + htmlA1 + "<tr></tr>" + htmlA2 + "</table>",
		"other tables":    "<table><tr><td>Account<td>7</table>" + salesHTML + "<table><tr><th>by<th>on<th>page<tr><td>me<td>20240307<td>1</table>",
		"layout":          "<table><tr><td>Menu<td><table><tr><td>" + salesHTML + "</table></table>",
		"table in a cell": strings.Replace(salesHTML, "A1", "<table><tr><td><img><td>A1</table>", 1),
		"header apart":    "<table>" + htmlHeader + "</table><table>" + htmlA1 + htmlA2 + "</table>",
		"pages":           "<table>" + htmlHeader + htmlA1 + "</table><hr><table>" + htmlA2 + "</table>",
		"another order":   "<table>" + htmlHeader + htmlA1 + "</table><table><tr><td>amount<td>id<td>day<tr><td>-7<td>A2<td>20240306</table>",
		"tall header": "<table><thead><tr><th rowspan=2>id<th colspan=2>Sale<th rowspan=9>x<tr><th>day<th>amount</thead>" +
			htmlA1 + htmlA2 + "</body></html>",
	}, func(t *testing.T, content string) { read(t, sales, "a.xls", content).gives(cleanSales...) })
}

func TestCellsOfAWebPage(t *testing.T) {
	for cell, want := range map[string]string{
		"<td>a\n  b<br> c<p>d</p>&lt;e&amp;": "a b\nc\nd\n<e&",
		`<td x:num="1234.567">1,234.57`:      "1234.567",
		`<td sdval="1234.567">1.234,57 €`:    "1234.567",
		`<td x:num="1234.4">1,234`:           "1234.4",
		`<td x:num=".125">13%`:               "0.125",
		`<td x:num="0">-`:                    "0",
		`<td x:num="123">00123`:              "00123",
		`<td x:num="2020.1">2020.10`:         "2020.10",
		`<td x:num="45356">5.3.2024`:         "5.3.2024",
		`<td x:num=".5">12:00`:               "12:00",
		`<td x:num="1.1E+17">1.1E+17`:        "line 2 format",
		`<td x:num>110101199003071000`:       "line 2 format",
		`<td x:num>00123`:                    "00123",
		`<td x:fmla="=1+1">`:                 "line 2 format",
	} {
		read(t, "columns: [{name: v, type: string}]", "a.html", "<table><tr><td>v<tr>"+cell+"</table>").gives(want)
	}
	months := `<table><tr><td>m<tr><td x:num>2020.1<tr><td sdval="2020.1">2020.1<tr><td x:num>2020.10<tr><td x:num>2020.2<tr><td>2020.1</table>`
	read(t, `columns: [{name: m, type: date, format: "%Y.%m"}]`, "a.xls", months).gives("line 2 format", "line 3 format", "2020-10-01", "2020-02-01", "2020-01-01")
	spanned := "<table>" + htmlHeader + "<tr><td rowspan=2>A<td>20240305<td>1<tr><td>20240306<td>2<tr><td colspan=2>B<td>3</table>"
	read(t, sales, "a.html", spanned).gives("A|2024-03-05|1", "null|2024-03-06|2", "B|null|3")
	read(t, sales+"source: {merged: fill}", "a.html", spanned).gives("A|2024-03-05|1", "A|2024-03-06|2", "B|null|3")
}

func TestAWebPageIsInItsOwnEncodingOrTheFeeds(t *testing.T) {
	const feed = "columns: [{name: city, type: string}]\n"
	table := inGBK("<table><tr><td>city<tr><td>杭州</table>")
	read(t, feed, "a.xls", `<meta http-equiv=Content-Type content="text/html; charset=gb2312">`+table).gives("杭州")
	read(t, feed+"source: {encoding: gbk}", "a.xls", `<meta charset="iso-8859-1">`+table).gives("杭州")
	read(t, feed, "a.xls", strings.Repeat(table, 5)).fails("`encoding`")
}

func TestAWebPageThatCannotBeReadSaysWhy(t *testing.T) {
	for content, want := range map[string]string{
		"<table>" + htmlHeader + htmlA1:                          "cut",
		"<html><frameset></html>":                                "without a table",
		"From: <Saved>\r\nMIME-Version: 1.0\r\n\r\n" + salesHTML: "MHTML",
		strings.Repeat("<table><td>", 65):                        "limit of 64",
		"<table><td id=" + strings.Repeat("x", 3<<20):            "limit of 2 MiB",
		"<table><td>" + strings.Repeat("<b>xxxxxxxx", 1<<18):     "limit of 1 MiB",
		"<table>" + strings.Repeat("<td colspan=1000>", 17):      "outside the sheet",
	} {
		read(t, sales, "a.xls", content).fails(want)
	}
}

func FuzzHTML(f *testing.F) {
	fuzzFile(f, sales+"source: {merged: fill}", "a.html", nil, salesHTML,
		"<table><thead>"+htmlHeader+"</thead><tr><td rowspan=2 colspan=2 x:num=1.5>2<td>"+salesHTML+"</table><table>"+htmlA1+"</table>")
}
