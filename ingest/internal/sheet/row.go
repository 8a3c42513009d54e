package sheet

import (
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
)

// Kind is what a cell holds.
type Kind uint8

// The kinds of cell. Dates, times, truth values and errors are Text.
const (
	Text Kind = iota
	Number
	// LongNumber has more whole digits than the 15 that a spreadsheet keeps.
	LongNumber
	// Uncalculated is a formula whose result the file does not hold. Its text is empty.
	Uncalculated
)

// Row has the cells of one row from column A to the last that holds anything.
// Its slices are only good until the next row.
type Row struct {
	// Number counts from 1, as the spreadsheet does.
	Number int
	Cells  [][]byte
	Kinds  []Kind

	text, scratch []byte
}

// Reset starts another row.
func (r *Row) Reset(number int) {
	r.Number, r.Cells, r.Kinds, r.text = number, r.Cells[:0], r.Kinds[:0], r.text[:0]
}

// Set copies a text into the cell at an index.
func (r *Row) Set(index int, kind Kind, text []byte) error {
	switch {
	case index < 0 || index >= MaxColumns:
		return Outside(r.Number)
	case len(r.text)+len(text) > MaxRowBytes:
		return fmt.Errorf("row %d: %w", r.Number, ErrLongRow)
	case len(text) == 0 && kind != Uncalculated && index >= len(r.Cells):
		return nil
	}
	for len(r.Cells) <= index {
		r.Cells, r.Kinds = append(r.Cells, nil), append(r.Kinds, Text)
	}
	r.text = append(r.text, text...)
	r.Cells[index], r.Kinds[index] = r.text[len(r.text)-len(text):len(r.text):len(r.text)], kind
	return nil
}

// SetNumber is Set for a number as it is stored, which its style may make a date or a code.
func (r *Row) SetNumber(index int, stored []byte, style Style, date1904 bool) error {
	var kind Kind
	r.scratch, kind = style.append(r.scratch[:0], stored, date1904)
	return r.Set(index, kind, r.scratch)
}

// Outside is the error for a row with a cell to the right of the last column.
func Outside(row int) error { return Damaged(message.Error("sheet.cell_outside", "row", row)) }
