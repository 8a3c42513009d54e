package warehouse

import (
	"context"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

const (
	leastRoom = 4 << 20
	// ampleRoom is trusted to last for a second, so that a batch looks once and not for each of its tables.
	ampleRoom = 256 << 20
)

var errDiskFull = message.Error("clickhouse.disk_full")

// Room gives the free and the total bytes of the server's fullest disk.
func (c *Client) Room(ctx context.Context) (free, size uint64, err error) {
	err = c.One(ctx, "SELECT min(free_space), argMin(total_space, free_space) FROM system.disks", &free, &size)
	return free, size, err
}

// RequireRoom comes before a statement that writes a definition. ClickHouse reserves no room for one,
// and a write that fails ends the embedded engine.
func (c *Client) RequireRoom(ctx context.Context) error {
	if at := c.roomyAt.Load(); at != nil && time.Since(*at) < time.Second {
		return nil
	}
	var free *uint64
	switch err := c.One(ctx, "SELECT minOrNull(free_space) FROM system.disks WHERE name = 'default'", &free); {
	case err != nil || free == nil:
		return err
	case *free < leastRoom:
		return errDiskFull
	case *free >= ampleRoom:
		c.roomyAt.Store(new(time.Now()))
	}
	return nil
}

func writesDefinition(statement string) bool {
	return strings.HasPrefix(statement, "CREATE") ||
		strings.HasPrefix(statement, "ALTER") && (strings.Contains(statement, " ADD COLUMN ") || strings.Contains(statement, " MODIFY "))
}
