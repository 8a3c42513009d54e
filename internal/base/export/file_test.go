package export

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func saved(t *testing.T, name string, table *Table) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := table.Save(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCSVOpensRightInExcel(t *testing.T) {
	table := &Table{Columns: []Column{{Name: "card", Label: "卡号"}, {Name: "note"}, {Name: "amount"}}}
	table.Add(Text("6222021234567890123"), Text("=1+1"), Number("-12.50"))
	table.Add(Text("-5"), Text("a,\"b\"\nc"), Value{})
	got, err := os.ReadFile(saved(t, "out.CSV", table))
	want := "\ufeff卡号,note,amount\n'6222021234567890123,'=1+1,-12.50\n-5,\"a,\"\"b\"\"\nc\",\n"
	if err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestUnguardRestoresEveryText(t *testing.T) {
	for text, guarded := range map[string]bool{
		"=A1": true, " +1": true, "@x": true, "\tx": true, "-1+2": true, "＝1": true, "'=A1": true, "'-5": true, "123456789012": true,
		"'tis": false, "-5": false, "12345678901": false, "": false, "'": false,
	} {
		cell := text
		if guarded {
			cell = "'" + text
		}
		if needsGuard(text) != guarded || Unguard(cell) != text {
			t.Errorf("%q: guarded is %v, and it reads back as %q", text, needsGuard(text), Unguard(cell))
		}
	}
}

func TestWorkbookKeepsTextAndDigits(t *testing.T) {
	table := &Table{Columns: []Column{{Name: "a", Label: "金额"}, {Name: "b"}, {Name: "c"}, {Name: "d"}, {Name: "e"}}}
	table.Add(Number("1234567890123.450"), Number("99999999999999.99"), Text("=1+1"), Value{}, Text("007_x0041_"))
	book, err := excelize.OpenFile(saved(t, "out.xlsx", table))
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
	if want := []string{"1234567890123.45", "99999999999999.99", "=1+1", "", "007_x0041_"}; rows[0][0] != "金额" || !slices.Equal(rows[1], want) {
		t.Errorf("rows = %q", rows)
	}
	for cell, isText := range map[string]bool{"A2": false, "B2": true, "C2": true} {
		if kind, _ := book.GetCellType("Sheet1", cell); (kind == excelize.CellTypeInlineString) != isText {
			t.Errorf("%s has type %v", cell, kind)
		}
	}
}

func TestOverlongCellIsRefusedAndTheOldFileStays(t *testing.T) {
	table := &Table{Columns: Columns("note")}
	table.Add(Text(strings.Repeat("长", 32767)))
	path := saved(t, "out.xlsx", table)
	before, _ := os.ReadFile(path)
	table.Add(Text(strings.Repeat("x", 32768)))
	if err := table.Save(path); err == nil || !strings.Contains(err.Error(), "row 3, column note") {
		t.Errorf("error = %v", err)
	}
	after, _ := os.ReadFile(path)
	if left, _ := os.ReadDir(filepath.Dir(path)); !slices.Equal(before, after) || len(left) != 1 {
		t.Errorf("the old file changed, or others are left: %v", left)
	}
}
