package warehouse

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/decant-etl/decant/internal/project"
)

// Vector is some values of one field, in ClickHouse's Native layout.
type Vector struct {
	project.Field
	rows int
	// nulls has a byte for each row, unless the field is required.
	nulls, data []byte
}

// Vectors makes an empty Vector for each field.
func Vectors(fields []project.Field) []*Vector {
	vectors := make([]*Vector, len(fields))
	for i, field := range fields {
		vectors[i] = &Vector{Field: field}
	}
	return vectors
}

// Width is the size of one value, or 0 for text.
func (v *Vector) Width() int {
	switch {
	case v.Type == project.String:
		return 0
	case v.Type == project.Bool:
		return 1
	case v.Type == project.Date:
		return 4
	case v.Precision > 18:
		return 16
	}
	return 8
}

// Rows counts the values.
func (v *Vector) Rows() int { return v.rows }

// Size is the number of bytes that the values take.
func (v *Vector) Size() int { return len(v.data) }

// Reset empties the vector.
func (v *Vector) Reset() { v.rows, v.nulls, v.data = 0, v.nulls[:0], v.data[:0] }

// Append adds a value: text, or a little-endian number. For a null, its bytes are ignored.
func (v *Vector) Append(value []byte, null bool) {
	if v.rows++; null {
		v.nulls, v.data = append(v.nulls, 1), append(v.data, make([]byte, max(1, v.Width()))...)
		return
	}
	if !v.Required {
		v.nulls = append(v.nulls, 0)
	}
	if v.Type == project.String {
		v.data = binary.AppendUvarint(v.data, uint64(len(value)))
	}
	v.data = append(v.data, value...)
}

// AppendNumbers adds values of the vector's width, none of them null.
func (v *Vector) AppendNumbers(values []byte) {
	rows := len(values) / v.Width()
	if v.rows, v.data = v.rows+rows, append(v.data, values...); !v.Required {
		v.nulls = append(v.nulls, make([]byte, rows)...)
	}
}

// All yields each value as Append takes it.
func (v *Vector) All() iter.Seq2[[]byte, bool] {
	return func(yield func(value []byte, null bool) bool) {
		data, width := v.data, v.Width()
		for i := range v.rows {
			size := width
			if width == 0 {
				length, prefix := binary.Uvarint(data)
				size, data = int(length), data[prefix:]
			}
			if !yield(data[:size], !v.Required && v.nulls[i] != 0) {
				return
			}
			data = data[size:]
		}
	}
}

// BlockOf is vectors of one length as Insert takes them. It shares their bytes.
func (c *Client) BlockOf(vectors []*Vector) Block {
	block := Block{Rows: vectors[0].rows}
	for _, v := range vectors {
		column := BlockColumn{Name: v.Name, Type: BaseType(&v.Field, c.Zone), Streams: [][]byte{v.data}}
		if !v.Required {
			column.Type, column.Streams = NullableType(&v.Field, c.Zone), [][]byte{v.nulls, v.data}
		}
		block.Columns = append(block.Columns, column)
	}
	return block
}

// arriving lets the driver fill a Vector.
type arriving struct {
	*Vector
	wireType string
}

func (a arriving) Type() proto.ColumnType { return proto.ColumnType(a.wireType) }

func (a arriving) DecodeColumn(r *proto.Reader, rows int) (err error) {
	read := func(to []byte, size int) []byte {
		if err == nil {
			to = slices.Grow(to, size)[:len(to)+size]
			err = r.ReadFull(to[len(to)-size:])
		}
		return to
	}
	if a.rows = rows; !a.Required {
		a.nulls = read(a.nulls, rows)
	}
	if a.Width() > 0 {
		a.data = read(a.data, rows*a.Width())
		return err
	}
	// Each text that is still to come has at least a byte, so that many can be read at once without passing the column's end.
	for at, left := len(a.data), rows; err == nil && (left > 0 || at > len(a.data)); {
		a.data = read(a.data, max(at+left-len(a.data), 1))
		for left > 0 && at < len(a.data) {
			length, prefix := binary.Uvarint(a.data[at:])
			if prefix <= 0 {
				break
			}
			at, left = at+prefix+int(length), left-1
		}
	}
	return err
}

// EachBlock calls visit with each block of a query, whose columns are these fields. The vectors are reused.
// The caller must check that all rows came: see errCutShort.
func (c *Client) EachBlock(ctx context.Context, query string, fields []project.Field, visit func([]*Vector) error) error {
	vectors := Vectors(fields)
	var results proto.Results
	for i, column := range c.BlockOf(vectors).Columns {
		results = append(results, proto.ResultColumn{Name: column.Name, Data: arriving{vectors[i], column.Type}})
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return explain(ctx, err)
	}
	defer func() { _ = conn.Close() }()
	defer trace(query)()
	return explain(ctx, conn.Do(ctx, ch.Query{Body: query, Result: results, OnResult: func(_ context.Context, block proto.Block) error {
		if block.Rows == 0 {
			return nil
		}
		return visit(vectors)
	}}))
}
