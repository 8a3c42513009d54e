package layers

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Upload puts a file at a path among a feed's own, and loads it. A file that cannot be loaded does not stay, nor replace another.
// While it is held, the one that it has replaced is kept for Discard to put back.
func (l *Loader) Upload(ctx context.Context, feed *project.Feed, place, from string, replace bool) ([]*control.Batch, error) {
	drop := dropfolder.Of(l.project, &feed.Source)
	if err := l.permitUpload(ctx, feed, drop.Name(place), place, from, replace); err != nil {
		return nil, err
	}
	placed, err := drop.Put(place, from, replace)
	if err != nil {
		return nil, err
	}
	batches, err := l.loadDelivery(ctx, feed, drop, place)
	ended := func(statuses ...control.Status) bool {
		return slices.ContainsFunc(batches, func(b *control.Batch) bool {
			return b.Feed == feed.Name && b.Kind == control.KindLoad && slices.Contains(statuses, b.Status)
		})
	}
	keep := ended(control.Published, control.Held) || err == nil && !ended(control.Failed)
	if keep && placed.Earlier != "" {
		err = errors.Join(err, l.Feeds.WithFeed(context.WithoutCancel(ctx), feed, func(ctx context.Context, c *feedtx.Locked) error {
			if ended(control.Held) {
				if err := c.KeepReplaced(drop.Name(place), placed.Earlier); err != nil {
					keep = false // or the earlier file would be lost
					return err
				}
			}
			return c.ForgetReplaced(ctx)
		}))
	}
	if keep {
		l.notify(feed, "upload.stored", "file", drop.Name(place))
	} else {
		l.notify(feed, "upload.taken_back", "file", drop.Name(place))
	}
	return batches, errors.Join(err, placed.Settle(keep))
}

// loadDelivery takes a file with the other parts of its snapshot or revision, whose rows it would otherwise end.
func (l *Loader) loadDelivery(ctx context.Context, feed *project.Feed, drop *dropfolder.Drop, place string) ([]*control.Batch, error) {
	own := drop.Named(place, "").Values
	if !feed.Snapshots() && feed.BatchMode() != project.Overwrite && own.Revision == "" {
		return l.Load(ctx, feed, []string{place})
	}
	listed, err := drop.List(ctx, time.Now())
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, other := range listed {
		if feed.Dated() && other.Values != own {
			continue
		} else if other.Waits != "" && other.Path != place {
			return l.Afresh().Run(ctx, feed) // which says what it waits for
		}
		parts = append(parts, other.Path)
	}
	return l.Load(ctx, feed, parts)
}
