package ingest

import (
	"strings"
	"testing"
)

// xmlBook takes the content of each sheet. Its styles are d, a date, and p, two places.
func xmlBook(sheets ...string) string {
	return `<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Styles>` +
		`<Style ss:ID="b"><NumberFormat ss:Format="Short Date"/></Style><Style ss:ID="d" ss:Parent="b"/><Style ss:ID="p"><NumberFormat ss:Format="Fixed"/></Style></Styles>` +
		`<Worksheet ss:Name="S">` + strings.Join(sheets, `</Worksheet><Worksheet ss:Name="T">`) + "</Worksheet></Workbook>"
}

func xmlCell(attributes, kind, text string) string {
	return "<Cell " + attributes + `><Data ss:Type="` + kind + `">` + text + "</Data></Cell>"
}

func xmlRow(texts ...string) (row string) {
	for _, text := range texts {
		if !strings.HasPrefix(text, "<Cell") {
			text = xmlCell("", "String", text)
		}
		row += text
	}
	return "<Row>" + row + "</Row>"
}

var xmlSales = `<Table><Column ss:Index="3" ss:StyleID="d"/>` + xmlRow(xmlCell(`ss:MergeAcross="1"`, "String", "id"), "day", "amount") +
	xmlRow(`<Cell><Comment><Data>no</Data></Comment><ss:Data ss:Type="String"><B>A</B>1</ss:Data></Cell>`, xmlCell(`ss:Index="3"`, "DateTime", "2024-03-05T00:00:00.000"), xmlCell("", "Number", "1234.4999999999998")) +
	xmlRow("A2", "", xmlCell("", "Number", "45357"), xmlCell(`ss:Formula="=-7"`, "Number", "-7")) + "</Table>"

func TestXMLSpreadsheetsGiveTheCleanResult(t *testing.T) {
	each(t, map[string]string{
		"plain":  xmlBook(xmlSales),
		"UTF-16": "\xff\xfe" + wide(xmlBook(xmlSales)),
		"hidden": xmlBook(xmlSales, xmlSales+"<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>"),
	}, func(t *testing.T, content string) { read(t, sales, "a.xls", content).gives(cleanSales...) })
	chinese := inGBK(strings.Replace(xmlBook(xmlSales), "A2", "杭州", 1))
	read(t, sales, "a.xls", strings.Replace(chinese, "?>", ` encoding="GB2312"?>`, 1)).gives(cleanSales[0], "杭州|2024-03-06|-7")
	read(t, sales, "a.xls", chinese).gives(cleanSales[0], "line 3 format").because("`encoding`")
}

func TestCellsOfAnXMLSpreadsheet(t *testing.T) {
	for cell, want := range map[string]string{
		xmlCell("", "Boolean", "1"):                        "true",
		xmlCell("", "DateTime", "2024-03-05T09:30:00.000"): "2024-03-05 09:30:00",
		xmlCell("", "DateTime", "1899-12-31T09:30:00.000"): "09:30:00",
		xmlCell(`ss:StyleID="p"`, "Number", "2020.1"):      "2020.10",
		xmlCell("", "Number", "1.10101199003071E+17"):      "line 9 format",
		`<Cell ss:Formula="=1+1"/>`:                        "line 9 format",
	} {
		read(t, "columns: [{name: v, type: string}]", "a.xml", xmlBook("<Table>"+xmlRow("v")+`<Row ss:Index="9">`+cell+"</Row></Table>")).gives(want)
	}
	tall := xmlBook("<Table>" + xmlRow("id", "day", "amount") + xmlRow(xmlCell(`ss:MergeDown="1"`, "String", "A"), "20240305", "1") +
		xmlRow(xmlCell(`ss:Index="2"`, "String", "20240306"), "2") + "</Table>")
	read(t, sales+"source: {merged: fill}", "a.xls", tall).gives("A|2024-03-05|1", "A|2024-03-06|2")
}

func FuzzXMLSpreadsheet(f *testing.F) {
	fuzzFile(f, sales+"source: {merged: fill}", "a.xls", nil, xmlBook(xmlSales, "<Table>"+xmlRow(xmlCell(`ss:MergeDown="1"`, "Boolean", "1"))+"</Table>"))
}
