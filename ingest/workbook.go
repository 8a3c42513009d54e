package ingest

import (
	"archive/zip"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest/internal/xlsx"
	"github.com/decant-etl/decant/internal/base/message"
)

// readWorkbook is reached only by a file that has a workbook's name and not its first bytes.
func readWorkbook(*source) error {
	return message.Error("file.not_a_workbook")
}

func (s *source) readSheets(archive *zip.Reader) error {
	for _, part := range archive.File {
		if err := s.unpack(part.UncompressedSize64); err != nil {
			return err
		}
	}
	if s.file != nil {
		s.file.passes = 2
	}
	if s.survey != nil {
		s.survey.format = "xlsx"
	}
	book, err := xlsx.Open(archive)
	if err != nil {
		return err
	}
	defer book.Close()
	sheets, err := s.chooseSheets(book.Sheets)
	if err != nil {
		return err
	}
	var read, passed []string
	var closest *header
	outer := s.part
	for _, sheet := range sheets {
		if len(book.Sheets) > 1 {
			s.part = partName(outer, "sheet", sheet.Name)
		}
		r := &sheetReader{source: s, name: sheet.Name}
		if err := r.read(book, sheet); errors.Is(err, errOtherSheet) {
			if r.header != nil && r.header.better(closest) {
				closest = r.header
			}
			if len(r.top) > 0 {
				passed = append(passed, sheet.Name)
			}
		} else if err != nil && !errors.Is(err, errSurveyed) {
			return fmt.Errorf("sheet %q: %w", sheet.Name, err)
		} else {
			read = append(read, sheet.Name)
		}
	}
	switch {
	case s.survey != nil:
		return errSurveyed
	case read == nil && closest == nil:
		return errNoHeader
	case read == nil:
		return closest.check()
	case passed != nil:
		s.notice(message.Text("file.sheets_left_out", "sheets", quoteAll(passed)))
	}
	if len(read) > 1 && s.settings.Sheet == nil {
		s.notice(message.Text("file.several_sheets", "sheets", quoteAll(read)))
	}
	return nil
}

// chooseSheets gives the sheets that the feed names, or else those that are not hidden.
func (s *source) chooseSheets(all []xlsx.Sheet) (chosen []xlsx.Sheet, err error) {
	var names, hidden []string
	var wants []want
	for _, name := range s.settings.Sheet {
		wants = append(wants, patternWant(name))
	}
	met := make([]bool, len(wants))
	for _, sheet := range all {
		names = append(names, sheet.Name)
		take := wants == nil && !sheet.Hidden
		for i, w := range wants {
			if w.folded == foldName(sheet.Name) || w.pattern != nil && !sheet.Hidden && w.pattern.MatchString(tidyName(sheet.Name)) {
				take, met[i] = true, true
			}
		}
		if take {
			chosen = append(chosen, sheet)
		} else if wants == nil {
			hidden = append(hidden, sheet.Name)
		}
	}
	if at := slices.Index(met, false); at >= 0 {
		return nil, message.Error("file.sheet_missing", "sheet", wants[at].name, "sheets", quoteAll(names))
	}
	if hidden != nil {
		s.notice(message.Text("file.hidden_sheets", "sheets", quoteAll(hidden)))
	}
	return chosen, nil
}
