package export

import (
	"io"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
)

const (
	// rowGroupBytes bounds the values that wait in memory.
	rowGroupBytes = 32 << 20
	// Most readers take decimals of up to usualDigits.
	usualDigits, mostDigits = 38, 76
)

// OrderedGroup keeps the order in which its columns are added, where a parquet.Group sorts them by name.
type OrderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

// Add appends a column.
func (g *OrderedGroup) Add(name string, node parquet.Node) {
	if g.Group == nil {
		g.Group = parquet.Group{}
	}
	g.Group[name], g.fields = node, append(g.fields, parquet.Group{name: node}.Fields()...)
}

// Fields implements parquet.Node.
func (g OrderedGroup) Fields() []parquet.Field { return g.fields }

// encoder gives the value that a cell's text stands for, and whether that is exact.
type encoder func(text string) (value parquet.Value, exact bool)

type rowGroupWriter interface {
	parquet.RowWriter
	io.Closer
	Flush() error
}

type parquetWriter struct {
	to       io.Writer
	out      rowGroupWriter
	columns  []Column
	encoders []encoder
	row      parquet.Row
	waiting  int
}

func (w *parquetWriter) Header(columns []Column) error {
	var root OrderedGroup
	for _, column := range columns {
		if root.Group[column.Name] != nil {
			return message.Error("export.column_repeated", "column", column.Name)
		}
		node, encode := parquetType(column.Type)
		// Plain values, in the first version of pages, are what every reader knows.
		root.Add(column.Name, parquet.Optional(parquet.Encoded(node, &parquet.Plain)))
		w.encoders = append(w.encoders, encode)
	}
	w.columns, w.out = columns, parquet.NewWriter(w.to, parquet.NewSchema("export", root), parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1))
	return nil
}

func (w *parquetWriter) Row(values []Value) error {
	w.row = w.row[:0]
	for i, cell := range values {
		value, defined := parquet.NullValue(), 0
		if cell.Kind != KindNull {
			var exact bool
			if value, exact = w.encoders[i](cell.Text); !exact {
				return message.Error("export.value_inexact", "column", w.columns[i].Name, "value", cell.Text)
			}
			defined = 1
		}
		w.row, w.waiting = append(w.row, value.Level(0, defined, i)), w.waiting+len(cell.Text)+1
	}
	if _, err := w.out.WriteRows([]parquet.Row{w.row}); err != nil || w.waiting < rowGroupBytes {
		return err
	}
	w.waiting = 0
	return w.out.Flush()
}

func (w *parquetWriter) Close() error {
	if w.out == nil {
		return nil
	}
	return w.out.Close()
}

func parquetType(t Type) (parquet.Node, encoder) {
	switch t.Family {
	case Integers:
		return parquet.Int(64), func(text string) (parquet.Value, bool) {
			n, err := strconv.ParseInt(text, 10, 64)
			return parquet.Int64Value(n), err == nil
		}
	case Unsigned:
		return parquet.Uint(64), func(text string) (parquet.Value, bool) {
			n, err := strconv.ParseUint(text, 10, 64)
			return parquet.Int64Value(int64(n)), err == nil
		}
	case Floats:
		return parquet.Leaf(parquet.DoubleType), func(text string) (parquet.Value, bool) {
			x, err := strconv.ParseFloat(text, 64)
			return parquet.DoubleValue(x), err == nil
		}
	case Bools:
		return parquet.Leaf(parquet.BooleanType), func(text string) (parquet.Value, bool) {
			b, err := strconv.ParseBool(text)
			return parquet.BooleanValue(b), err == nil
		}
	case Dates:
		return parquet.Date(), func(text string) (parquet.Value, bool) {
			day, err := time.Parse(time.DateOnly, text)
			return parquet.Int32Value(int32(day.Unix() / (24 * 60 * 60))), err == nil
		}
	case Instants:
		return parquetInstant(t)
	case Decimals:
		return parquetDecimal(t)
	}
	return parquet.String(), func(text string) (parquet.Value, bool) { return parquet.ByteArrayValue([]byte(text)), true }
}

func parquetInstant(t Type) (parquet.Node, encoder) {
	unit, count, back := parquet.Microsecond, time.Time.UnixMicro, time.UnixMicro
	if t.Scale > 6 {
		unit, count, back = parquet.Nanosecond, time.Time.UnixNano, func(n int64) time.Time { return time.Unix(0, n) }
	}
	return parquet.Timestamp(unit), func(text string) (parquet.Value, bool) {
		at, err := time.Parse(time.RFC3339Nano, text)
		return parquet.Int64Value(count(at)), err == nil && back(count(at)).Equal(at)
	}
}

func parquetDecimal(t Type) (parquet.Node, encoder) {
	digits, size := usualDigits, 16
	if t.Digits > usualDigits {
		digits, size = mostDigits, 32
	}
	limit, modulus := decimal.New(1, int32(digits)).BigInt(), new(big.Int).Lsh(big.NewInt(1), uint(8*size))
	return parquet.Decimal(t.Scale, digits, parquet.FixedLenByteArrayType(size)), func(text string) (parquet.Value, bool) {
		number, err := decimal.NewFromString(text)
		number = number.Shift(int32(t.Scale))
		n := number.BigInt()
		exact := err == nil && number.IsInteger() && n.CmpAbs(limit) < 0
		return parquet.FixedLenByteArrayValue(n.Mod(n, modulus).FillBytes(make([]byte, size))), exact // big-endian two's complement
	}
}
