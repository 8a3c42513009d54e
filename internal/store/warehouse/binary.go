package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

// CopyOut writes columns of a table or a subquery in the RowBinary format, one whole row with each write. It fails unless there are so many.
func (c *Client) CopyOut(ctx context.Context, table fmt.Stringer, columns []string, rows int64, to io.Writer) error {
	query := fmt.Sprintf("SELECT formatRow('RowBinary', %s) AS _binary FROM %s SETTINGS max_block_size = 8192", Names(columns...), table)
	err := c.EachBlock(ctx, query, []project.Field{{Name: "_binary", Type: coltype.String, Required: true}}, func(vectors []*Vector) error {
		for row := range vectors[0].All() {
			if _, err := to.Write(row); err != nil {
				return err
			}
		}
		rows -= int64(vectors[0].Rows())
		return nil
	})
	if err == nil && rows != 0 {
		return errCutShort
	}
	return err
}

// CopyIn inserts whole rows that CopyOut wrote. No trace, query log or error quotes them.
func (c *Client) CopyIn(ctx context.Context, table Table, columns []string, rows []byte) error {
	statement := fmt.Sprintf("INSERT INTO %s (%s) FORMAT RowBinary\n", table, Names(columns...))
	defer trace(statement)()
	bound, _ := bind(With(ctx, Settings{"log_queries": "0"}), nil)
	err := explain(ctx, c.conn.Exec(bound, statement+string(rows)))
	if refusal, ok := errors.AsType[*Error](err); ok {
		refusal.Message = refusal.Kind()
	}
	return err
}
