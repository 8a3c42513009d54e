package layers

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/rebuild"
)

// Times says what a rebuild keeps of a stored time when the zone changes. Without it, that goes by how the source wrote the times.
type Times = rebuild.Times

// Rebuild applies a change of type, key, time or time zone to a feed's stored rows, as one batch. Where a load
// can apply the change by itself there is no batch, a dictionary is just read again, and a model is built.
func (l *Loader) Rebuild(ctx context.Context, feed *project.Feed, times Times) (batches []*control.Batch, err error) {
	if !slices.Contains([]Times{"", rebuild.WallClock, rebuild.Instant}, times) {
		return nil, project.InParameter("times", project.Usage("rebuild.times_invalid", "text", times))
	} else if feed.Dictionary || feed.Model != nil {
		return l.Run(ctx, feed)
	}
	err = l.Feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		if c.Pending == nil {
			return nil
		}
		have := *c.Lock.State.Schema
		if _, refusal := c.Reader.Migration(ctx, c.Pending, have); refusal == nil {
			return nil
		}
		// What is still refused then, a rebuild does not mend.
		checker := c.Reader
		checker.AsRebuilt = true
		if _, err := checker.Migration(ctx, c.Pending, have); err != nil {
			return err
		}
		change, err := feedtable.RebuildOf(c.Pending, have)
		if err != nil {
			return err
		}
		batch, err := rebuild.Rebuilder{Locked: c, Pipeline: l.intake.Pipeline, Times: times}.Run(ctx, change)
		if batch != nil {
			batches = append(batches, batch)
		}
		return err
	})
	if err == nil && slices.ContainsFunc(batches, published) {
		mends, err := l.trackAfter(ctx, feed, mendNone)
		return append(batches, mends...), err
	} else if err != nil || batches != nil {
		return batches, err
	}
	l.notify(feed, "rebuild.not_needed")
	return nil, l.Feeds.WithMigrated(ctx, feed, func(context.Context, *feedtx.Locked) error { return nil })
}
