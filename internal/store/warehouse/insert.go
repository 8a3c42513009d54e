package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
)

// Block is rows as columns, already in ClickHouse's Native layout.
type Block struct {
	Rows    int
	Columns []BlockColumn
}

// Size counts the bytes of its columns.
func (b Block) Size() (size int64) {
	for _, column := range b.Columns {
		for _, stream := range column.Streams {
			size += int64(len(stream))
		}
	}
	return size
}

// BlockColumn is one column of a Block. Its streams are sent one after another.
type BlockColumn struct {
	Name    string
	Type    string
	Streams [][]byte
}

// wireColumn hands a column's bytes to the driver as they are.
type wireColumn struct {
	rows int
	BlockColumn
}

func (w *wireColumn) Type() proto.ColumnType { return proto.ColumnType(w.BlockColumn.Type) }
func (w *wireColumn) Rows() int              { return w.rows }

func (w *wireColumn) EncodeColumn(b *proto.Buffer) {
	for _, stream := range w.Streams {
		b.PutRaw(stream)
	}
}

func (w *wireColumn) WriteColumn(out *proto.Writer) {
	for _, stream := range w.Streams {
		out.ChainWrite(stream)
	}
}

// Insert streams blocks into a table until next returns io.EOF. A block may be reused once next
// is called again. After an error, some blocks may be stored.
//
// It uses ch-go, on which clickhouse-go is built, because that sends prepared bytes without
// converting each value.
func (c *Client) Insert(ctx context.Context, table Table, next func() (Block, error)) error {
	block, err := next()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	wires := make([]wireColumn, len(block.Columns))
	input := make(proto.Input, len(wires))
	names := make([]string, len(wires))
	load := func(block Block) {
		for i := range wires {
			wires[i].rows = block.Rows
			if block.Rows > 0 {
				wires[i].BlockColumn = block.Columns[i]
			}
		}
	}
	load(block)
	for i := range wires {
		names[i], input[i] = wires[i].Name, proto.InputColumn{Name: wires[i].Name, Data: &wires[i]}
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return explain(ctx, err)
	}
	defer func() { _ = conn.Close() }()
	statement := fmt.Sprintf("INSERT INTO %s (%s) VALUES", table, Names(names...))
	defer trace(statement)()
	return explain(ctx, conn.Do(ctx, ch.Query{Body: statement, Input: input, OnInput: func(context.Context) error {
		block, err := next()
		load(block)
		return err
	}}))
}

func (c *Client) dial(ctx context.Context) (*ch.Client, error) {
	options := ch.Options{
		Address: c.options.Addr[0], Database: c.Published, User: c.options.Auth.Username, Password: c.options.Auth.Password,
		TLS: c.options.TLS, DialTimeout: c.options.DialTimeout,
	}
	if options.TLS == nil {
		options.Dialer = newLingerDialer(options.DialTimeout)
	}
	for name, value := range settingsOf(With(ctx, pinned(c.Zone))) {
		if c.knows(name) {
			options.Settings = append(options.Settings, ch.Setting{Key: name, Value: value})
		}
	}
	// A handshake that is broken off aborts the embedded engine, so a cancellation waits for it.
	return ch.Dial(context.WithoutCancel(ctx), options)
}
