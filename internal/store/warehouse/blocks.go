package warehouse

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"github.com/decant-etl/decant/internal/project"
)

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
	a.rows = rows
	if !a.Required {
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
