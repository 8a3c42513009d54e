package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestAWorkbookSurvivesLibreOfficeAndReplays(t *testing.T) {
	t.Parallel()
	u := newATM(t, "")
	u.Write(files{"inbox/b.csv": atmHeader + "0007,05/03/2024 10:07,6200007777770007,D9,7.10,\" 杭州 _x000D_ & <b>\t1/2\"\n"})
	u.does("run")
	u.does("rejects", "export", "atm", "--out", "fix.xlsx").has("rejects", "6")
	book, err := excelize.OpenFile(filepath.Join(u.Dir, "fix.xlsx"))
	must(t, err)
	defer func() { _ = book.Close() }()
	if got, want := book.GetSheetList(), []string{"malformed", "incomplete", "invalid", "unmatched", "conflict"}; !slices.Equal(got, want) {
		t.Errorf("the sheets are %q", got)
	}
	for cell, want := range map[string]bool{"H2": true, "G2": false} {
		id, _ := book.GetCellStyle("invalid", cell)
		if style, _ := book.GetStyle(id); (len(style.Fill.Color) > 0) != want {
			t.Errorf("cell %s has the fill %v", cell, style.Fill)
		}
	}

	// Flat XML is the one format of LibreOffice's in which a test can type.
	u.saveAs("fix.xlsx", "fods")
	if strings.Contains(u.read("fix.fods"), "table:formula") {
		t.Error("LibreOffice took a cell for a formula")
	}
	u.edits("fix.fods", ">2.0O<", ">2.50<", ">D9<", ">D2<", ">D9<", ">D1<")
	u.Remove("fix.xlsx")
	u.saveAs("fix.fods", "xlsx")
	u.does("rejects", "replay", "atm", "fix.xlsx").has(accounts, "published 5 3 0 0 0 2 0")
	u.sees("SELECT * FROM atm WHERE id != 'T1' ORDER BY id", "id card device amount memo",
		"0007 620000******0007 D2 7.10 杭州 _x000D_ & <b>\t1/2", "T2 620000******0002 D2 2.50 =1+1", "T3 620000******0003 D1 3.00 000123456789012345678")
	u.does("rejects", "list", "atm").has("source line", "inbox/a.csv 5", "inbox/a.csv 7", "inbox/a.csv 8")
	u.does("rejects", "corrections", "atm", "--by", "region").has("region corrected_rows corrected_cells", "South 2 2", "West 1 1")
}

func TestARejectKeepsItsSheetThroughReplayAndReprocessing(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": strings.Replace(orders, "inbox/*.csv", "a.xlsx", 1) + "max_rejects: 100%\nkeep_input: true"})
	book := excelize.NewFile()
	for _, sheet := range []string{"East", "West"} {
		_, err := book.NewSheet(sheet)
		must(t, errors.Join(err, book.SetSheetRow(sheet, "A1", &[]string{"id", "day", "amount"}), book.SetSheetRow(sheet, "A2", &[]string{"1", "2024-01-01", "x"})))
	}
	must(t, book.SaveAs(filepath.Join(u.Dir, "a.xlsx")))
	u.does("run")
	u.does("rejects", "replay", "orders")
	ids := u.does("rejects", "list").has("source line", "a.xlsx, sheet East 2", "a.xlsx, sheet West 2").rows("id")
	u.does("rejects", "dismiss", "orders", ids[0])
	u.does("reprocess", "orders", "--from", "2024-01-01", "--to", "2024-01-01")
	u.does("rejects", "list").has("source line", "a.xlsx, sheet West 2")
}
