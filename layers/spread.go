package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// spreads tells whether the feed's rows and keys belong on the shards. All else stays with the coordinator.
func (c *custody) spreads() bool { return c.warehouse.Sharded() && !c.feed.Dictionary }

// shardingKey only balances the shards. No query counts on where a row is.
func (c *custody) shardingKey(table warehouse.Table) string {
	switch {
	case table == c.keys:
		return "toUInt64(_key)"
	case len(c.feed.Key) == 0:
		return "cityHash64(_attempt, _row)"
	}
	return fmt.Sprintf("cityHash64(toString(tuple(%s)))", warehouse.Names(c.feed.Key...))
}

// spread moves to the shards what is still on the coordinator: a new table, a restored one, or one from before the cluster.
func (c *custody) spread(ctx context.Context) error {
	if !c.spreads() {
		return nil
	}
	existing, err := c.catalogue(ctx, c.feed)
	definitions := definitionsOf(*c.lock.State.Shape, c.feed.Zone)
	if err == nil && !warehouse.IsSpread(existing[c.rows]) {
		err = c.remake(ctx, c.rows, definitions.rows, existing[c.rows], c.storedColumns(), c.storedColumns())
	}
	if err == nil && !warehouse.IsSpread(existing[c.keys]) {
		err = c.remake(ctx, c.keys, definitions.keys, "", "*", "*")
	}
	return err
}
