package archive

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/warehouse"
)

const rowsPerBlock = 16 << 10

// readParquet calls visit with each block of a file that a manifest describes. The vectors are reused.
func readParquet(from io.ReaderAt, m control.Manifest, visit func([]*warehouse.Vector) error) error {
	file, err := parquet.OpenFile(from, m.Size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	if !parquet.SameNodes(file.Schema(), parquetSchema(m.Feed, m.Schema)) {
		return fmt.Errorf("its columns differ from its manifest's: %w", errAltered)
	}
	vectors := warehouse.Vectors(m.Schema)
	for _, group := range file.RowGroups() {
		if err := readRowGroup(group, vectors, visit); err != nil {
			return err
		}
	}
	return nil
}

func readRowGroup(group parquet.RowGroup, vectors []*warehouse.Vector, visit func([]*warehouse.Vector) error) error {
	columns, values := make([]parquet.ColumnChunkValueReader, len(vectors)), make([]parquet.Value, valuesAtOnce)
	for i, chunk := range group.ColumnChunks() {
		columns[i] = parquet.NewColumnChunkValueReader(chunk)
		defer func() { _ = columns[i].Close() }()
	}
	for left := int(group.NumRows()); left > 0; left -= rowsPerBlock {
		for i, vector := range vectors {
			if err := fill(vector, min(left, rowsPerBlock), columns[i], values); err != nil {
				return fmt.Errorf("read the column %q: %w", vector.Name, err)
			}
		}
		if err := visit(vectors); err != nil {
			return err
		}
	}
	return nil
}

func fill(vector *warehouse.Vector, rows int, from parquet.ValueReader, values []parquet.Value) error {
	var number [16]byte
	width := vector.Width()
	for vector.Reset(); vector.Rows() < rows; {
		n, err := from.ReadValues(values[:min(len(values), rows-vector.Rows())])
		if n == 0 || err != nil && !errors.Is(err, io.EOF) {
			return cmp.Or(err, io.ErrNoProgress)
		}
		for _, value := range values[:n] {
			switch {
			case value.IsNull():
				vector.Append(nil, true)
			case width == 0:
				vector.Append(value.ByteArray(), false)
			case width == len(number):
				slices.Reverse(number[:copy(number[:], value.ByteArray())])
				vector.Append(number[:], false)
			default:
				binary.LittleEndian.PutUint64(number[:], value.Uint64()) // the bits of a value of any kind
				vector.Append(number[:width], false)
			}
		}
	}
	return nil
}
