package warehouse

import (
	"context"
	"iter"
)

// Rows yields each row of a query, or an error as the last. A row is good until the next.
func (c *Client) Rows(ctx context.Context, query string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		wanted := true
		err := c.Each(ctx, query, nil, func(row Row) error {
			wanted = yield(row, nil)
			if !wanted {
				return context.Canceled
			}
			return nil
		})
		if err != nil && wanted {
			yield(nil, err)
		}
	}
}
