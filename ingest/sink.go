package ingest

import (
	"cmp"

	"github.com/decant-etl/decant/internal/base/message"
)

// sink takes the records under one header. It keeps none of their slices.
type sink interface {
	add(*Record) error
	// flush follows the last record.
	flush() error
}

type discard struct{}

func (discard) add(*Record) error { return nil }
func (discard) flush() error      { return nil }

// open fails on a header that lacks a needed column or has it twice, and notes the columns that are left out.
func (s *source) open(h *header) (to sink, err error) {
	if s.survey != nil {
		return nil, s.survey.take(h)
	}
	if err := h.check(); err != nil {
		return nil, err
	}
	switch {
	case s.divert != nil:
		to, err = s.divert(h)
	case s.settings.Unpivot != nil:
		to, err = s.unpivot(h)
	case s.settings.Pivot != nil:
		to, err = s.pivot(h)
	default:
		to, err = s.layOut(h)
	}
	if unused := h.unused(); err == nil && len(unused) > 0 {
		s.noteLeftOut(unused)
	}
	return to, err
}

func (s *source) noteLeftOut(names []string) {
	s.notice(message.Text("file.columns_left_out", "columns", quoteAll(names)))
}

// pour leaves the splitting of a piece to a worker, unless the sink must see its records in order.
func (s *source) pour(to sink, capacity int, text []byte, records func(emit func(*Record)) error) error {
	if plain, ok := to.(*collector); ok {
		return s.emit(plain.layout, capacity, text, records)
	}
	var refused error
	err := records(func(record *Record) {
		if refused == nil {
			refused = to.add(record)
		}
	})
	return cmp.Or(refused, err)
}
