package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// Audit compares what DW holds of each published batch with the ledger, and returns the number of published rows.
func (l *Loader) Audit(ctx context.Context, feed *project.Feed) (rows int64, err error) {
	err = l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		stored := map[uint32]int64{}
		err := c.warehouse.Each(ctx, fmt.Sprintf("SELECT _attempt, toInt64(count()) FROM %s GROUP BY _attempt", c.rows), nil, func(row warehouse.Row) error {
			var attempt uint32
			var count int64
			err := row.Scan(&attempt, &count)
			stored[attempt] = count
			return err
		})
		if err != nil {
			return err
		}
		batches, err := c.control.Batches(ctx, control.BatchFilter{Feed: feed.Name, Status: control.Published, After: c.lock.State.Shape.Since})
		if err != nil {
			return err
		}
		thinned, err := c.control.Thinned(ctx, feed.Name)
		if err != nil {
			return err
		}
		for _, batch := range batches {
			if got := stored[batch.Attempt]; got > batch.Counts.Loaded || got < batch.Counts.Loaded && !thinned[batch.Attempt] {
				return fmt.Errorf("batch %d loaded %d rows, and DW has %d of them", batch.ID, batch.Counts.Loaded, got)
			}
		}
		rows, err = c.warehouse.Count(ctx, c.view.String())
		return err
	})
	return rows, err
}
