package ingest

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// errOtherSheet means that a sheet is empty, or holds something other than the feed's table.
var errOtherSheet = message.Error("file.other_sheet")

// sheetReader turns one sheet's rows into records.
type sheetReader struct {
	*source
	name string
	// decoded is set for a form that is text in some encoding, and so may have bad bytes.
	decoded bool
	checked rowCheck
	merges  []sheet.Merge
	// top has the rows that may be titles or the header, until that is found.
	top    []*sheet.Row
	header *header
	// width is the number of cells that lie under the header.
	width   int
	to      sink
	numbers *numberUses
	// last has the latest rows, while they may be the footer.
	last []*sheet.Row
	// spans are the merged cells that reach down to the current row or further.
	spans []span
}

type span struct {
	sheet.Merge
	text []byte
}

func (r *sheetReader) read(from sheet.Sheet) error {
	merges, rows, err := from.Read()
	r.merges = merges
	if err != nil {
		return err
	}
	err = rows(func(row *sheet.Row) error {
		switch {
		case row.Number <= r.settings.SkipFirst || blank(row.Cells) && !slices.Contains(row.Kinds, sheet.Uncalculated):
			return nil
		case r.to != nil:
			return r.holdBack(row)
		}
		if r.top = append(r.top, copyOf(row)); len(r.top) < maxTitleRows {
			return nil
		}
		return r.start()
	})
	if err == nil && r.to == nil {
		err = r.start()
	}
	for _, row := range r.last {
		if err == nil {
			err = r.add(row, true)
		}
	}
	if err != nil {
		return err
	}
	return cmp.Or(r.checked.end(), r.to.flush())
}

func copyOf(row *sheet.Row) *sheet.Row {
	kept := &sheet.Row{Number: row.Number, Cells: make([][]byte, len(row.Cells)), Kinds: slices.Clone(row.Kinds)}
	for i, cell := range row.Cells {
		kept.Cells[i] = bytes.Clone(cell)
	}
	return kept
}

// start finds the header among the top rows, and passes on those below it.
func (r *sheetReader) start() (err error) {
	below, err := r.findHeader()
	if err != nil {
		return err
	}
	// A sheet that has most of the names is the feed's, and its fault must be known.
	named := slices.ContainsFunc(r.settings.Sheet, func(name string) bool { return foldName(name) == foldName(r.name) })
	if h := r.header; r.survey == nil && !named && !h.complete() && h.found <= len(h.missing) {
		return errOtherSheet
	}
	if r.decoded && !r.header.complete() {
		if err := checkText([]byte(strings.Join(r.header.names, "")), r.encoding, int64(r.top[0].Number)); err != nil {
			return err
		}
	}
	r.ofSheets = true
	if r.to, err = r.open(r.header); err != nil {
		return err
	}
	r.numbers = r.numberUsesUnder(r.header)
	for _, row := range below {
		if err := r.holdBack(row); err != nil {
			return err
		}
	}
	return nil
}

// checkTop finds the bad bytes for which a header may have been missed.
func (r *sheetReader) checkTop() (err error) {
	for _, row := range r.top {
		if r.decoded && err == nil {
			err = checkText(joinCells(row.Cells), r.encoding, int64(row.Number))
		}
	}
	return err
}

func (r *sheetReader) holdBack(row *sheet.Row) error {
	if r.settings.SkipLast == 0 {
		return r.add(row, false)
	}
	if r.last = append(r.last, copyOf(row)); len(r.last) <= r.settings.SkipLast {
		return nil
	}
	row, r.last = r.last[0], r.last[1:]
	return r.add(row, false)
}

func (r *sheetReader) add(row *sheet.Row, skipped bool) error {
	if r.header.isNoRecord(row.Cells) {
		return nil
	}
	record := Record{Line: int64(row.Number), Cells: row.Cells, Skipped: skipped}
	if len(row.Cells) > r.width && !blank(row.Cells[r.width:]) {
		record.Malformed = message.New("record.past_header", "column", sheet.ColumnName(len(row.Cells)-1), "last", sheet.ColumnName(r.width-1))
	}
	for i, kind := range row.Kinds {
		switch {
		case kind == sheet.Text || !r.uses(i):
		case kind == sheet.Uncalculated:
			record.Malformed = uncalculated(i)
		default:
			record.Malformed = cmp.Or(r.readNumber(row, i), record.Malformed)
		}
	}
	r.fillMerged(&record)
	if r.decoded {
		record.Raw = joinCells(record.Cells)
		if err := r.checked.see(&record); err != nil {
			return err
		}
	}
	if record.Malformed != nil {
		record.Raw = joinCells(record.Cells)
	}
	return r.to.add(&record)
}

func (r *sheetReader) uses(cell int) bool { return cell < len(r.header.used) && r.header.used[cell] }

// fillMerged repeats a cell that is merged over several rows, if the feed asks for that. It is
// right for a district's name and wrong for an order's total, so it is no default.
func (r *sheetReader) fillMerged(record *Record) {
	line := int(record.Line)
	for ; len(r.merges) > 0 && r.merges[0].Top <= line; r.merges = r.merges[1:] {
		switch m := r.merges[0]; {
		case m.Top < line || m.Bottom == line || !r.uses(m.Left) || m.Left >= len(record.Cells):
		case r.settings.Merged == project.MergedFill:
			r.spans = append(r.spans, span{m, bytes.Clone(record.Cells[m.Left])})
		case r.settings.Merged == "":
			r.notice(message.Text("file.merged_cells", "column", r.header.full[m.Left]))
		}
	}
	r.spans = slices.DeleteFunc(r.spans, func(s span) bool { return s.Bottom < line })
	for _, s := range r.spans {
		for len(record.Cells) <= s.Left {
			record.Cells = append(record.Cells, nil)
		}
		record.Cells[s.Left] = s.text
	}
}

func uncalculated(column int) *message.Message {
	return message.New("record.formula_uncalculated", "column", sheet.ColumnName(column))
}
