// Package sheet is what the forms of a workbook have in common, so that all of them give the same rows.
package sheet

import (
	"github.com/decant-etl/decant/internal/base/message"
)

// The limits on a workbook.
const (
	MaxColumns = 16384
	// MaxRowBytes bounds the text of a row, and so of a cell.
	MaxRowBytes = 1 << 20
	MaxSheets   = 100_000
)

// The errors for a workbook that is past a limit.
var (
	ErrLongRow = message.Error("sheet.row_too_long", "limit", MaxRowBytes>>20)
	ErrSheets  = message.Error("sheet.too_many_sheets", "limit", MaxSheets)
)

// Sheet is a worksheet, or a table of a web page. It can be read until its workbook is closed.
type Sheet struct {
	Name   string
	Hidden bool
	// Read gives the merged ranges, and a function that visits each row that holds anything, from the top.
	Read func() ([]Merge, Rows, error)
}

// Rows visits the rows of a sheet.
type Rows func(visit func(*Row) error) error

// ColumnName gives the letters of the cell at an index of Row.Cells.
func ColumnName(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return ColumnName(index/26-1) + ColumnName(index%26)
}

// Damaged is the error for a workbook that cannot be read to its end.
func Damaged(cause error) error { return message.Error("sheet.damaged", "cause", cause) }
