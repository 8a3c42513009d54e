package ingest

import (
	"fmt"
	"strings"
	"testing"
)

var salesRows = []string{"id|day|amount", `A1|<c s="1"><v>45356</v></c>|1234.4999999999998`, "A2|2024/3/6|-7.0"}

func merged(ranges ...string) string {
	return `<mergeCells><mergeCell ref="` + strings.Join(ranges, `"/><mergeCell ref="`) + `"/></mergeCells>`
}

func TestWorkbooksGiveTheCleanResult(t *testing.T) {
	plain := workbook("S", grid(salesRows...)).zip()
	each(t, map[string]string{
		"plain":       plain,
		"title rows":  workbook("S", grid("Sales", "", "id|7", salesRows[0], salesRows[1], salesRows[2])+merged("A1:C1")).zip(),
		"notes sheet": workbook("Notes", grid("id", "the sale's number"), "Empty", grid(), "S", grid(salesRows...)).zip(),
		"two sheets":  workbook("S", grid(salesRows[:2]...), "T", grid("amount|id|day", "", "-7|A2|20240306")).zip(),
		"merged name": workbook("S", grid("id||day|amount", "A1||20240305|1234.5", "A2||20240306|-7")+merged("A1:B1")).zip(),
		"tall header": workbook("S", grid("id|day|amount|Tax", "|||rate|sum", salesRows[1], salesRows[2])+merged("A1:A2", "B1:B2", "C1:C2", "D1:E1")).zip(),
		"gzip":        gzipped(plain),
		"zip":         parts{"in/a.xlsx": plain}.zip(),
	}, func(t *testing.T, content string) { read(t, sales, "a.xlsx", content).gives(cleanSales...) })
	read(t, sales+`source: {decimal: ","}`, "misnamed.csv", plain).gives(cleanSales...)
}

func TestSheetsAreChosenByName(t *testing.T) {
	book := workbook("一月", grid(salesRows[:2]...), "二月", grid(salesRows[0], salesRows[2]), "Copy", grid(salesRows...)).
		with("xl/workbook.xml", `name="Copy"`, `name="Copy" state="hidden"`).zip()
	r := read(t, sales, "a.xlsx", book).gives(cleanSales...).notes(`hidden sheets were left out: "Copy"`).notes("several sheets")
	if part := r.rows[1].received[PartKey]; part != "sheet 二月" || r.rows[1].line != 2 {
		t.Errorf("the second row is from %q, line %d", part, r.rows[1].line)
	}
	read(t, sales+"source: {sheet: 二月}", "a.xlsx", book).gives(cleanSales[1])
	read(t, sales+"source: {sheet: copy}", "a.xlsx", book).gives(cleanSales...)
	read(t, sales+`source: {sheet: "*月"}`, "a.xlsx", book).gives(cleanSales...)
	read(t, sales+"source: {sheet: 三月}", "a.xlsx", book).fails(`"三月"`, `"一月", "二月"`)
}

func TestASheetThatLacksOneColumnFailsTheWorkbook(t *testing.T) {
	read(t, sales, "a.xlsx", workbook("S", grid(salesRows...), "T", grid("id|day|sum")).zip()).fails(`sheet "T"`, `lacks "amount"`)
	read(t, sales, "a.xlsx", workbook("S", grid("a|b")).zip()).fails("no header row")
	read(t, sales, "a.xlsx", workbook("S", grid()).zip()).fails("empty")
}

func TestMergedHeadersNameTheirColumns(t *testing.T) {
	book := workbook("S", grid("报表", "门店|一季度||二季度", "|笔数|金额|笔数|金额", "西湖|1|10|2|20")+merged("A1:E1", "A2:A3", "B2:C2", "D2:E2")).zip()
	const shop = "columns: [{name: shop, from: 门店, type: string}, "
	read(t, shop+"{name: q1, from: 一季度 金额, type: int}, {name: q2, from: 二季度 笔数, type: int}]", "a.xlsx", book).gives("西湖|10|2")
	read(t, shop+"{name: sum, from: 金额, type: int}]", "a.xlsx", book).fails(`"一季度 金额" or "二季度 金额"`)
	read(t, shop+"{name: quarter, type: string}, {name: n, type: int}, {name: sum, type: int}]\n"+
		`source: {unpivot: {name: quarter, values: {n: "* 笔数", sum: "* 金额"}}}`, "a.xlsx", book).gives("西湖|一季度|1|10", "西湖|二季度|2|20")
}

func TestCellsMergedDownwardsAreFilledOnRequest(t *testing.T) {
	book := workbook("S", grid("day|amount|id", "20240305|1|A", "20240305|2", "20240305|3")+merged("C2:C3")).zip()
	read(t, sales, "a.xlsx", book).gives("A|2024-03-05|1", "null|2024-03-05|2", "null|2024-03-05|3").notes("`merged`")
	read(t, sales+"source: {merged: fill}", "a.xlsx", book).gives("A|2024-03-05|1", "A|2024-03-05|2", "null|2024-03-05|3")
}

func TestDoubtfulCellsAreNotPassedOver(t *testing.T) {
	book := workbook("S", grid(salesRows[0], "A|20240305|1|shifted", "B|20240305|<c><f>1+1</f></c>", `C|20240305|<c t="e"><v>#N/A</v></c>`, "1.10101199003071E+17")).zip()
	read(t, sales, "a.xlsx", book).gives("line 2 format", "line 3 format", "line 4 amount type", "line 5 format")
}

func TestASheetWithoutAHeaderAndWithAFooter(t *testing.T) {
	book := workbook("S", grid("Sales", salesRows[1], salesRows[2], "Total||1227.5", " ")).zip()
	read(t, sales+"source: {header: false, skip_first: 1, skip_last: 1}", "a.xlsx", book).gives(cleanSales...)
}

func TestSharedStringsThatOutgrowMemoryAreReadBack(t *testing.T) {
	const count = 3000
	var table strings.Builder
	rows, want := []string{"id"}, []string{}
	for i := range count {
		text := fmt.Sprint(i, strings.Repeat("x", 3000+i%7))
		table.WriteString("<si><t>" + text + "</t></si>")
		rows, want = append(rows, fmt.Sprintf(`<c t="s"><v>%d</v></c>`, i)), append(want, text)
	}
	book := workbook("S", grid(rows...)).with("xl/sharedStrings.xml", "<sst>", "<sst>"+table.String())
	read(t, "columns: [{name: id, type: string}]", "a.xlsx", book.zip()).gives(want...)
}
