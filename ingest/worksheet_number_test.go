package ingest

import (
	"strings"
	"testing"
)

// because demands a piece of text in the reason for the first reject.
func (r result) because(piece string) {
	r.t.Helper()
	for _, row := range r.rows {
		if row.fault != 0 && strings.Contains(row.problems[0][2], piece) {
			return
		}
	}
	r.t.Errorf("no reject says %q", piece)
}

func TestFormulasThatWereNeverCalculatedAreRejected(t *testing.T) {
	const feed = "columns: [{name: id, type: int}, {name: v, type: string}]"
	book := workbook("S", grid("id|v", "1|<c><f>A2-1</f><v>0</v></c>", `2|<c t="str"><f>""</f><v></v></c>`, "3|<c><f>A4</f><v>3</v></c>", "4|0",
		`5|<c t="str"><f>A6</f></c>`, `6|<c><f t="array" ref="B7:B8">A7:A8*0</f><v>0</v></c>`, "7|0", "8|0"))
	read(t, feed, "a.xlsx", book.zip()).gives("1|0", "2|null", "3|3", "4|0", "line 6 format", "6|0", "7|0", "8|0")
	for _, mark := range []string{`fullCalcOnLoad="1"`, `calcMode="manual" calcCompleted="0"`} {
		read(t, feed, "a.xlsx", book.with("xl/workbook.xml", "</sheets>", "</sheets><calcPr "+mark+"/>").zip()).
			gives("line 2 format", "line 3 format", "3|3", "4|0", "line 6 format", "line 7 format", "line 8 format", "8|0").because("never calculated")
	}
}

func TestADateKeptAsANumberGetsItsZeroBackOrIsRejected(t *testing.T) {
	const twoPlaces = `<c s="6"><v>2020.1</v></c>`
	for _, c := range []struct{ format, cell, want string }{
		{"%Y.%m", twoPlaces, "2020-10-01"},
		{"%Y.%m", "2020.1", "line 2 format"},
		{"%Y.%-m", "2020.1", "line 2 format"},
		{"%Y.%m", "2020.2", "2020-02-01"},
		{"%Y.%m", "2020.11", "2020-11-01"},
		{"%Y.%m", "2020.01", "2020-01-01"},
		{"%Y.%m", `<c t="str"><v>2020.1</v></c>`, "2020-01-01"},
		{"", "2020.1", "line 2 d type"},
		{"%m.%Y", "10.202", "2020-10-01"},
		{"%m.%y", "10.2", "2020-10-01"},
		{"%Y%m.%d", "202010.3", "line 2 format"},
		{"%Y%m.%d", "202010.4", "2020-10-04"},
	} {
		t.Run(c.format+" "+c.cell, func(t *testing.T) {
			read(t, `{source: {decimal: ","}, columns: [{name: d, type: date, format: "`+c.format+`"}]}`, "a.xlsx", workbook("S", grid("d", c.cell)).zip()).gives(c.want)
		})
	}
	read(t, `columns: [{name: d, from: [year, day], type: date, format: "%Y %d.%m"}]`, "a.xlsx",
		workbook("S", grid("year|day", "2020|10.1", `2020|<c s="6"><v>10.1</v></c>`)).zip()).gives("line 2 format", "2020-10-10").because("2020.10")
	read(t, `columns: [{name: s, type: string}, {name: n, from: s, type: decimal, scale: 1}]`, "a.xlsx",
		workbook("S", grid("s", twoPlaces, `<c s="6"><v>7</v></c>`)).zip()).gives("2020.10|2020.1", "7|7")
}

func TestARoundedNumberIsNotStoredAsExact(t *testing.T) {
	book := workbook("S", grid("site|k|v", "A|card|6222020200112330", "B|card|622202020011233", `C|card|<c t="str"><v>6222020200112331</v></c>`)).zip()
	for _, kind := range []string{"string", "int", "decimal, scale: 0", "decimal, scale: 2"} {
		want := []string{"line 2 format", "622202020011233", "6222020200112331"}
		read(t, `columns: [{name: a, from: "#3", type: `+kind+"}]", "a.xlsx", book).gives(want...).because("over 15 digits")
		read(t, "columns: [{name: card, type: "+kind+"}]\nsource: {pivot: {by: site, name: k, value: v}}", "a.xlsx", book).gives(want...)
		read(t, "columns: [{name: card, type: "+kind+"}]\nsource: {unpivot: {name: x, values: {card: 'v*'}}}", "a.xlsx", book).gives(want...)
	}
	read(t, "columns: [{name: v, type: float}]", "a.xlsx", book).gives("6.22202020011233e+15", "6.22202020011233e+14", "6.222020200112331e+15").notes("over 15 digits")
	read(t, "columns: [{name: site, type: string}]", "a.xlsx", book).gives("A", "B", "C")
}
