package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

// readSheets reads the sheets that are the feed's, whatever the form of their workbook.
func (s *source) readSheets(format string, all []sheet.Sheet) error {
	if s.survey != nil {
		s.survey.format = format
	}
	sheets, err := s.chooseSheets(all)
	if err != nil {
		return err
	}
	var read, passed []string
	var closest *header
	var garbled error
	outer := s.part
	for _, one := range sheets {
		if len(all) > 1 {
			s.part = partName(outer, "sheet", one.Name)
		}
		r := &sheetReader{source: s, name: one.Name, decoded: format == "html" || format == "xml", checked: s.rowCheck()}
		if err := r.read(one); errors.Is(err, errOtherSheet) {
			if r.header != nil && r.header.better(closest) {
				closest = r.header
			}
			if len(r.top) > 0 {
				passed, garbled = append(passed, one.Name), cmp.Or(garbled, r.checkTop())
			}
		} else if err != nil && !errors.Is(err, errSurveyed) {
			return fmt.Errorf("sheet %q: %w", one.Name, err)
		} else {
			read = append(read, one.Name)
		}
	}
	switch {
	case s.survey != nil:
		return errSurveyed
	case read == nil && closest == nil:
		return errNoHeader
	case read == nil:
		return cmp.Or(garbled, closest.check())
	case passed != nil:
		s.notice(message.Text("file.sheets_left_out", "sheets", quoteAll(passed)))
	}
	if len(read) > 1 && s.settings.Sheet == nil {
		s.notice(message.Text("file.several_sheets", "sheets", quoteAll(read)))
	}
	return nil
}

// chooseSheets gives the sheets that the feed names, or else those that are not hidden.
func (s *source) chooseSheets(all []sheet.Sheet) (chosen []sheet.Sheet, err error) {
	var names, hidden []string
	var wants []want
	for _, name := range s.settings.Sheet {
		wants = append(wants, patternWant(name))
	}
	met := make([]bool, len(wants))
	for _, one := range all {
		names = append(names, one.Name)
		take := wants == nil && !one.Hidden
		for i, w := range wants {
			if w.folded == foldName(one.Name) || w.pattern != nil && !one.Hidden && w.pattern.MatchString(tidyName(one.Name)) {
				take, met[i] = true, true
			}
		}
		if take {
			chosen = append(chosen, one)
		} else if wants == nil {
			hidden = append(hidden, one.Name)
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
