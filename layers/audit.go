package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// Audit compares what DW holds of each published batch with the ledger, and its rows with their keys. It returns the number of published rows.
func (l *Loader) Audit(ctx context.Context, feed *project.Feed) (rows int64, err error) {
	err = l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		stored, err := c.countBy(ctx, c.rows, "_attempt")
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
		lost := errors.Join(c.auditKeys(ctx), c.auditTombstones(ctx, batches))
		for _, batch := range batches {
			if got := stored[batch.Attempt]; got > batch.Counts.Loaded || got < batch.Counts.Loaded && !thinned[batch.Attempt] {
				return errors.Join(Loss(fmt.Sprintf("batch %d loaded %d rows, and DW has %d of them", batch.ID, batch.Counts.Loaded, got)), lost)
			}
		}
		rows, err = c.warehouse.Count(ctx, c.view.String())
		return errors.Join(lost, err)
	})
	return rows, err
}
