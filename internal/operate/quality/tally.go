package quality

import (
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/export"
)

// Figures names the columns that follow a row's group.
var Figures = []string{
	"read", "loaded", "unchanged", "duplicate", "filtered", "rejected", "rejected_share",
	"malformed", "incomplete", "invalid", "unmatched", "conflict", "purged", "undated",
	"open", "overdue", "oldest_open_days", "fixed", "dismissed", "due", "late", "missing", "note",
}

// figure is a place in Figures.
type figure int

const (
	readRows figure = iota
	loadedRows
	unchangedRows
	duplicateRows
	filteredRows
	rejectedRows
	rejectedShare
	_ // the five classes go by their names
	_
	_
	_
	_
	purgedRejects
	undatedRows
	openRejects
	overdueRejects
	oldestOpen
	fixedRejects
	dismissedRejects
	dueDeliveries
	lateDeliveries
	missingDeliveries
	note
)

// tally has a line's figures, but for those that follow from others.
type tally [note]int64

func (t tally) read() int64 {
	return t[loadedRows] + t[unchangedRows] + t[duplicateRows] + t[filteredRows] + t[rejectedRows]
}

func (t tally) plus(other tally) tally {
	oldest := max(t[oldestOpen], other[oldestOpen])
	for i := range t {
		t[i] += other[i]
	}
	t[oldestOpen] = oldest
	return t
}

const shareDigits = 6

// values has a cell for each of Figures. The note is null.
func (t tally) values() []export.Value {
	t[readRows] = t.read()
	row := make([]export.Value, len(Figures))
	for i, n := range t {
		row[i] = export.Int(n)
	}
	if row[rejectedShare] = (export.Value{}); t[readRows] > 0 {
		row[rejectedShare] = export.Number(decimal.NewFromInt(t[rejectedRows]).DivRound(decimal.NewFromInt(t[readRows]), shareDigits).String())
	}
	if t[openRejects] == 0 {
		row[oldestOpen] = export.Value{}
	}
	return row
}
