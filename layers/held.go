package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func (c *custody) heldBatches(ctx context.Context) ([]*control.Batch, error) {
	return c.control.Batches(ctx, control.BatchFilter{Feed: c.feed.Name, Status: control.Held})
}

// withBatch runs work in custody of a batch's feed, if the batch has this status once the lock is taken.
func (l *Loader) withBatch(ctx context.Context, id int64, status control.Status,
	work func(context.Context, *custody, *control.Batch) error,
) (*control.Batch, error) {
	batch, err := l.control.Batch(ctx, id)
	if err != nil {
		return nil, err
	}
	feed, err := l.project.Feed(batch.Feed)
	if err != nil {
		return nil, err
	}
	err = l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		if batch, err = l.control.Batch(ctx, id); err != nil {
			return err
		}
		if batch.Status != status {
			return fmt.Errorf("batch %d is %s, not %s", id, batch.Status, status)
		}
		return work(ctx, c, batch)
	})
	if err != nil {
		return nil, err
	}
	return l.control.Batch(ctx, id)
}

// Release publishes a held batch past its tolerances. Its rows are judged again, against DW and
// the dictionaries as they are now. With replace, it withdraws the earlier files of the same names.
func (l *Loader) Release(ctx context.Context, id int64, replace bool) (*control.Batch, error) {
	return l.withBatch(ctx, id, control.Held, func(ctx context.Context, c *custody, batch *control.Batch) error {
		if c.pending != nil || batch.FeedVersion != c.feed.Version() {
			return fmt.Errorf("the definition of %s has changed since batch %d was read; `decant run` reads its files again", c.feed.Name, id)
		}
		if batch.Kind != control.KindLoad && c.snapshot().Mark > batch.Attempt {
			return fmt.Errorf("%s has changed since batch %d was held; discard it, and %s again", c.feed.Name, id, batch.Kind)
		}
		if replace && batch.Kind == control.KindLoad && batch.Mode == project.Merge {
			return project.UsageError("under `merge` a file's rows have taken the place of others, so they cannot be withdrawn; release without replace")
		}
		p, err := c.planFor(ctx, c.feed, batch.Kind)
		if err != nil {
			return err
		}
		existing, err := c.catalogue(ctx, c.feed)
		if err != nil {
			return err
		}
		o := order{lenient: true}
		if _, kept := existing[c.inODS(c.feed, batch.Attempt, partDeletes)]; kept {
			o.deletes = &ingest.Input{}
		}
		for _, file := range batch.Files {
			if !replace || batch.Mode.Whole() || batch.Kind != control.KindLoad {
				break
			}
			earlier, err := c.control.KnownFiles(ctx, c.feed.Name, []string{file.Name}, nil)
			if err != nil {
				return err
			}
			for _, old := range c.replaceable(earlier) {
				o.withdrawn = append(o.withdrawn, control.Meeting{File: file.Number, Met: old.Place()})
			}
		}
		batch.Dictionaries, batch.Timings = p.dictionaries, batch.Timings[:1]
		return c.carry(ctx, batch, p, o)
	})
}

// Discard ends a held batch unpublished. Run then leaves its content alone.
func (l *Loader) Discard(ctx context.Context, id int64) (*control.Batch, error) {
	return l.withBatch(ctx, id, control.Held, func(ctx context.Context, c *custody, batch *control.Batch) error {
		if err := c.lock.Discard(ctx, id, control.Discarded, fmt.Sprintf("discarded by %s; %s", c.options.Actor, batch.Reason)); err != nil {
			return err
		}
		return c.sweep(ctx)
	})
}
