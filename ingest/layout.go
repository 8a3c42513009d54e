package ingest

import "github.com/decant-etl/decant/internal/project"

// layout ties a feed's columns to the cells of an input's records.
type layout struct {
	// cells has, for each column, the cells that are joined to make it. A column that the input lacks has none.
	cells [][]int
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

// layOut starts a run of records whose cells h names.
func (s *source) layOut(h *header) (*collector, error) {
	columns := s.reading.feed.Columns
	l := &layout{cells: make([][]int, len(columns)), commaAmbiguous: h.commaAmbiguous, ofSheet: s.ofSheets, part: []byte(s.part)}
	for i, column := range columns {
		for _, from := range column.From {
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
