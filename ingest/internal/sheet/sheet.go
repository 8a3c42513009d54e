// Package sheet is what the forms of a workbook have in common, so that all of them give the same rows.
package sheet

import (
	"cmp"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// The limits on a workbook.
const (
	MaxColumns = 16384
	// MaxRowBytes bounds the text of a row, and so of a cell.
	MaxRowBytes = 1 << 20
	MaxMerges   = 2_000_000
	MaxSheets   = 100_000
)

// The errors for a workbook that is past a limit.
var (
	ErrLongRow = message.Error("sheet.row_too_long", "limit", MaxRowBytes>>20)
	ErrMerges  = message.Error("sheet.too_many_merges", "limit", MaxMerges)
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

// Merge is a range of cells that shows the value of its first. Rows count from 1, and columns are
// indexes of Row.Cells. Both ends are part of it.
type Merge struct{ Top, Bottom, Left, Right int }

// FromTheTop sorts ranges, and drops those that do not lie within a sheet.
func FromTheTop(merges []Merge) []Merge {
	merges = slices.DeleteFunc(merges, func(m Merge) bool {
		return m.Left < 0 || m.Left > m.Right || m.Right >= MaxColumns || m.Top < 1 || m.Top > m.Bottom
	})
	slices.SortFunc(merges, func(a, b Merge) int { return cmp.Compare(a.Top, b.Top) })
	return merges
}

// ColumnName gives the letters of the cell at an index of Row.Cells.
func ColumnName(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return ColumnName(index/26-1) + ColumnName(index%26)
}

// Damaged is the error for a workbook that cannot be read to its end.
func Damaged(cause error) error { return message.Error("sheet.damaged", "cause", cause) }
