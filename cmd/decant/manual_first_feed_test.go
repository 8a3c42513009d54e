package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// followsScript starts with an empty folder and a workbook of 200 orders, one with a misspelt amount.
// It types the commands of the page's block that has `init --from`, and gives what each printed.
func followsScript(t *testing.T, page, workbook string) (*operator, map[string]outcome) {
	u, printed := newOperator(t, nil), map[string]outcome{}
	u.Remove("decant.yaml")
	u.Dir = filepath.Join(u.Dir, u.Name) // a new project is named after its folder
	book := excelize.NewFile()
	must(t, book.SetSheetRow("Sheet1", "A1", &[]string{"Order No", "Ordered", "Amount"}))
	for n := range 200 {
		must(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", n+2), &[]string{fmt.Sprint(1001 + n), "2024-03-25", "1.50"}))
	}
	must(t, book.SetCellStr("Sheet1", "C9", "two"))
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(u.Dir, workbook)), 0o755))
	must(t, book.SaveAs(filepath.Join(u.Dir, workbook)))

	blocks := fencedBlock.FindAllString(manualPages(t)[page], -1)
	script := blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "init --from") })]
	for _, args := range blockCalls(t, script, filepath.Dir(u.Dir)) {
		command := strings.Join(args[:min(2, len(args))], " ")
		if command == "rejects replay" {
			u.correctsCell(args[len(args)-1], "two", "2.00")
		}
		if printed[command] = u.types(args...); printed[command].status != exitDone {
			t.Fatalf("%q: exit %d\n%s", args, printed[command].status, printed[command].stderr)
		}
	}
	return u, printed
}

func TestManualFirstFeedInTheREADME(t *testing.T) {
	t.Parallel()
	u, printed := followsScript(t, "README.md", "../orders.xlsx")
	printed["batches show"].says("1 invalid amount")
	printed["sql SELECT count() FROM orders"].says("199")
	u.does("batches", "list").has("id status loaded rejected", "1 published 199 1", "2 undone 1 0")
}

func TestManualFirstFeedInOperations(t *testing.T) {
	t.Parallel()
	u, printed := followsScript(t, "docs/operations.md", "inbox/orders.xlsx")
	printed["batches show"].says("1 invalid amount")
	u.sees("SELECT sum(amount) AS total FROM orders", "total", "298.50")
}
