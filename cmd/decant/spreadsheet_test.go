package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// keepsAsText demands that a workbook has a cell with this text, and no formula. It gives the first sheet's rows.
func keepsAsText(t *testing.T, workbook, text string) [][]string {
	t.Helper()
	book, err := excelize.OpenReader(strings.NewReader(workbook))
	must(t, err)
	rows, _ := book.GetRows(book.GetSheetName(0))
	for y, row := range rows {
		if x := slices.Index(row, text); x >= 0 {
			cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
			if formula, _ := book.GetCellFormula(book.GetSheetName(0), cell); formula == "" {
				return rows
			}
		}
	}
	t.Fatalf("no cell has %q as text: %q", text, rows)
	return nil
}

func (u *operator) correctsCell(workbook, from, to string) {
	book, err := excelize.OpenFile(filepath.Join(u.Dir, workbook))
	must(u.t, err)
	for _, sheet := range book.GetSheetList() {
		cells, err := book.SearchSheet(sheet, from)
		must(u.t, err)
		for _, cell := range cells {
			must(u.t, book.SetCellStr(sheet, cell, to))
		}
	}
	must(u.t, book.Save())
	must(u.t, book.Close())
}

// saveAs has LibreOffice open a file of the project and save it in another format.
func (u *operator) saveAs(name, format string) {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), cachedProgram("libreoffice/soffice"), "-env:UserInstallation=file://"+filepath.Join(u.Dir, ".office"), "--headless", "--convert-to", format, name)
	cmd.Dir = u.Dir
	if output, err := cmd.CombinedOutput(); err != nil {
		u.t.Fatalf("LibreOffice (`make test` installs it): %v\n%s", err, output)
	}
}
