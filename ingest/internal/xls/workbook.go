// Package xls reads the binary workbooks of Excel 97 to 2003 (BIFF8).
//
// The Go libraries for them cannot stand in: they hold a whole workbook in memory, and lose the results of formulas.
package xls

import (
	"io"

	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/spool"
)

// Workbook is an open XLS file.
type Workbook struct {
	// Sheets leaves out charts and macros.
	Sheets []sheet.Sheet

	records
	unwrapped *spool.Spool
	strings   *sheet.Strings
	styles    []sheet.Style
	date1904  bool
	// calculated is set if the file names the engine that calculated it, as those from libraries do not.
	calculated bool
	// claimed is how much of the stream the sheets that were read take up.
	claimed, size int64
}

// Open reads what the sheets share. Close the workbook after use.
func Open(file io.ReaderAt, size int64) (*Workbook, error) {
	w := &Workbook{records: records{stream: file}, size: size, unwrapped: spool.New(4 << 20), strings: sheet.NewStrings()}
	if string(w.bytesAt(0, len(magicContainer))) == magicContainer {
		w.records = records{stream: w.unwrapped, err: unwrap(w.unwrapped, file, size)}
	}
	if err := w.readGlobals(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Close frees the stream and the shared strings.
func (w *Workbook) Close() {
	w.unwrapped.Close()
	w.strings.Close()
}

func (w *Workbook) readGlobals() error {
	const biff8, maxStyles = 0x600, 1 << 16
	if w.read() && (w.kind != typeBOF || w.uint16() != biff8) {
		return errTooOld
	}
	custom, formats := map[int]sheet.Style{}, []int{}
	for w.read() && w.kind != typeEOF {
		switch w.kind {
		case typeFilePass:
			return errPassword
		case typeDate1904:
			w.date1904 = w.uint16() != 0
		case typeRecalcID:
			w.take(4)
			w.calculated = w.uint32() != 0
		case typeFormat:
			id := w.uint16()
			custom[id] = sheet.StyleOfCode(string(w.text(w.uint16())))
		case typeXF:
			w.take(2)
			if len(formats) < maxStyles {
				formats = append(formats, w.uint16())
			}
		case typeSST:
			w.readStrings()
		case typeBoundSheet8:
			w.listSheet()
			if len(w.Sheets) > sheet.MaxSheets {
				return sheet.ErrSheets
			}
		}
	}
	for _, id := range formats {
		style, ok := custom[id]
		if !ok {
			style = sheet.BuiltInStyle(id)
		}
		w.styles = append(w.styles, style)
	}
	if w.err == nil && w.Sheets == nil {
		return message.Error("sheet.none")
	}
	return w.err
}

func (w *Workbook) listSheet() {
	start, hidden, isWorksheet := int64(w.uint32()), w.uint8()&3 != 0, w.uint8() == 0
	name := string(w.text(w.uint8()))
	if isWorksheet {
		w.Sheets = append(w.Sheets, sheet.Sheet{Name: name, Hidden: hidden, Read: func() ([]sheet.Merge, sheet.Rows, error) {
			s := &worksheet{Workbook: w}
			if err := s.index(start); err != nil {
				return nil, nil, err
			}
			return s.merges.FromTheTop(), s.rows, nil
		}})
	}
}

// readStrings goes by the records and not by their stated count, which some writers get wrong.
// A cell that points past the last string fails the workbook.
func (w *Workbook) readStrings() {
	for w.take(8); w.err == nil; {
		if len(w.data) > 0 {
			text := w.text(w.uint16())
			if w.err == nil {
				w.err = w.strings.Add(text)
			}
		} else if w.read() && w.kind != typeContinue {
			w.next = w.at
			return
		}
	}
}
