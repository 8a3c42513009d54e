package archive

import (
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	// rowGroupBytes bounds the values that wait in memory, before compression.
	rowGroupBytes = 64 << 20
	// dictionaryBytes is where a column of many different values goes over to plain encoding.
	dictionaryBytes = 128 << 10
	valuesAtOnce    = 512
	// wideDecimal is the size of a decimal of more than 18 digits.
	wideDecimal = 16
)

var compression = &zstd.Codec{Level: zstd.SpeedFastest}

func parquetSchema(name string, fields []project.Field) *parquet.Schema {
	var root export.OrderedGroup
	for _, field := range fields {
		// These two encodings, in the first version of pages, are what every reader knows.
		node := parquet.Encoded(field.Definition().Parquet(), &parquet.Plain)
		if field.Type.Categorical() {
			node = parquet.Encoded(field.Definition().Parquet(), &parquet.RLEDictionary)
		}
		if !field.Required {
			node = parquet.Optional(node)
		}
		root.Add(field.Name, node)
	}
	return parquet.NewSchema(name, root)
}

// parquetWriter turns blocks into a file, column by column on all cores.
type parquetWriter struct {
	*parquet.Writer
	workers columnWorkers
	waiting int
	values  [][valuesAtOnce]parquet.Value
	// block is being written by writing, while the next one arrives.
	block   []*warehouse.Vector
	writing errgroup.Group
}

func newParquetWriter(to io.Writer, name string, fields []project.Field) *parquetWriter {
	return &parquetWriter{
		Writer: parquet.NewWriter(to, parquetSchema(name, fields), parquet.Compression(compression), parquet.DataPageVersion(1),
			parquet.DictionaryMaxBytes(dictionaryBytes)),
		block:  warehouse.Vectors(fields),
		values: make([][valuesAtOnce]parquet.Value, len(fields)),
	}
}

// take empties the vectors, and writes them in the background. Call finish in any case.
func (w *parquetWriter) take(vectors []*warehouse.Vector) error {
	if err := w.writing.Wait(); err != nil {
		return err
	}
	for i, vector := range vectors {
		*w.block[i], *vector = *vector, *w.block[i]
		vector.Reset()
	}
	w.writing.Go(func() error { return w.writeBlock(w.block) })
	return nil
}

func (w *parquetWriter) finish() error {
	if err := w.writing.Wait(); err != nil {
		return err
	}
	return w.Close()
}

func (w *parquetWriter) writeBlock(vectors []*warehouse.Vector) error {
	for _, vector := range vectors {
		w.waiting += vector.Size()
	}
	if err := w.workers.each(vectors, w.writeColumn); err != nil || w.waiting < rowGroupBytes {
		return err
	}
	w.waiting = 0
	return w.Flush()
}

func (w *parquetWriter) writeColumn(index int, vector *warehouse.Vector) error {
	column, maker := w.ColumnWriters()[index], newValueMaker(index, vector)
	values, count := &w.values[index], 0
	for raw, null := range vector.All() {
		if count == len(values) {
			if _, err := column.WriteRowValues(values[:]); err != nil {
				return err
			}
			count = 0
		}
		maker.set(&values[count], raw, null)
		count++
	}
	_, err := column.WriteRowValues(values[:count])
	return err
}
