package ingest

import (
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// layout ties a feed's columns to the cells of an input's records.
type layout struct {
	// cells has, for each column, the cells that are joined to make it. A column that the input lacks has none.
	// A negative number -n stands for the nth of fromPath.
	cells    [][]int
	fromPath [][]byte
	// commaAmbiguous is set where "1,234" may as well mean 1.234.
	commaAmbiguous bool
	ofSheet        bool
	// totals is set for records that are read from a file. pieces counts those that have been cut.
	totals *tableTotals
	pieces int
	// part names the sheet or the member, in a file that has several.
	part []byte
}

// declaredLayout is for records that have one cell for each declared column.
func declaredLayout(feed *project.Feed) *layout {
	l := &layout{cells: make([][]int, len(feed.Columns))}
	for i := range l.cells {
		l.cells[i] = []int{i}
	}
	return l
}

// takeFromPath adds a part of the input's path to a column's cells, if the name stands for one.
func (s *source) takeFromPath(l *layout, column int, from string) bool {
	if !s.reading.feed.FromPath(from) {
		return false
	}
	if s.Values != nil {
		l.fromPath = append(l.fromPath, []byte(s.Values.Fill(from)))
		l.cells[column] = append(l.cells[column], -len(l.fromPath))
	}
	return true
}

// recordLayout is for Records. The cell of a column has those of its parts that are not in the path.
func (s *source) recordLayout() *layout {
	l := declaredLayout(s.reading.feed)
	l.commaAmbiguous = s.CommaAmbiguous
	for i, column := range s.reading.feed.Columns {
		if s.Values == nil || !slices.ContainsFunc(column.From, s.reading.feed.FromPath) {
			continue
		}
		l.cells[i] = nil
		for _, from := range column.From {
			if !s.takeFromPath(l, i, from) && !slices.Contains(l.cells[i], i) {
				l.cells[i] = append(l.cells[i], i)
			}
		}
	}
	return l
}

// cell is one of a record's, or a part of the path. It is nil if the record is too short.
func (l *layout) cell(cells [][]byte, at int) []byte {
	if at < 0 {
		return l.fromPath[-at-1]
	} else if at < len(cells) {
		return cells[at]
	}
	return nil
}

// layOut starts a run of records whose cells h names.
func (s *source) layOut(h *header) (*collector, error) {
	columns := s.reading.feed.Columns
	l := &layout{cells: make([][]int, len(columns)), commaAmbiguous: h.commaAmbiguous, ofSheet: s.ofSheets, part: []byte(s.part)}
	for i, column := range columns {
		for _, from := range column.From {
			if s.takeFromPath(l, i, from) {
				continue
			}
			at, err := h.take(from)
			if err != nil {
				return nil, err
			}
			if at >= 0 {
				l.cells[i] = append(l.cells[i], at)
			}
		}
	}
	if s.settings.OfFiles && s.Messages == nil {
		l.totals = newTableTotals(s.reading.feed, s.part, s.Part != nil)
		s.reading.update(s.index, func(t *Tally) { t.tables = append(t.tables, l.totals) })
	}
	return s.collect(l), nil
}
