package stores

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
)

// lowDisk is the free space below which a load is likely to fail.
const lowDisk = 1 << 30

// Finding is the result of one check of the stores.
type Finding struct {
	Check, Detail string
	Err           error
}

// Examine checks what the promises rest on: durable commits, synchronous inserts, and room.
func (s *Stores) Examine(ctx context.Context) []Finding {
	postgres := Finding{Check: "postgresql"}
	var durable bool
	if postgres.Detail, durable, postgres.Err = s.Control.Describe(ctx); postgres.Err == nil && !durable {
		postgres.Err = errors.New("fsync is off in PostgreSQL, so a power cut can lose the ledger")
	}
	clickhouse, disk := Finding{Check: "clickhouse"}, Finding{Check: "disk"}
	var async bool
	var free uint64
	clickhouse.Err = s.Warehouse.One(ctx, "SELECT version(), toBool(getSetting('async_insert')), min(free_space) FROM system.disks",
		&clickhouse.Detail, &async, &free)
	if async {
		clickhouse.Err = errors.New("ClickHouse overrides async_insert = 0, so it may confirm rows that it has not stored")
	}
	if disk.Detail = humanize.Bytes(free) + " free for ClickHouse"; free < lowDisk {
		disk.Err = fmt.Errorf("only %s", disk.Detail)
	}
	return []Finding{postgres, clickhouse, disk}
}
