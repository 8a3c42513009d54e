package layers

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Upload puts a file at a path among a feed's own, and loads it. A file that cannot be loaded does not stay, nor replace another.
func (l *Loader) Upload(ctx context.Context, feed *project.Feed, place, from string, replace bool) ([]*control.Batch, error) {
	drop := dropfolder.Of(l.project, &feed.Source)
	settle, err := drop.Put(place, from, replace)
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
	if keep {
		l.notify(feed, "upload.stored", "file", drop.Name(place))
	} else {
		l.notify(feed, "upload.taken_back", "file", drop.Name(place))
	}
	return batches, errors.Join(err, settle(keep))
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

// SetAside lists the files of a batch that a person can have loaded again.
func SetAside(feed *project.Feed, batch *control.Batch) []*control.File {
	return slices.DeleteFunc(slices.Clone(batch.Files), func(file *control.File) bool {
		return batch.Kind != control.KindLoad || len(feed.Source.Files) == 0 || file.SHA256 == "" || file.Status != control.Undone && file.Status != control.Discarded
	})
}

// Reload loads a batch's undone or discarded files as they are now, or only the one of this name.
func (l *Loader) Reload(ctx context.Context, feed *project.Feed, batch *control.Batch, name string) ([]*control.Batch, error) {
	var names []string
	var day Day
	for _, file := range SetAside(feed, batch) {
		if name == "" || name == file.Name {
			names, day.Date = append(names, file.Name), file.Details.Delivery.Date
		}
	}
	if names == nil {
		return nil, message.Error("upload.nothing_set_aside", "batch", batch.ID)
	}
	return l.On(day).Load(ctx, feed, names)
}
