package htmltable

import (
	"bytes"
	"strconv"

	"github.com/decant-etl/decant/ingest/internal/sheet"
)

// maxNestedText is the most text that a table gives to the cell around it. With more, that cell only lays out the page.
const maxNestedText = 64 << 10

// table places the cells of the tables at one depth of nesting.
type table struct {
	to     *sheet.Recorder
	track  int
	isData func([][]byte) bool

	// sheet has so many rows, of which the last section starts after sectionTop. width is the last row's.
	sheet                   *sheet.Recording
	rows, sectionTop, width int
	// fresh is set until a table's first row shows whether it goes on with the sheet.
	fresh bool
	// text is that of all the table's cells, until it passes maxNestedText.
	text []byte

	row             sheet.Row
	inRow, headings bool
	// merges are the row's, with their rows counted from it.
	merges []sheet.Merge
	// covered has, for each column, how many rows from the current one on are taken by a cell.
	covered []int
	column  int
	cell    cell
}

func (t *table) start() { t.fresh, t.text = true, t.text[:0] }

func (t *table) startCell(heading bool, a attributes) error {
	if err := t.endCell(); err != nil {
		return err
	}
	for t.column < len(t.covered) && t.covered[t.column] > 0 {
		t.column++
	}
	end := t.column + a.columns
	if end > sheet.MaxColumns {
		return sheet.Outside(t.rows + 1)
	}
	t.covered = append(t.covered, make([]int, max(0, end-len(t.covered)))...)
	for i := t.column; i < end; i++ {
		t.covered[i] = max(t.covered[i], a.rows)
	}
	if a.rows > 1 || a.columns > 1 {
		t.merges = append(t.merges, sheet.Merge{Bottom: a.rows - 1, Left: t.column, Right: end - 1})
	}
	t.inRow, t.headings, t.cell = true, t.headings || heading, cell{open: true, attributes: a, text: t.cell.text[:0]}
	return nil
}

func (t *table) endCell() error {
	if !t.cell.open {
		return nil
	}
	t.cell.open, t.row.Number = false, t.rows+1
	if len(t.text) <= maxNestedText {
		t.text = append(append(t.text, ' '), t.cell.text...)
	}
	return t.cell.setIn(&t.row, t.column)
}

func (t *table) endRow() (err error) {
	if err := t.endCell(); err != nil || !t.inRow {
		return err
	}
	width := len(t.covered)
	if t.fresh && width > 0 {
		goesOn := width == t.width && (t.rows == 1 || width == 1 && t.track > 0 || !t.headings && t.isData(t.row.Cells))
		t.fresh = false
		if !goesOn {
			t.rows, t.sectionTop = 0, 0
			t.sheet, err = t.to.Start(strconv.Itoa(len(t.to.Sheets())+1), t.track)
		}
	}
	if !t.fresh && err == nil {
		t.rows++
		t.row.Number, t.width = t.rows, max(width, 1)
		err = t.record()
	}
	for i := range t.covered {
		t.covered[i] = max(0, t.covered[i]-1)
	}
	t.row.Reset(0)
	t.inRow, t.headings, t.merges, t.column = false, false, t.merges[:0], 0
	return err
}

func (t *table) record() error {
	for _, m := range t.merges {
		m.Top, m.Bottom = t.rows, t.rows+m.Bottom
		if err := t.sheet.Merge(m); err != nil {
			return err
		}
	}
	return t.sheet.Add(&t.row)
}

// endSection ends a head, a body or a foot, out of which no cell reaches.
func (t *table) endSection() error {
	if err := t.endRow(); err != nil {
		return err
	}
	if t.sheet != nil {
		t.sheet.EndMerges(t.sectionTop+1, t.rows)
	}
	t.covered, t.sectionTop = t.covered[:0], t.rows
	return nil
}

// span reads a colspan or a rowspan, within the limit that browsers have.
func span(value []byte, most int) int {
	n, _ := strconv.Atoi(string(bytes.TrimSpace(value))) // no number is 1
	return min(max(n, 1), most)
}
