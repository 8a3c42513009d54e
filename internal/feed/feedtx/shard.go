package feedtx

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// sharded tells whether the feed's rows and keys belong on the shards. All else stays with the coordinator.
func (c *Locked) sharded() bool { return c.Warehouse.Sharded() && !c.Feed.Dictionary }

// shardingKey only balances the shards. No query counts on where a row is.
func (c *Locked) shardingKey(table warehouse.Table) string {
	switch {
	case table == c.Tables.Keys:
		return "toUInt64(_key)"
	case len(c.Feed.Key) == 0:
		return "cityHash64(_attempt, _row)"
	}
	return fmt.Sprintf("cityHash64(toString(tuple(%s)))", warehouse.Names(c.Feed.Key...))
}

// shard moves to the shards what is still on the coordinator: a new table, a restored one, or one from before the cluster.
func (c *Locked) shard(ctx context.Context) error {
	if !c.sharded() {
		return nil
	}
	existing, err := c.Reader.Catalogue(ctx, c.Feed)
	definitions := feedtable.DefinitionsOf(*c.Lock.State.Schema, c.Feed.Zone)
	if err == nil && !warehouse.IsSharded(existing[c.Tables.Rows]) {
		err = c.remake(ctx, c.Tables.Rows, definitions.Rows, existing[c.Tables.Rows], c.Tables.StoredColumns(), c.Tables.StoredColumns())
	}
	if err == nil && !warehouse.IsSharded(existing[c.Tables.Keys]) {
		err = c.remake(ctx, c.Tables.Keys, definitions.Keys, "", "*", "*")
	}
	return err
}
