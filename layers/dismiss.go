package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/rejects"
)

// Dismiss closes the open rejects that a filter keeps, as rows that will not be loaded.
// It is a batch of no rows, so that it can be undone. Without such rejects there is none.
func (l *Loader) Dismiss(ctx context.Context, feed *project.Feed, filter rejects.Filter, note string) (batch *control.Batch, dismissed int64, err error) {
	if feed.Model != nil {
		return nil, 0, pipeline.RefuseDerived(feed)
	}
	condition, err := l.Rejects.Condition(ctx, feed, filter.ToChange(), warehouse.Text)
	if err != nil {
		return nil, 0, err
	}
	err = l.Feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		wanted := c.Tables.OpenRejects(c.Snapshot()) + " AND " + condition
		for _, id := range filter.IDs {
			if open, err := c.Warehouse.Count(ctx, fmt.Sprintf("(%s AND id = %s)", wanted, warehouse.Text(id))); err != nil {
				return err
			} else if open == 0 {
				return project.Usage("reject.not_open_see_list", "feed", feed.Name, "id", id)
			}
		}
		if dismissed, err = c.Warehouse.Count(ctx, "("+wanted+")"); err != nil || dismissed == 0 {
			return err
		} else if err := l.permitDismissal(ctx, feed, filter, note); err != nil {
			return err
		}
		batch = c.NewBatch(control.KindDismiss, project.Append, &control.File{Name: message.Text("reject.dismissed", "rejects", dismissed)})
		return c.Transact(ctx, batch, func(tx *feedtx.Tx) error {
			if err := tx.CloseRejects(ctx, feedtable.StateDismissed, note, "0", wanted); err != nil {
				return err
			}
			if _, err := tx.Prepare(ctx, tx.EmptyChange(), false); err != nil {
				return err
			}
			return tx.Commit(ctx, control.Commit{})
		})
	})
	return batch, dismissed, err
}
