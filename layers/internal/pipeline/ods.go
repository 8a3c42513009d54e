package pipeline

import (
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// A batch's ODS_TMP lies in ClickHouse's memory, and spills to disk if it outgrows its share of that, or if the batch is held.
// A block takes up to twice its size there, so the share comes to a tenth of the server's limit.
var memoryShare, leastMemory int64 = 20, 16 << 20

// Fill makes a table of ODS_TMP's layout on disk, and reads the inputs into it.
func Fill(ctx context.Context, c *feedtx.Locked, plan *transform.Plan, table warehouse.Table, inputs []ingest.Input, options ingest.Options) ([]ingest.Tally, error) {
	if err := c.Warehouse.Exec(ctx, feedtable.Create(table, plan.ODSDefinition())); err != nil {
		return nil, err
	}
	options.Insert = func(ctx context.Context, next func() (warehouse.Block, error)) error {
		return c.Warehouse.Insert(ctx, table, next)
	}
	return readInputs(ctx, c, plan, inputs, options)
}

func readInputs(ctx context.Context, c *feedtx.Locked, plan *transform.Plan, inputs []ingest.Input, options ingest.Options) (_ []ingest.Tally, err error) {
	if options.DeviceKeys, err = ingest.DeviceKeys(c.Reader.Project, plan.Feed); err != nil {
		return nil, err
	}
	options.Secret = c.Reader.Secrets.Hash
	return ingest.Read(warehouse.With(ctx, blockByBlock), plan.Feed, inputs, options)
}

// blockByBlock stores each block as it arrives; gathering them first would only copy them.
var blockByBlock = warehouse.Settings{"min_insert_block_size_rows": "0", "min_insert_block_size_bytes": "0"}

// fill reads the request's inputs into ODS_TMP.
func (a *attempt) fill(ctx context.Context) ([]ingest.Tally, error) {
	c, plan, disk := a.tx.Locked, a.sql.Plan, a.sql.All
	options := ingest.Options{Size: sizeOf(a.batch), Progress: c.Options.Progress.Advance}
	if c.IsDryRun() { // its tables are read after its attempt, when nothing would notice their loss
		return Fill(ctx, c, plan, disk, a.request.Inputs, options)
	}
	room, err := c.Warehouse.MemoryLimit(ctx)
	if err != nil {
		return nil, err
	}
	if room = max(room/memoryShare, leastMemory); 2*options.Size > room { // text doubles as it is typed
		return Fill(ctx, c, plan, disk, a.request.Inputs, options)
	}
	memory := a.tx.Scratch(c.Warehouse.ODS, "read")
	if err := c.Warehouse.Exec(ctx, feedtable.Create(memory, plan.ODSInMemory())); err != nil {
		return nil, err
	}
	a.sql.ODS, a.sql.All, a.sql.InMemory = memory, memory, true
	var used atomic.Int64
	createOnDisk := sync.OnceValue(func() error { return c.Warehouse.Exec(ctx, feedtable.Create(disk, plan.ODSDefinition())) })
	options.Insert = func(ctx context.Context, next func() (warehouse.Block, error)) error {
		full := false
		err := c.Warehouse.Insert(ctx, memory, func() (warehouse.Block, error) {
			if full = used.Load() > room; full {
				return warehouse.Block{}, io.EOF
			}
			block, err := next()
			used.Add(block.Size())
			return block, err
		})
		if err != nil || !full {
			return err
		} else if err := createOnDisk(); err != nil {
			return err
		}
		return c.Warehouse.Insert(ctx, disk, next)
	}
	tallies, err := readInputs(ctx, c, plan, a.request.Inputs, options)
	var rows int64
	for _, tally := range tallies {
		rows += tally.Read
	}
	if a.tx.ReliesOn(memory, rows); err != nil || used.Load() <= room {
		return tallies, err
	}
	return tallies, a.spill(ctx, rows)
}

// spill adds the rows that are in memory to those on disk, which then has so many.
func (a *attempt) spill(ctx context.Context, rows int64) error {
	memory, disk := a.sql.All, a.tx.Kept(feedtable.PartODS)
	a.sql.ODS, a.sql.All, a.sql.InMemory = disk, disk, false
	a.tx.ReliesOn(disk, rows)
	return a.tx.Warehouse.Exec(warehouse.With(ctx, blockByBlock), feedtable.Create(disk, a.sql.Plan.ODSDefinition()),
		fmt.Sprintf("INSERT INTO %s SELECT * FROM %s", disk, memory), warehouse.Drop(memory))
}
