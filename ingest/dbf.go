package ingest

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/dbf"
	"github.com/decant-etl/decant/internal/base/message"
)

// readDBF reads only the fields that are used. A record's line is its number, which counts deleted ones too.
func readDBF(s *source) error {
	table, err := dbf.Open(s.bytes)
	if err != nil {
		return err
	}
	h, err := s.dbfHeader(table.Fields)
	if err != nil {
		return err
	}
	to, err := s.open(h)
	if err != nil {
		return err
	}
	for i, field := range table.Fields {
		if h.used[i] && !field.Readable {
			return message.Error("dbf.field_unreadable", "field", h.names[i])
		}
	}
	record, checked := &Record{Cells: make([][]byte, len(table.Fields))}, s.rowCheck()
	for {
		if record.Line, err = table.Next(); errors.Is(err, io.EOF) {
			return cmp.Or(checked.end(), to.flush())
		} else if err != nil {
			return err
		}
		for i := range table.Fields {
			if h.used[i] {
				field := &table.Fields[i]
				record.Cells[i] = decoded(table.Append(record.Cells[i][:0], field), s.encoding)
				if field.IsNumber() {
					s.localNumber(record.Cells[i])
				}
			}
		}
		record.Raw, record.Malformed = joinCells(record.Cells), nil
		if err := checked.see(record); err != nil {
			return err
		}
		if err := to.add(record); err != nil {
			return err
		}
	}
}

func (s *source) dbfHeader(fields []dbf.Field) (*header, error) {
	var names []string
	for _, field := range fields {
		name := string(trim(decoded(field.Name, s.encoding)))
		if s.survey == nil || field.Readable {
			names = append(names, name)
		}
	}
	h := newHeader(s.wanted, names)
	// A name that is cut inside a character does no harm while the feed's names are found.
	if !h.complete() && checkText([]byte(strings.Join(names, "")), s.encoding, 1) != nil && isUTF8(s.encoding) {
		return nil, notEncoded(s.encoding, 1)
	}
	if len(h.missing) > 0 {
		return nil, lacking("file.header_lacks", h.missing, names)
	}
	return h, nil
}
