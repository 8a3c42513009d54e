package xlsx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"

	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/serialdate"
)

// Kind is what a cell holds.
type Kind uint8

// The kinds of cell. Dates, times, truth values and errors are Text.
const (
	Text Kind = iota
	Number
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
}

// maxColumns is the width of a sheet.
const maxColumns = 16384

// Rows visits each row of a sheet that holds anything.
func (w *Workbook) Rows(sheet Sheet, visit func(*Row) error) error {
	r := &rowReader{workbook: w}
	return w.tokens(sheet.part, func(token xml.Token) error {
		switch t := token.(type) {
		case xml.StartElement:
			if err := r.start(t); err != nil {
				return err
			}
		case xml.EndElement:
			switch {
			case t.Name.Local == "sheetData":
				r.inData = false
			case t.Name.Local == "c" && r.inData:
				return r.endCell()
			case t.Name.Local == "row" && r.inData && len(r.row.Cells) > 0:
				return visit(&r.row)
			}
		}
		return r.value.take(token)
	})
}

type rowReader struct {
	workbook *Workbook
	inData   bool
	row      Row
	text     []byte

	// The cell being read. Its column counts from 1.
	column   int
	cellType string
	style    style
	formula  bool
	value    richText
}

func (r *rowReader) start(e xml.StartElement) error {
	switch name := e.Name.Local; {
	case name == "sheetData":
		r.inData = true
	case !r.inData:
	case name == "f":
		r.formula = true
	case name == "row":
		r.row, r.text, r.column = Row{r.row.Number + 1, r.row.Cells[:0], r.row.Kinds[:0]}, r.text[:0], 0
		if number, err := strconv.Atoi(markup.Attribute(e, "r")); err == nil && number > 0 {
			r.row.Number = number
		}
	case name == "c":
		r.column, r.cellType, r.style, r.formula = r.column+1, markup.Attribute(e, "t"), style{}, false
		r.value.drain()
		if reference := markup.Attribute(e, "r"); reference != "" {
			r.column, _ = place(reference)
		}
		if r.column < 1 || r.column > maxColumns {
			return damaged(message.Error("xlsx.cell_outside", "row", r.row.Number))
		}
		if index := markup.Attribute(e, "s"); index != "" {
			if at, err := strconv.Atoi(index); err == nil && at >= 0 && at < len(r.workbook.styles) {
				r.style = r.workbook.styles[at]
			}
		}
	}
	return nil
}

func (r *rowReader) endCell() (err error) {
	stored, start, kind := r.value.drain(), len(r.text), Text
	switch {
	case len(stored) == 0 && r.formula && r.cellType != "str":
		kind = Uncalculated
	case len(stored) == 0:
	case r.cellType == "s":
		r.text, err = r.workbook.strings.appendTo(r.text, stored)
	case r.cellType == "b":
		r.text = strconv.AppendBool(r.text, string(stored) == "1" || string(stored) == "true")
	case r.cellType == "" || r.cellType == "n":
		kind = r.addNumber(bytes.TrimSpace(stored))
	default:
		r.text = append(r.text, unescape(stored)...)
	}
	switch {
	case err != nil || len(r.text) == start && kind != Uncalculated:
		return err
	case len(r.text) > maxRowBytes:
		return fmt.Errorf("row %d: %w", r.row.Number, errLongRow)
	case r.column == 0:
		return damaged(message.Error("xlsx.row_in_cell"))
	}
	for len(r.row.Cells) < r.column {
		r.row.Cells, r.row.Kinds = append(r.row.Cells, nil), append(r.row.Kinds, Text)
	}
	r.row.Cells[r.column-1], r.row.Kinds[r.column-1] = r.text[start:], kind
	return nil
}

func (r *rowReader) addNumber(stored []byte) (kind Kind) {
	if r.style.date || r.style.clock {
		if serial, err := strconv.ParseFloat(string(stored), 64); err == nil {
			var isMoment bool
			shown := serialdate.Style{Date: r.style.date, Clock: r.style.clock}
			if r.text, isMoment = shown.Append(r.text, serial, r.workbook.date1904); isMoment {
				return Text
			}
		}
	}
	start := len(r.text)
	r.text, kind = appendNumber(r.text, stored)
	if zeros := r.style.digits - len(r.text[start:]); zeros > 0 && allDigits(r.text[start:]) {
		r.text = slices.Insert(r.text, start, bytes.Repeat([]byte("0"), zeros)...)
	}
	return kind
}

// place reads a reference such as AB12. Both numbers count from 1, and are 0 where it has none.
func place(reference string) (column, row int) {
	letters := 0
	for ; letters < len(reference) && letters < 4 && (reference[letters]|0x20)-'a' < 26; letters++ {
		column = column*26 + int((reference[letters]|0x20)-'a') + 1
	}
	row, _ = strconv.Atoi(reference[letters:])
	return column, row
}

// ColumnName gives the letters of the cell at an index of Row.Cells.
func ColumnName(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return ColumnName(index/26-1) + ColumnName(index%26)
}
