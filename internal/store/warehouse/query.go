package warehouse

import (
	"context"
	"fmt"

	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"github.com/decant-etl/decant/internal/base/message"
)

// Row is the current row of a result.
type Row interface{ Scan(dest ...any) error }

// Each calls visit for every row of a query.
func (c *Client) Each(ctx context.Context, query string, params Params, visit func(Row) error) error {
	return c.queryWhole(ctx, query, params, func(rows driver.Rows) error {
		for rows.Next() {
			if err := visit(rows); err != nil {
				return err
			}
		}
		return nil
	})
}

// One scans the only row of a query.
func (c *Client) One(ctx context.Context, query string, dest ...any) error {
	return c.one(ctx, query, nil, dest...)
}

func (c *Client) one(ctx context.Context, query string, params Params, dest ...any) error {
	found := false
	err := c.query(ctx, query, params, func(rows driver.Rows) error {
		if found = rows.Next(); found {
			return rows.Scan(dest...)
		}
		return nil
	})
	if err == nil && !found {
		return message.Error("clickhouse.no_row", "query", fmt.Sprintf("%.80s", query))
	}
	return err
}

// Strings returns a query's one column of text.
func (c *Client) Strings(ctx context.Context, query string) ([]string, error) {
	var all []string
	err := c.Each(ctx, query, nil, func(row Row) error {
		all = append(all, "")
		return row.Scan(&all[len(all)-1])
	})
	return all, err
}

// Count counts the rows of a table or a parenthesised query, which a WHERE may follow.
func (c *Client) Count(ctx context.Context, from string) (int64, error) {
	var count int64
	err := c.One(ctx, "SELECT toInt64(count()) FROM "+from, &count)
	return count, err
}

func (c *Client) query(ctx context.Context, query string, params Params, read func(driver.Rows) error) error {
	query = withStandIns(ctx, query)
	defer trace(query)()
	cancellable, cancel := context.WithCancel(ctx)
	defer cancel()
	bound, args := bind(c.withShardSettings(cancellable, query), params)
	rows, err := c.conn.Query(bound, query, args...)
	if err != nil {
		return explain(ctx, err)
	}
	if err := read(rows); err != nil {
		cancel() // or Close would read the rest
		_ = rows.Close()
		return err
	}
	if err := rows.Close(); err != nil {
		return explain(ctx, err)
	}
	return explain(ctx, rows.Err())
}
