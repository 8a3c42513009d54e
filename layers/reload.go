package layers

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/inputfile"
)

// setAside lists the files of a batch that only a person can have loaded again.
func setAside(feed *project.Feed, batch *control.Batch) []*control.File {
	return slices.DeleteFunc(slices.Clone(batch.Files), func(file *control.File) bool {
		return batch.Kind != control.KindLoad || len(feed.Source.Files) == 0 || file.SHA256 == "" || file.Status != control.Undone && file.Status != control.Discarded
	})
}

// Reloadable names a batch's undone or discarded files, but for those that a later batch has taken, or that are back at their published content.
func (l *Loader) Reloadable(ctx context.Context, feed *project.Feed, batch *control.Batch) (names []string, err error) {
	for _, file := range setAside(feed, batch) {
		known, err := l.Feeds.Control.KnownFiles(ctx, feed.Name, []string{file.Name}, nil)
		if err != nil {
			return nil, err
		}
		standing := slices.DeleteFunc(known, func(other *control.File) bool {
			return other.Status != control.Published && other.Status != control.Held || other.Details.Delivery.Date != file.Details.Delivery.Date
		})
		if len(standing) == 0 {
			names = append(names, file.Name)
		} else if last := standing[len(standing)-1]; last.Batch < batch.ID && !l.liesInFolder(ctx, last) {
			names = append(names, file.Name)
		}
	}
	return names, nil
}

// liesInFolder tells whether this machine has a file with the content that the register knows. It reads only one of that size.
func (l *Loader) liesInFolder(ctx context.Context, file *control.File) bool {
	path := l.project.Path(file.Name)
	if info, err := os.Stat(path); err != nil || info.Size() != file.Size {
		return false
	}
	content, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = content.Close() }()
	sum, _, err := inputfile.CopyHashing(ctx, io.Discard, content)
	return err == nil && sum == file.SHA256
}

// Reload loads a batch's undone or discarded files as they are now, or only the one of this name.
func (l *Loader) Reload(ctx context.Context, feed *project.Feed, batch *control.Batch, name string) ([]*control.Batch, error) {
	var names []string
	var day Day
	for _, file := range setAside(feed, batch) {
		if name == "" || name == file.Name {
			names, day.Date = append(names, file.Name), file.Details.Delivery.Date
		}
	}
	if names == nil {
		return nil, message.Error("upload.nothing_set_aside", "batch", batch.ID)
	}
	if batch.Status != control.Discarded {
		if err := l.permitReload(ctx, feed, batch, names); err != nil {
			return nil, err
		}
	}
	return l.On(day).Load(ctx, feed, names)
}
