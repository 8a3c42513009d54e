package ingest

import (
	"bytes"

	"github.com/decant-etl/decant/internal/base/message"
)

// longestFooter has room for a subtotal, a total and a signature.
const longestFooter = 3

// footer holds back a row of totals and the records after it, until it is known whether they end the file.
// Its label and its gaps would make text of a numeric key, and cost the feed its time.
type footer struct {
	line int64
	rows [][][]byte
}

// hold tells whether a record may belong to the footer. If so, keep takes its values next.
func (f *footer) hold(record *Record, first bool) bool {
	if len(f.rows) == 0 {
		if first || !startsAsTotal(record.Cells) {
			return false
		}
		f.line = record.Line
	}
	f.rows = append(f.rows, nil)
	return true
}

func (f *footer) keep(value []byte) {
	last := &f.rows[len(f.rows)-1]
	*last = append(*last, bytes.Clone(value))
}

// release shows the observers what was no footer after all.
func (f *footer) release(observers []*observer) {
	for _, row := range f.rows {
		for i, value := range row {
			observers[i].see(value)
		}
	}
	f.rows = nil
}

func (f *footer) notice() string {
	return message.Text("profile.totals_row", "line", f.line)
}
