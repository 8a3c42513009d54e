package warehouse

import (
	"context"
	"errors"
)

// MemoryLimit is the most bytes that the server lets itself use. It is 0 if there is no limit, or the account may not see it.
func (c *Client) MemoryLimit(ctx context.Context) (int64, error) {
	if known := c.memoryLimit.Load(); known != nil {
		return *known, nil
	}
	var limit int64
	err := c.One(ctx, "SELECT toInt64OrZero(any(value)) FROM system.server_settings WHERE name = 'max_server_memory_usage'", &limit)
	if refusal, ok := errors.AsType[*Error](err); err != nil && (!ok || !Denies(refusal.Code)) {
		return 0, err
	}
	c.memoryLimit.Store(&limit)
	return limit, nil
}
