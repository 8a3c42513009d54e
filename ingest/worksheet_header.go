package ingest

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/sheet"
)

// maxHeaderRows is how many rows a header with merged cells may have.
const maxHeaderRows = 4

// findHeader takes the first of the top rows that has every needed name, or else the closest,
// and returns the rows below it.
func (r *sheetReader) findHeader() (below []*sheet.Row, err error) {
	if len(r.top) == 0 {
		return nil, errOtherSheet
	}
	if r.settings.Header.Absent {
		if r.header, err = r.givenHeader(); err == nil {
			r.width = len(r.header.names)
		}
		return r.top, err
	}
	shown := r.shownCells()
	var candidates []*header
	var lines []int
	for i, row := range r.top {
		// A cell that is merged with the next row shows that the header goes on. In data it means nothing.
		next := slices.ContainsFunc(shown[row.Number], func(c shownCell) bool {
			return c.Bottom > row.Number && c.Bottom-c.Top < maxHeaderRows && i+1 < len(r.top) && r.top[i+1].Number <= c.Bottom
		})
		if next {
			continue
		}
		h := r.headerAt(shown, row.Number)
		candidates, lines = append(candidates, h), append(lines, row.Number-r.settings.SkipFirst)
		if h.better(r.header) {
			r.header, r.width, below = h, len(h.names), r.top[i+1:]
		}
		if r.header.complete() {
			break
		}
	}
	if r.survey != nil {
		if r.header = r.survey.likeliest(candidates, lines); r.survey.next.doubted {
			return below, r.checkTop()
		}
	}
	return below, nil
}

// shownCell is a cell as it is seen: the text of the range that it is part of.
type shownCell struct {
	sheet.Merge
	text string
}

// shownCells gives the top rows by number, with their merged ranges filled in.
func (r *sheetReader) shownCells() map[int][]shownCell {
	shown := map[int][]shownCell{}
	for _, row := range r.top {
		for i, text := range namesIn(row.Cells) {
			shown[row.Number] = append(shown[row.Number], shownCell{sheet.Merge{Top: row.Number, Bottom: row.Number, Left: i, Right: i}, text})
		}
	}
	for _, m := range r.merges {
		if m.Left >= len(shown[m.Top]) || shown[m.Top][m.Left].text == "" || shown[m.Top][m.Left].Merge != (sheet.Merge{Top: m.Top, Bottom: m.Top, Left: m.Left, Right: m.Left}) {
			continue
		}
		cell := shownCell{m, shown[m.Top][m.Left].text}
		for number := m.Top; number <= m.Bottom && number < m.Top+maxHeaderRows; number++ {
			for len(shown[number]) <= m.Right {
				shown[number] = append(shown[number], shownCell{})
			}
			for i := m.Left; i <= m.Right; i++ {
				shown[number][i] = cell
			}
		}
	}
	return shown
}

// headerAt reads a row as the last of a header. Cells merged across columns above it name groups
// of columns, unless they span the whole table, as a title does.
func (r *sheetReader) headerAt(shown map[int][]shownCell, number int) *header {
	row := shown[number]
	first := slices.IndexFunc(row, func(c shownCell) bool { return c.text != "" })
	names, full := make([]string, len(row)), make([]string, len(row))
	for i, cell := range row {
		if cell.Left != i || cell.text == "" {
			continue
		}
		path := []string{cell.text}
		for above := cell.Top - 1; len(path) < maxHeaderRows && i < len(shown[above]); {
			group := shown[above][i]
			if group.Left == group.Right || group.Left <= first && group.Right >= len(row)-1 {
				break
			}
			path, above = slices.Insert(path, 0, group.text), group.Top-1
		}
		names[i], full[i] = cell.text, strings.Join(path, " ")
	}
	return groupedHeader(r.wanted, names, full)
}
