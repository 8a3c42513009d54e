package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Dismiss closes the open rejects that a filter keeps, as rows that will not be loaded.
// It is a batch of no rows, so that it can be undone. Without such rejects there is none.
func (l *Loader) Dismiss(ctx context.Context, feed *project.Feed, filter RejectFilter, note string) (batch *control.Batch, dismissed int64, err error) {
	condition, err := l.rejectCondition(ctx, feed, filter.toChange(), warehouse.Text)
	if err != nil {
		return nil, 0, err
	}
	err = l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		rejects := c.openRejects(c.snapshot()) + " AND " + condition
		for _, id := range filter.IDs {
			if open, err := c.warehouse.Count(ctx, fmt.Sprintf("(%s AND id = %s)", rejects, warehouse.Text(id))); err != nil {
				return err
			} else if open == 0 {
				return project.UsageError(fmt.Sprintf("%s has no open reject %q; `decant rejects list %[1]s` shows the ids", feed.Name, id))
			}
		}
		if dismissed, err = c.warehouse.Count(ctx, "("+rejects+")"); err != nil || dismissed == 0 {
			return err
		}
		batch = c.newBatch(control.KindDismiss, &plan{dictionaries: map[string]uint32{}}, []*control.File{{Name: fmt.Sprintf("%d dismissed", dismissed)}})
		batch.Mode = project.Append
		return c.transact(ctx, batch, func(a *attempt) error {
			if err := a.closeRejects(ctx, stateDismissed, note, "0", rejects); err != nil {
				return err
			}
			if _, err := a.stageDerived(ctx, a.noChange(), false); err != nil {
				return err
			}
			return a.publish(ctx, control.Commit{Batch: batch})
		})
	})
	return batch, dismissed, err
}
