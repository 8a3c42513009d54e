package archive

import (
	"encoding/binary"
	"io"
	"math"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

const (
	// rowGroupBytes bounds the values that wait in memory, before compression.
	rowGroupBytes = 64 << 20
	valuesAtOnce  = 1024
)

// orderedGroup keeps the feed's order of columns, where a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetSchema(name string, fields []project.Field) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, field := range fields {
		// Plain encoding in the first version of pages is what every reader knows.
		node := parquet.Encoded(parquetType(field), &parquet.Plain)
		if !field.Required {
			node = parquet.Optional(node)
		}
		root.Group[field.Name], root.fields = node, append(root.fields, parquet.Group{field.Name: node}.Fields()...)
	}
	return parquet.NewSchema(name, root)
}

func parquetType(field project.Field) parquet.Node {
	switch field.Type {
	case project.Int:
		return parquet.Int(64)
	case project.Decimal:
		if field.Precision > 18 {
			return parquet.Decimal(field.Scale, field.Precision, parquet.FixedLenByteArrayType(16))
		}
		return parquet.Decimal(field.Scale, 18, parquet.Int64Type)
	case project.Float:
		return parquet.Leaf(parquet.DoubleType)
	case project.Bool:
		return parquet.Leaf(parquet.BooleanType)
	case project.Date:
		return parquet.Date()
	case project.DateTime:
		return parquet.Timestamp(parquet.Microsecond)
	}
	return parquet.String()
}

// parquetWriter turns blocks into a file, column by column on all cores.
type parquetWriter struct {
	*parquet.Writer
	waiting int
	values  [][]parquet.Value
}

func newParquetWriter(to io.Writer, name string, fields []project.Field) *parquetWriter {
	return &parquetWriter{
		Writer: parquet.NewWriter(to, parquetSchema(name, fields), parquet.Compression(&parquet.Zstd), parquet.DataPageVersion(1)),
		values: make([][]parquet.Value, len(fields)),
	}
}

func (w *parquetWriter) writeBlock(vectors []*warehouse.Vector) error {
	var columns errgroup.Group
	columns.SetLimit(min(runtime.GOMAXPROCS(0), 4))
	for i, vector := range vectors {
		w.waiting += vector.Size()
		columns.Go(func() error { return w.writeColumn(i, vector) })
	}
	if err := columns.Wait(); err != nil || w.waiting < rowGroupBytes {
		return err
	}
	w.waiting = 0
	return w.Flush()
}

func (w *parquetWriter) writeColumn(index int, vector *warehouse.Vector) error {
	column, values, width, defined := w.ColumnWriters()[index], w.values[index][:0], vector.Width(), 1
	if vector.Required {
		defined = 0
	}
	for raw, null := range vector.All() {
		if len(values) == valuesAtOnce {
			if _, err := column.WriteRowValues(values); err != nil {
				return err
			}
			values = values[:0]
		}
		if null {
			values = append(values, parquet.NullValue().Level(0, 0, index))
		} else {
			values = append(values, parquetValue(raw, width, vector.Type).Level(0, defined, index))
		}
	}
	w.values[index] = values
	_, err := column.WriteRowValues(values)
	return err
}

func parquetValue(raw []byte, width int, kind project.Type) parquet.Value {
	switch {
	case width == 0:
		return parquet.ByteArrayValue(raw)
	case width == 1:
		return parquet.BooleanValue(raw[0] != 0)
	case width == 4:
		return parquet.Int32Value(int32(binary.LittleEndian.Uint32(raw)))
	case width == 16:
		bigEndian := slices.Clone(raw)
		slices.Reverse(bigEndian)
		return parquet.FixedLenByteArrayValue(bigEndian)
	case kind == project.Float:
		return parquet.DoubleValue(math.Float64frombits(binary.LittleEndian.Uint64(raw)))
	}
	return parquet.Int64Value(int64(binary.LittleEndian.Uint64(raw)))
}
