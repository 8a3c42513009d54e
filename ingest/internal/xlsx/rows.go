package xlsx

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

// rows visits each row of a sheet that holds anything.
func (w *Workbook) rows(part string, visit func(*sheet.Row) error) error {
	r := &rowReader{workbook: w}
	return w.tokens(part, func(token xml.Token) error {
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
	row      sheet.Row
	text     []byte
	// arrayEnds has, for each column, the last row of the latest array formula in it.
	arrayEnds []int

	// The cell being read. Its column counts from 1.
	column   int
	cellType string
	style    sheet.Style
	formula  bool
	hasValue bool
	value    richText
}

func (r *rowReader) start(e xml.StartElement) error {
	switch name := e.Name.Local; {
	case name == "sheetData":
		r.inData = true
	case !r.inData:
	case name == "f":
		r.formula = true
		if markup.Attribute(e, "t") == "array" {
			r.noteArray(markup.Attribute(e, "ref"))
		}
	case name == "v" || name == "is":
		r.hasValue = true
	case name == "row":
		r.row.Reset(r.row.Number + 1)
		r.column = 0
		if number, err := strconv.Atoi(markup.Attribute(e, "r")); err == nil && number > 0 {
			r.row.Number = number
		}
	case name == "c":
		r.column, r.cellType, r.style, r.formula, r.hasValue = r.column+1, markup.Attribute(e, "t"), sheet.Style{}, false, false
		r.value.drain()
		if reference := markup.Attribute(e, "r"); reference != "" {
			r.column, _ = place(reference)
		}
		if r.column < 1 || r.column > sheet.MaxColumns {
			return sheet.Outside(r.row.Number)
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
	stored, index := r.value.drain(), r.column-1
	switch {
	case r.column == 0:
		return sheet.Damaged(message.Error("xlsx.row_in_cell"))
	case r.uncalculated(stored):
		return r.row.Set(index, sheet.Uncalculated, nil)
	case len(stored) == 0:
		return nil
	case r.cellType == "s":
		at, wrong := strconv.ParseInt(string(bytes.TrimSpace(stored)), 10, 64)
		if wrong != nil {
			at = -1
		}
		r.text, err = r.workbook.strings.Append(r.text[:0], at)
		return cmp.Or(err, r.row.Set(index, sheet.Text, r.text))
	case r.cellType == "b":
		return r.row.Set(index, sheet.Text, strconv.AppendBool(r.text[:0], isTrue(string(stored))))
	case r.cellType == "" || r.cellType == "n":
		return r.row.SetNumber(index, bytes.TrimSpace(stored), r.style, r.workbook.date1904)
	}
	return r.row.Set(index, sheet.Text, unescape(stored))
}

// uncalculated tells whether the cell is a formula without a result. Libraries save none, or save a zero
// or an empty text and ask for the workbook to be calculated when it is opened.
func (r *rowReader) uncalculated(stored []byte) bool {
	switch inArray := r.column <= len(r.arrayEnds) && r.row.Number <= r.arrayEnds[r.column-1]; {
	case !r.formula && !inArray:
		return false
	case len(stored) == 0:
		return r.workbook.pending || !r.hasValue || r.cellType != "str" && r.cellType != "inlineStr"
	}
	return r.workbook.pending && r.cellType != "s" && (string(stored) == "0" || string(stored) == "0.0")
}

// noteArray notes the range of an array formula, which is stored in its first cell alone.
func (r *rowReader) noteArray(reference string) {
	_, corner, _ := strings.Cut(reference, ":")
	right, bottom := place(corner)
	for column := max(r.column, 1); column <= min(right, sheet.MaxColumns); column++ {
		r.arrayEnds = append(r.arrayEnds, make([]int, max(0, column-len(r.arrayEnds)))...)
		r.arrayEnds[column-1] = bottom
	}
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
