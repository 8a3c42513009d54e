package export

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/decant-etl/decant/internal/base/message"
)

// excelDigits is how many significant digits a spreadsheet's number keeps.
const excelDigits = 15

// textFormat is that of a cell which keeps what is typed into it as text too.
const textFormat = 49

// sheet streams one table into a workbook. Text is written as text, so no formula runs, and so is
// a number with more digits than Excel keeps. What a sheet cannot hold is refused, never cut.
type sheet struct {
	stream        *excelize.StreamWriter
	heading, text int
	columns       []Column
	rows          int
}

// newSheet starts writing the sheet of this name, and adds it if the workbook lacks it.
func newSheet(book *excelize.File, name string) (*sheet, error) {
	_, err := book.NewSheet(name)
	if err != nil {
		return nil, err
	}
	s := &sheet{}
	if s.heading, err = book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}, NumFmt: textFormat}); err != nil {
		return nil, err
	}
	if s.text, err = book.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return nil, err
	}
	s.stream, err = book.NewStreamWriter(name)
	return s, err
}

// Header implements Writer. The heading row stays in view.
func (s *sheet) Header(columns []Column) error {
	s.columns = columns
	row := headings(columns)
	for i, heading := range row {
		if err := s.stream.SetColWidth(i+1, i+1, float64(min(60, max(14, 3+len(heading.Text))))); err != nil {
			return err
		}
	}
	if err := s.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	return s.styledRow(row, func(int) int { return s.heading })
}

// Row implements Writer.
func (s *sheet) Row(values []Value) error { return s.styledRow(values, func(int) int { return 0 }) }

// styledRow is Row with one of the workbook's styles for each column, or 0 for the usual one.
func (s *sheet) styledRow(values []Value, styleOf func(column int) int) error {
	if s.rows++; s.rows > excelize.TotalRows {
		return message.Error("export.too_many_rows", "limit", excelize.TotalRows)
	}
	cells := make([]any, len(values))
	for i, value := range values {
		if !FitsCell(value.Text) {
			return message.Error("export.cell_too_long", "row", s.rows, "column", s.columns[i].Name, "limit", excelize.TotalCellChars)
		}
		cell := s.cell(value)
		if style := styleOf(i); style != 0 {
			cell.StyleID = style
		}
		cells[i] = cell
	}
	return s.stream.SetRow(fmt.Sprint("A", s.rows), cells)
}

func (s *sheet) cell(value Value) excelize.Cell {
	switch number, fits := value.Float(); {
	case value.Kind == KindNull:
		return excelize.Cell{}
	case value.Kind == KindBool:
		return excelize.Cell{Value: value == Bool(true)}
	case fits:
		return excelize.Cell{Value: number}
	}
	return excelize.Cell{Value: value.Text, StyleID: s.text}
}

// Float gives a number of which a spreadsheet keeps every digit.
func (v Value) Float() (number float64, fits bool) {
	if v.Kind != KindNumber {
		return 0, false
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(v.Text, "-"), ".")
	number, err := strconv.ParseFloat(v.Text, 64)
	return number, err == nil && len(strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "0")) <= excelDigits
}

// FitsCell tells whether a spreadsheet's cell can hold a text.
func FitsCell(text string) bool {
	return len(text) <= excelize.TotalCellChars || len(utf16.Encode([]rune(text))) <= excelize.TotalCellChars
}

// Close completes the sheet. The workbook is its owner's to write and close.
func (s *sheet) Close() error { return s.stream.Flush() }

type workbookWriter struct {
	*sheet
	book *excelize.File
	out  io.Writer
	// name is what the table that is being written was given.
	name string
}

// newXLSX writes a workbook when it is closed. Rows that a sheet cannot hold go on in the next. Large sheets wait in a temporary file.
func newXLSX(out io.Writer) (Writer, error) {
	book := excelize.NewFile()
	first, err := newSheet(book, book.GetSheetName(0))
	return &workbookWriter{first, book, out, book.GetSheetName(0)}, err
}

// Sheet implements Book. A name that is taken, or too long for a sheet, is shortened and numbered.
func (w *workbookWriter) Sheet(name string, columns []Column) (err error) {
	w.name, name = name, fmt.Sprintf("%.*s", excelize.MaxSheetNameLength, name)
	for n := 2; slices.ContainsFunc(w.book.GetSheetList(), func(taken string) bool { return w.rows > 0 && strings.EqualFold(taken, name) }); n++ {
		name = fmt.Sprintf("%.26s %d", w.name, n)
	}
	if w.rows == 0 {
		err = w.book.SetSheetName(w.book.GetSheetName(0), name)
	} else {
		err = w.sheet.Close()
	}
	if err != nil {
		return err
	}
	next, err := newSheet(w.book, name)
	if err != nil {
		return err
	}
	w.sheet = next
	return w.Header(columns)
}

func (w *workbookWriter) Row(values []Value) error {
	if w.rows == excelize.TotalRows {
		if err := w.Sheet(w.name, w.columns); err != nil {
			return err
		}
	}
	return w.sheet.Row(values)
}

func (w *workbookWriter) Close() error {
	err := w.sheet.Close()
	if err == nil {
		err = w.book.Write(w.out)
	}
	return errors.Join(err, w.book.Close())
}
