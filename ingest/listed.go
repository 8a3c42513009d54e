package ingest

import (
	"context"
)

// RecordOf makes a record of some texts.
func RecordOf(line int64, cells []string) *Record {
	record := &Record{Line: line, Cells: make([][]byte, len(cells))}
	for i, cell := range cells {
		record.Cells[i] = []byte(cell)
	}
	return record
}

// Listed is an input of these records.
func Listed(name string, records ...*Record) Input {
	return Input{Name: name, Records: func(_ context.Context, emit func(*Record) error) error {
		for _, record := range records {
			if err := emit(record); err != nil {
				return err
			}
		}
		return nil
	}}
}
