package xls

import (
	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

// maxRuns bounds the index of a sheet whose cells are not stored row by row.
const maxRuns = 2_000_000

// worksheet reads a sheet in two passes, since its merged ranges come last and its cells in any order.
type worksheet struct {
	*Workbook
	merges sheet.Merges
	// runs has, for each row, where each run of its cells starts.
	runs [][]int64
	// uncalculated is set if the sheet was saved without being calculated.
	uncalculated bool

	row     sheet.Row
	scratch []byte
}

func (s *worksheet) index(start int64) error {
	s.next = start
	if s.read() && s.kind != typeBOF {
		s.fail()
	}
	for last, runs := -1, 0; s.readOwn(); {
		switch {
		case s.kind == typeUncalced:
			s.uncalculated = true
		case s.kind == typeMergeCells:
			for count := s.uint16(); count > 0 && s.err == nil; count-- {
				if err := s.merges.Add(sheet.Merge{Top: s.uint16() + 1, Bottom: s.uint16() + 1, Left: s.uint16(), Right: s.uint16()}); err != nil {
					return err
				}
			}
		case holdsCells(s.kind):
			row := s.uint16()
			if row == last {
				continue
			}
			if runs++; runs > maxRuns {
				return message.Error("xls.too_scattered", "limit", maxRuns)
			}
			s.runs = append(s.runs, make([][]int64, max(0, row+1-len(s.runs)))...)
			s.runs[row], last = append(s.runs[row], s.at), row
		}
	}
	// Sheets that share their records would be read over and over.
	if s.claimed += s.next - start; s.claimed > s.size {
		s.fail()
	}
	return s.err
}

// readOwn moves to the sheet's next record, past those of a chart on it, and tells whether there is one.
func (s *worksheet) readOwn() bool {
	for charts := 0; s.read(); {
		switch {
		case s.kind == typeBOF:
			charts++
		case charts == 0:
			return s.kind != typeEOF
		case s.kind == typeEOF:
			charts--
		}
	}
	return false
}

func (s *worksheet) rows(visit func(*sheet.Row) error) error {
	for row, runs := range s.runs {
		s.row.Reset(row + 1)
		for _, start := range runs {
			if err := s.readRun(row, start); err != nil {
				return err
			}
		}
		if len(s.row.Cells) > 0 {
			if err := visit(&s.row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *worksheet) readRun(row int, start int64) error {
	for s.next = start; s.readOwn(); {
		if !holdsCells(s.kind) {
			continue
		}
		if s.uint16() != row {
			break
		}
		if err := s.readCells(); err != nil && s.err == nil {
			return err
		}
	}
	return s.err
}
