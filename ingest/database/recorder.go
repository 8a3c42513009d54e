package database

import (
	"bytes"
	"unicode/utf8"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
)

// recorder turns selected cells into the feed's records, and numbers them.
type recorder struct {
	layout [][]int
	record ingest.Record
}

func (s *Source) recorder() *recorder {
	return &recorder{layout: s.layout, record: ingest.Record{Cells: make([][]byte, len(s.layout))}}
}

func (r *recorder) next(cells [][]byte) *ingest.Record {
	record := &r.record
	record.Line, record.Malformed, record.Raw, record.Tag = record.Line+1, nil, nil, nil
	for i, from := range r.layout {
		if len(from) == 1 {
			record.Cells[i] = cells[from[0]]
		} else {
			record.Cells[i] = record.Cells[i][:0]
			for _, at := range from {
				record.Cells[i] = bytes.TrimSpace(append(append(record.Cells[i], ' '), bytes.TrimSpace(cells[at])...))
			}
		}
		if !utf8.Valid(record.Cells[i]) {
			record.Malformed = message.New("database.value_not_text")
		}
	}
	if record.Malformed != nil {
		record.Raw = bytes.ToValidUTF8(bytes.Join(record.Cells, []byte{'\t'}), []byte("\uFFFD"))
	}
	return record
}
