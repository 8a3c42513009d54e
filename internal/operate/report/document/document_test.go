package document

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/export"
)

func sample() *Document {
	row := func(key, label, amount, growth string) Row {
		return Row{Cells: []export.Value{export.Text(label), export.Number(amount), export.Number(growth)}, Key: key, Total: key == TotalKey}
	}
	return &Document{
		Title: "存款<b>", For: "东湖支行", Code: "B017", Period: "2024-03-02", Status: "As of now.", StatusTitle: "Status", More: func(n int) string { return fmt.Sprint(n, " more") },
		Tables: []*Table{{Name: "cash", Title: "Cash: [by]/outlet's", Chart: "bar", Columns: []Column{
			{Name: "org", Heading: "Outlet", Role: Group},
			{Name: "total", Heading: "Amount (万元)", Role: Measure, Format: Format{Figure: true, Decimals: 2, Unit: "万元"}},
			{Name: "total_pop", Heading: "Growth", Format: Format{Figure: true, Percent: true, Decimals: 1}},
		}, Rows: []Row{row("B-1", "=1+1", "1234.5678", "-0.12345"), row("B2", "007", "0.30000000000000004", "0"), row(TotalKey, "Total", "1234.8678", "2")}}},
	}
}

func open(t *testing.T, content []byte, err error) *excelize.File {
	t.Helper()
	assert.NilError(t, err)
	book, err := excelize.OpenReader(bytes.NewReader(content))
	assert.NilError(t, err)
	return book
}

func linesOf(t *testing.T, book *excelize.File, sheet string) (lines []string) {
	t.Helper()
	rows, err := book.GetRows(sheet)
	assert.NilError(t, err)
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return lines
}

func TestAWorkbookIsReadyToHandOver(t *testing.T) {
	d := sample()
	twin := *d.Tables[0]
	twin.Title = "CASH  (by) outlet's"
	d.Tables = append(d.Tables, &Table{Title: strings.Repeat("很", 40), Note: "No rows."}, &Table{Title: strings.Repeat("很", 41)}, &twin)
	content, err := d.Workbook()
	book := open(t, content, err)
	const sheet = "Cash   by  outlet's"
	assert.DeepEqual(t, book.GetSheetList(), []string{sheet, strings.Repeat("很", 31), strings.Repeat("很", 29) + " 2", twin.Title})
	assert.DeepEqual(t, linesOf(t, book, sheet), []string{
		"存款<b> · 东湖支行", "Cash: [by]/outlet's · 2024-03-02", "As of now.", "Outlet|Amount (万元)|Growth", "=1+1|1,234.57|-12.3%", "007|0.30|0.0%", "Total|1,234.87|200.0%",
	})
	exact, _ := book.GetCellValue(sheet, "B5", excelize.Options{RawCellValue: true})
	formula, _ := book.GetCellFormula(sheet, "A5")
	panes, _ := book.GetPanes(sheet)
	assert.Equal(t, fmt.Sprint(exact, formula, panes.Freeze, panes.YSplit), "1234.5678true 4")
	parts, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	assert.NilError(t, err)
	chart, err := fs.ReadFile(parts, "xl/charts/chart1.xml")
	assert.NilError(t, err)
	assert.Assert(t, bytes.Contains(chart, []byte("barChart")) && bytes.Contains(chart, []byte("!$B$5:$B$6<")), "the chart must leave the total out: %s", chart)
}

func TestFiguresAreSpelledWithoutLosingADigit(t *testing.T) {
	for digits, want := range map[string]string{"-0.004": "0.00", "-1234.565": "-1,234.57", "12345678901234567890.1": "12,345,678,901,234,567,890.10"} {
		assert.Equal(t, Format{Figure: true, Decimals: 2}.Spell(export.Number(digits)), want)
	}
	assert.Equal(t, Format{}.Spell(export.Number("2024")), "2024")
	_, fits := numberOf(export.Number("12345678901234567.25"))
	assert.Assert(t, !fits)
}

func TestAChartOverTimeHasALineForEachGroup(t *testing.T) {
	table := &Table{Chart: "line", Columns: []Column{{Role: Period}, {Role: Group}, {Role: Measure}}}
	for _, line := range []string{"1 a 5", "2 b 6", "2 a 7", "3 b 8"} {
		cells := strings.Fields(line)
		table.Rows = append(table.Rows, Row{Cells: []export.Value{export.Text(cells[0]), export.Text(cells[1]), export.Number(cells[2])}, Key: cells[0] + "." + cells[1]})
	}
	assert.DeepEqual(t, table.Plot().Series, []Series{
		{"a", []export.Value{export.Number("5"), export.Number("7"), {}}}, {"b", []export.Value{{}, export.Number("6"), export.Number("8")}},
	})
}

func form(t *testing.T, names map[string]string) []byte {
	t.Helper()
	book := excelize.NewFile()
	assert.NilError(t, book.SetSheetName("Sheet1", "表 1"))
	assert.NilError(t, book.MergeCell("表 1", "A3", "B3"))
	assert.NilError(t, book.SetCellInt("表 1", "C6", 999))
	assert.NilError(t, book.SetCellFormula("表 1", "C7", "SUM(C3:C4)"))
	for name, cells := range names {
		assert.NilError(t, book.SetDefinedName(&excelize.DefinedName{Name: name, RefersTo: "'表 1'!" + cells}))
	}
	content, err := book.WriteToBuffer()
	assert.NilError(t, err)
	return content.Bytes()
}

func TestATemplateKeepsItsLayoutAndFormulas(t *testing.T) {
	d := sample()
	d.Marks = []string{"Incomplete"}
	content, err := d.Fill(form(t, map[string]string{"For": "$A$1", "cash.org": "$A$3:$B$6", "cash.total": "$C$3:$C$7", "cash.total_pop.B_1": "$E$1", "own": "$F$1"}))
	book := open(t, content, err)
	assert.DeepEqual(t, linesOf(t, book, "表 1")[:5], []string{"东湖支行||||-0.12345", "", "=1+1||1234.5678", "007||0.3", "Total||1234.8678"})
	stale, _ := book.GetCellValue("表 1", "C6")
	sum, _ := book.CalcCellValue("表 1", "C7")
	assert.Equal(t, stale+sum, "1234.8678")
	assert.Equal(t, linesOf(t, book, "Status")[2], d.Status)

	d.Tables[0].Codes, d.Tables[0].Rows = []string{"B-1", "B2", "B3"}, append(d.Tables[0].Rows[:2], Row{Cells: d.Tables[0].Rows[0].Cells, Key: "B3"})
	for refusal, names := range map[string]map[string]string{
		"`subtotals: true`": {"cash.total.total": "$D$1"},
		`"B4" is no code`:   {"cash.total.B4": "$D$1"},
		"merged":            {"cash.org": "$B$3"},
		"has 3 rows, and the range has room for 2":    {"cash": "$D$1:$F$2"},
		"has 3 columns, and the range has room for 2": {"cash": "$D$1:$E$9"},
		`"totl"`:       {"cash.totl": "$D$1"},
		`"csh"`:        {"csh.total": "$D$1"},
		"name it cash": {"title": "$D$1"},
		"one block":    {"cash": "$D:$F"},
	} {
		_, err := d.Fill(form(t, names))
		assert.ErrorContains(t, err, refusal)
	}
	_, err = d.Fill([]byte("a,b"))
	assert.ErrorContains(t, err, "read the template")
}

func TestAMailKeepsTextAsText(t *testing.T) {
	d := sample()
	for range mailRows {
		d.Tables[0].Rows = append([]Row{d.Tables[0].Rows[1]}, d.Tables[0].Rows...)
	}
	html, err := d.HTML("https://example.com/?a=1&b=2")
	assert.NilError(t, err)
	for _, piece := range []string{"存款&lt;b&gt;", "2 more", "1,234.87", `href="https://example.com/?a=1&amp;b=2"`} {
		assert.Assert(t, strings.Contains(html, piece), "%s lacks %s", html, piece)
	}
	assert.Assert(t, strings.HasSuffix(d.Summary(), "- Total; Amount (万元): 1,234.87; Growth: 200.0%\n19 more"), d.Summary())
}
