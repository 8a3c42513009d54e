package warehouse

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
)

// CheckExchange fails unless the server can replace a view in one step, as each commit does. That takes a system call which NFS and old kernels lack.
func (c *Client) CheckExchange(ctx context.Context) error {
	view := Table{c.STG, "_check_" + rand.Text()}
	replace := fmt.Sprintf("CREATE OR REPLACE VIEW %s AS SELECT 1", view)
	err := c.Exec(ctx, replace, replace)
	return cmp.Or(err, c.Exec(ctx, fmt.Sprintf("DROP VIEW IF EXISTS %s SYNC", view)))
}
