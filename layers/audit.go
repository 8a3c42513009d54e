package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Audit compares what DW holds of each published batch with the ledger, and its rows with their keys. It returns the number of published rows.
// Loads wait meanwhile, and nothing is changed.
func (l *Loader) Audit(ctx context.Context, feed *project.Feed) (rows int64, err error) {
	err = l.control.Exclusively(ctx, []string{feed.Name}, func() error {
		state, err := l.control.Feed(ctx, feed.Name)
		if err != nil {
			return err
		}
		existing, err := l.catalogue(ctx, feed)
		if err != nil {
			return err
		}
		c := l.custodyOf(feed, control.Unlocked(state))
		if made, err := c.hasTables(ctx, existing); !made {
			return err
		}
		rows, err = c.audit(ctx)
		return err
	})
	return rows, err
}

func (c *custody) audit(ctx context.Context) (int64, error) {
	stored, err := c.countBy(ctx, c.rows, "_attempt")
	if err != nil {
		return 0, err
	}
	batches, err := c.control.Batches(ctx, control.BatchFilter{Feed: c.feed.Name, Status: control.Published, After: c.lock.State.Shape.Since})
	if err != nil {
		return 0, err
	}
	thinned, err := c.control.Thinned(ctx, c.feed.Name)
	if err != nil {
		return 0, err
	}
	lost := errors.Join(c.auditKeys(ctx), c.auditTombstones(ctx, batches))
	for _, batch := range batches {
		if got := stored[batch.Attempt]; got > batch.Counts.Loaded || got < batch.Counts.Loaded && !thinned[batch.Attempt] {
			return 0, errors.Join(Loss(fmt.Sprintf("batch %d loaded %d rows, and DW has %d of them", batch.ID, batch.Counts.Loaded, got)), lost)
		}
	}
	rows, err := c.warehouse.Count(ctx, c.rowsAt(c.snapshot()))
	return rows, errors.Join(lost, err)
}
