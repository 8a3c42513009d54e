package export

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/xuri/excelize/v2"
)

// SheetRows is the most that a sheet can hold.
const SheetRows = excelize.TotalRows

// Worklist is a file of rows for people to correct. As a workbook it has named sheets and marked
// cells, and as CSV it is one plain table. It takes the place of its file only when it is saved.
type Worklist struct {
	path    string
	columns []Column
	partial *renameio.PendingFile
	csv     Writer

	book  *excelize.File
	sheet *sheet
	// sheetName is what its caller calls the sheet, and part counts the sheets of that name.
	sheetName       string
	part, sheetRows int
	marked, aside   int
}

// NewWorklist starts a file, in the format of its name: csv or xlsx. No sheet gets more than sheetRows, with its heading.
func NewWorklist(path string, columns []Column, sheetRows int) (w *Worklist, err error) {
	w = &Worklist{path: path, columns: columns, sheetRows: sheetRows}
	if w.partial, err = renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return nil, writeError(path, err)
	}
	if FormatOf(path) == "csv" {
		w.csv = newCSV(w.partial)
		return w, w.csv.Header(columns)
	}
	w.book = excelize.NewFile()
	w.marked, err = w.book.NewStyle(&excelize.Style{NumFmt: textFormat, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"FFC7CE"}}})
	if err == nil {
		w.aside, err = w.book.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Italic: true, Color: "6B6B6B"}})
	}
	return w, err
}

// Task adds a row to a sheet, with some columns marked. The rows of one sheet must come together.
// What a sheet cannot hold goes on in "NAME 2", and a task stays with its aside.
func (w *Worklist) Task(sheet string, row []Value, marked map[int]bool) error {
	if w.csv != nil {
		return w.csv.Row(row)
	}
	if sheet != w.sheetName || w.sheet.rows+2 > w.sheetRows {
		if err := w.turnTo(sheet); err != nil {
			return err
		}
	}
	return w.sheet.styledRow(row, func(column int) int {
		if marked[column] {
			return w.marked
		}
		return 0
	})
}

// Aside adds a row that is only there to compare the last task with.
func (w *Worklist) Aside(row []Value) error {
	if w.csv != nil {
		return w.csv.Row(row)
	}
	return w.sheet.styledRow(row, func(int) int { return w.aside })
}

func (w *Worklist) turnTo(name string) (err error) {
	if name != w.sheetName {
		w.sheetName, w.part = name, 0
	}
	if w.part++; w.part > 1 {
		name = fmt.Sprint(name, " ", w.part)
	}
	if w.sheet == nil {
		err = w.book.SetSheetName(w.book.GetSheetName(0), name)
	} else {
		err = w.sheet.Close()
	}
	if err != nil {
		return err
	}
	if w.sheet, err = newSheet(w.book, name); err != nil {
		return err
	}
	return w.sheet.Header(w.columns)
}

// Save completes the file.
func (w *Worklist) Save() error {
	defer w.Abandon()
	if err := w.finish(w.partial); err != nil {
		return writeError(w.path, err)
	}
	return writeError(w.path, w.partial.CloseAtomicallyReplace())
}

func (w *Worklist) finish(out io.Writer) error {
	if w.csv != nil {
		return w.csv.Close()
	}
	if w.sheet == nil {
		if err := w.turnTo("none"); err != nil {
			return err
		}
	}
	if err := w.sheet.Close(); err != nil {
		return err
	}
	return w.book.Write(out)
}

// Abandon frees what an unsaved Worklist holds. It does nothing for a saved or a nil one.
func (w *Worklist) Abandon() {
	if w == nil {
		return
	}
	_ = w.partial.Cleanup()
	if w.book != nil {
		_ = w.book.Close()
	}
}
