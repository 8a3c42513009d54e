package ingest

import (
	"bytes"
	"slices"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

var totalProblem = &coltype.Problem{Rule: RuleTotals, Message: message.New("record.total")}

// isTotal judges a record of a piece that has one of the labels' words.
func (b *builder) isTotal(record *Record) bool {
	if record.Malformed != nil {
		// A report's last line often has fewer cells than its rows.
		cells := record.Cells
		if len(cells) == 0 {
			cells = bytes.Fields(record.Raw)
		}
		return shortRow[record.Malformed.Code] && startsAsTotal(cells) && labelOf(cells).kind > labelTotal
	}
	found := labelOf(record.Cells)
	return found.kind != unlabelled && b.piece.layout.totals.judge(b.placed(b.possibleTotalOf(record, found)))
}

var shortRow = map[message.Code]bool{"record.field_count": true, "record.wrong_width": true, "record.terminator_missing": true}

// skip looks at a record that `skip_last` drops.
func (b *builder) skip(record *Record) {
	if totals := b.piece.layout.totals; totals != nil && record.Malformed == nil {
		totals.skip(b.placed(b.possibleTotalOf(record, labelOf(record.Cells))), headsSummary(namesIn(record.Cells)))
	}
}

func (b *builder) placed(k *possibleTotal) *possibleTotal {
	k.before = b.piece.layout.totals.before(b.piece.place).plus(b.summary())
	k.trailer = k.trailer && len(k.before.last) > 0 && slices.Contains(detailTypes, k.before.last[0])
	return k
}

// summary sums up the piece's data rows so far.
func (b *builder) summary() summary {
	s := summary{rows: b.read - b.totalRows, lastRow: b.last.row, lastLine: b.last.line}
	if s.rows == 0 {
		return s
	}
	for _, c := range b.columns {
		s.columns = append(s.columns, c.summary(b.last.place))
		if c.layout == coltype.LayoutText && !c.ofPath {
			text := packed(c.data[c.lastAt:])
			s.last = append(s.last, string(text.text()))
		}
	}
	return s
}

// addTotal stores a row of totals. Its figures stay text, so that no sum of the file counts them.
func (b *builder) addTotal(record *Record) {
	b.addProblem("", totalProblem)
	for i, c := range b.columns {
		cell := b.cell(record.Cells, b.piece.layout.cells[i])
		if c.Type.Numeric() {
			c.parser.Value = coltype.Value{Null: true}
		} else {
			c.read(cell)
		}
		figures, lastAt := c.figures, c.lastAt
		c.store()
		c.figures, c.lastAt = figures, lastAt
		b.addReceived(uint16(i), cell)
	}
	b.totalRows++
	b.endRow(record, Total, 0, 0, false)
}

// finish ends the piece.
func (b *builder) finish() {
	if totals := b.piece.layout.totals; totals != nil {
		totals.add(b.piece.place, b.summary())
	}
}
