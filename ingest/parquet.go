package ingest

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/internal/base/message"
)

// readParquet reads only the columns that are used, a page of each at a time. A record's line is its row's number.
func readParquet(s *source) error {
	return s.atRandom(func(from io.ReaderAt, size int64) (err error) {
		defer func() {
			// The library panics on some damaged files.
			if cause := recover(); cause != nil {
				err = damaged(fmt.Errorf("%v", cause))
			}
		}()
		file, err := parquet.OpenFile(from, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		if err != nil {
			return damaged(err)
		}
		return s.readRowGroups(file)
	})
}

// parquetColumn is a column of values that are neither lists nor groups.
type parquetColumn struct {
	name        string
	index, cell int
	spell       formatter
	number      bool
	reader      parquet.ColumnChunkValueReader
	values      []parquet.Value
	batch       [256]parquet.Value
}

func (s *source) readRowGroups(file *parquet.File) error {
	var names []string
	var columns []*parquetColumn
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if spell, number := formatterOf(leaf.Node.Type()); spell != nil && leaf.MaxRepetitionLevel == 0 {
			columns = append(columns, &parquetColumn{name: strings.Join(path, "."), index: leaf.ColumnIndex, cell: len(names), spell: spell, number: number})
			names = append(names, columns[len(names)].name)
		} else {
			s.notice(message.Text("file.parquet_column_unreadable", "column", path[0]))
		}
	}
	h := newHeader(s.wanted, names)
	if len(h.missing) > 0 {
		return lacking("file.parquet_lacks", h.missing, names)
	}
	to, err := s.open(h)
	if err != nil {
		return err
	}
	var used []*parquetColumn
	for _, c := range columns {
		if h.used[c.cell] {
			used = append(used, c)
		}
	}
	record := &Record{Cells: make([][]byte, len(names))}
	for i, group := range file.RowGroups() {
		for _, c := range used {
			if err := s.unpack(uint64(file.Metadata().RowGroups[i].Columns[c.index].MetaData.TotalUncompressedSize)); err != nil {
				return err
			}
		}
		if err := s.readRowGroup(group, used, record, to); err != nil {
			return err
		}
	}
	if record.Line != file.NumRows() {
		return damaged(message.Error("file.parquet_rows_differ", "stated", file.NumRows(), "actual", record.Line))
	}
	return to.flush()
}

func (s *source) readRowGroup(group parquet.RowGroup, columns []*parquetColumn, record *Record, to sink) error {
	for _, c := range columns {
		c.reader, c.values = parquet.NewColumnChunkValueReader(group.ColumnChunks()[c.index]), nil
		defer func() { _ = c.reader.Close() }()
	}
	for range group.NumRows() {
		record.Line, record.Malformed = record.Line+1, nil
		size := 0
		for _, c := range columns {
			value, err := c.next()
			if err != nil {
				return damaged(err)
			}
			cell := record.Cells[c.cell][:0]
			if !value.IsNull() {
				cell = c.spell(cell, value)
			}
			if c.number {
				s.localNumber(cell)
			} else if !utf8.Valid(cell) {
				record.Malformed = message.New("record.not_text", "column", c.name)
				cell = []byte(strings.ToValidUTF8(string(cell), "\uFFFD"))
			}
			record.Cells[c.cell], size = cell, size+len(cell)
		}
		if size > maxRecordBytes {
			return fmt.Errorf("row %d: %w", record.Line, errLongRecord)
		}
		if record.Malformed != nil {
			record.Raw = joinCells(record.Cells)
		}
		if err := to.add(record); err != nil {
			return err
		}
	}
	for _, c := range columns {
		if _, err := c.next(); !errors.Is(err, io.EOF) {
			return damaged(message.Error("file.parquet_extra_values"))
		}
	}
	return nil
}

func (c *parquetColumn) next() (parquet.Value, error) {
	if len(c.values) == 0 {
		n, err := c.reader.ReadValues(c.batch[:])
		c.values = c.batch[:n]
		if n == 0 || err != nil && !errors.Is(err, io.EOF) {
			return parquet.Value{}, fmt.Errorf("read a column: %w", err)
		}
	}
	value := c.values[0]
	c.values = c.values[1:]
	return value, nil
}
