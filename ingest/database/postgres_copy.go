package database

import (
	"bytes"
	"context"
	"strings"

	"github.com/jackc/pgx/v5/stdlib"
)

// copyOut reads by COPY, whose text needs no conversion.
func copyOut(ctx context.Context, db *DB, query string, visit visitor) error {
	return db.conn.Raw(func(conn any) error {
		_, err := conn.(*stdlib.Conn).Conn().PgConn().CopyTo(ctx, &copyRows{visit: visit}, "COPY ("+query+"\n) TO STDOUT")
		return err
	})
}

// copyRows splits COPY's text format. The protocol sends each row as one message, and so as one write.
type copyRows struct {
	visit visitor
	cells [][]byte
}

func (c *copyRows) Write(row []byte) (int, error) {
	c.cells = c.cells[:0]
	escaped := bytes.IndexByte(row, '\\') >= 0
	for cell := range bytes.SplitSeq(bytes.TrimSuffix(row, []byte{'\n'}), []byte{'\t'}) {
		if escaped {
			cell = unescapeCopy(cell)
		}
		c.cells = append(c.cells, cell)
	}
	return len(row), c.visit(c.cells)
}

// unescapeCopy works in place.
func unescapeCopy(cell []byte) []byte {
	if string(cell) == `\N` {
		return nil
	}
	plain := cell[:0]
	for i := 0; i < len(cell); i++ {
		b := cell[i]
		if b == '\\' && i+1 < len(cell) {
			i++
			if b = cell[i]; strings.IndexByte("bfnrtv", b) >= 0 {
				b = "\b\f\n\r\t\v"[strings.IndexByte("bfnrtv", b)]
			}
		}
		plain = append(plain, b)
	}
	return plain
}
