package layers

import (
	"cmp"
	"context"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/internal/intake"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/model"
)

// withBatch runs work under the lock of a batch's feed, if the batch has this status once the lock is taken.
func (l *Loader) withBatch(ctx context.Context, id int64, status control.Status,
	work func(context.Context, *feedtx.Locked, *control.Batch) error,
) (*control.Batch, error) {
	batch, err := l.Feeds.Control.Batch(ctx, id)
	if err != nil {
		return nil, err
	}
	feed, err := l.project.Feed(batch.Feed)
	if err != nil {
		return nil, err
	}
	err = l.Feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		if batch, err = l.Feeds.Control.Batch(ctx, id); err != nil {
			return err
		}
		if batch.Status != status {
			return message.Error("batch.wrong_status", "batch", id, "status", batch.Status, "wanted", status)
		}
		if err := work(ctx, c, batch); err != nil {
			return err
		}
		return c.ForgetReplaced(ctx)
	})
	if err != nil {
		return nil, err
	}
	if batch, err = l.Feeds.Control.Batch(ctx, id); err == nil && (published(batch) || batch.Status == control.Undone) {
		l.trackAfterBatch(ctx, feed, batch)
	}
	return batch, err
}

// Release publishes a held batch past its tolerances. Its rows are judged again, against DW and
// the dictionaries as they are now. With replace, it withdraws the earlier files of the same names.
func (l *Loader) Release(ctx context.Context, id int64, replace bool) (*control.Batch, error) {
	return l.withBatch(ctx, id, control.Held, func(ctx context.Context, c *feedtx.Locked, batch *control.Batch) error {
		actor, err := c.Control.ActorInFull(ctx, c.Options.Actor)
		if err != nil {
			return err
		}
		batch.ReleasedBy, batch.HeldBecause = actor, batch.Reason
		if feed := cmp.Or(c.Pending, c.Feed); feed.Model != nil {
			if err := l.permitRelease(ctx, c, batch, nil, nil); err != nil {
				return err
			}
			return model.Release(ctx, c, feed, batch)
		}
		if err := outdated(c.Feed, batch, c.Pending != nil, c.Snapshot().Mark); err != nil {
			return err
		}
		if replace && batch.Kind == control.KindLoad && batch.Mode == project.Merge && !c.Feed.ByDate() {
			return project.Usage("batch.replace_under_merge")
		}
		p, err := l.intake.Pipeline.Planner.Plan(ctx, c.Feed, batch.Kind)
		if err != nil {
			return err
		}
		existing, err := c.Reader.Catalogue(ctx, c.Feed)
		if err != nil {
			return err
		}
		o := pipeline.Request{Lenient: true}
		if _, kept := existing[c.Tables.Held(batch, feedtable.PartDeletes)]; kept {
			o.Deletes = &ingest.Input{}
		}
		if replace && !dated.LoadsWhole(c.Feed) && !batch.Mode.Whole() && batch.Kind == control.KindLoad {
			if o.Withdrawn, err = l.sentBefore(ctx, c.Feed, batch); err != nil {
				return err
			}
		}
		if err := l.permitRelease(ctx, c, batch, p.Dictionaries, o.Withdrawn); err != nil {
			return err
		}
		batch.Timings = batch.Timings[:1]
		_, err = l.intake.Pipeline.Run(ctx, c, batch, p, o)
		return err
	})
}

// outdated refuses the release of a batch that was read under another definition, or made of rows that have changed since.
func outdated(feed *project.Feed, batch *control.Batch, redefined bool, mark uint32) error {
	if redefined || batch.FeedVersion != feed.Version() {
		return message.Error("batch.release_definition_changed", "feed", feed.Name, "batch", batch.ID)
	} else if batch.Kind != control.KindLoad && mark > batch.Attempt {
		return message.Error("batch.release_feed_changed", "feed", feed.Name, "batch", batch.ID, "kind", batch.Kind)
	}
	return nil
}

// Unreleasable says why a held batch cannot be released, as far as the ledger tells. It takes no lock.
func (l *Loader) Unreleasable(ctx context.Context, feed *project.Feed, batch *control.Batch) (reason, err error) {
	states, err := l.Feeds.Control.Feeds(ctx)
	if err != nil || feed.Model == nil {
		return outdated(feed, batch, false, states[feed.Name].Snapshot.Mark), err
	}
	moved := func(input *project.Feed) bool {
		return batch.Dictionaries[input.Name] != states[input.Name].Snapshot.Mark
	}
	if batch.FeedVersion != feed.Version() || slices.ContainsFunc(feed.Inputs(), moved) {
		return message.Error("model.release_outdated", "model", feed.Name, "batch", batch.ID), nil
	}
	for _, file := range batch.Files {
		if slices.ContainsFunc(file.Details.Problems, func(p control.ProblemCount) bool { return p.Rule == "key" }) {
			return message.Error("model.release_repeats_key"), nil
		}
	}
	return nil, nil
}

// Discard ends a held batch unpublished. Run then leaves its content alone. A file that its upload has replaced is put back.
func (l *Loader) Discard(ctx context.Context, id int64) (*control.Batch, error) {
	return l.withBatch(ctx, id, control.Held, func(ctx context.Context, c *feedtx.Locked, batch *control.Batch) error {
		if actor, err := c.Control.ActorInFull(ctx, c.Options.Actor); err != nil {
			return err
		} else if err := c.PutBackReplaced(batch); err != nil {
			return err
		} else if err := c.Lock.Discard(ctx, id, control.Discarded, message.Text("batch.discarded", "actor", actor, "reason", batch.Reason)); err != nil {
			return err
		}
		return c.Sweep(ctx)
	})
}

// Withdraws tells whether a release with replace would find an earlier file to withdraw.
func (l *Loader) Withdraws(ctx context.Context, feed *project.Feed, batch *control.Batch) (bool, error) {
	earlier, err := l.sentBefore(ctx, feed, batch)
	return len(earlier) > 0, err
}

// sentBefore ties each of a batch's files to the published ones of which it is a new sending.
func (l *Loader) sentBefore(ctx context.Context, feed *project.Feed, batch *control.Batch) (withdrawn []control.Dependency, err error) {
	if feed.ByDate() {
		files, err := l.Feeds.Control.DatedFiles(ctx, feed, 0)
		for _, file := range batch.Files {
			for _, old := range dated.Of(feed, files).SentAs(file.Name, file.Details.Delivery.PathValues) {
				withdrawn = append(withdrawn, control.Dependency{File: file.Number, On: old.Place})
			}
		}
		return withdrawn, err
	}
	for _, file := range batch.Files {
		earlier, err := l.Feeds.Control.KnownFiles(ctx, feed.Name, []string{file.Name}, nil)
		if err != nil {
			return nil, err
		}
		for _, old := range intake.Replaceable(feed, earlier) {
			withdrawn = append(withdrawn, control.Dependency{File: file.Number, On: old.Place()})
		}
	}
	return withdrawn, nil
}
