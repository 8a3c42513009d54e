package layers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/inputfile"
	"github.com/decant-etl/decant/layers/rejects"
)

// Review is shown what a release, an undo or a correction is about to do. Its error stops the change.
// But for an upload or a reload, it runs under the feed's lock, so nothing can come between it and the change.
type Review func(context.Context, *control.Effect) error

// Reviewed gives a Loader that asks review before each such change. Any other refuses those that need approval.
func (l *Loader) Reviewed(review Review) *Loader {
	other := *l
	other.review = review
	return &other
}

// permit stands before each change that may need a second person, so that no caller can go around it.
func (l *Loader) permit(ctx context.Context, kind project.Approval, feed *project.Feed, describe func(*control.Effect) error) error {
	if dryRun := l.intake.Pipeline.Examples != nil; dryRun || l.review == nil && !l.project.NeedsApproval(kind) {
		return nil
	} else if l.review == nil {
		return message.Error("approval.needed")
	}
	effect := &control.Effect{}
	if err := describe(effect); err != nil {
		return err
	}
	effect.Pin(effect.Summary + feed.Version())
	return l.review(ctx, effect)
}

func accountsOf(counts control.Counts) map[string]string {
	return map[string]string{"read": fmt.Sprint(counts.Read), "loaded": fmt.Sprint(counts.Loaded), "rejected": fmt.Sprint(counts.Rejected)}
}

// permitRelease pins all by which the rows are judged again. Later batches do not matter to one that only adds rows.
func (l *Loader) permitRelease(ctx context.Context, c *feedtx.Locked, batch *control.Batch, dictionaries map[string]uint32, withdrawn []control.Dependency) error {
	return l.permit(ctx, project.ApproveRelease, c.Feed, func(e *control.Effect) error {
		e.Batch = batch.ID
		e.Summary = message.Text("approval.release", "batch", batch.ID, "feed", batch.Feed, "loaded", batch.Counts.Loaded, "rejected", batch.Counts.Rejected,
			"deleted", batch.Counts.Deleted, "withdrawn", len(withdrawn), "reason", batch.Reason)
		if c.Feed.Model != nil {
			e.Summary = message.Text("approval.release_build", "batch", batch.ID, "model", batch.Feed, "rows", batch.Counts.Read, "reason", batch.Reason)
		} else {
			for _, file := range batch.Files {
				e.Add(control.Difference{Key: file.Name, After: accountsOf(file.Counts)})
			}
		}
		e.Pin(fmt.Sprint(batch.Attempt, dictionaries, withdrawn))
		if batch.Mode != project.Append || c.Feed.ByDate() {
			e.Pin(fmt.Sprint(c.Snapshot().Mark))
		}
		return nil
	})
}

func (l *Loader) permitUndo(ctx context.Context, c *feedtx.Locked, batch *control.Batch, files []uint32) error {
	return l.permit(ctx, project.ApproveUndo, c.Feed, func(e *control.Effect) error {
		var counts control.Counts
		for _, number := range files {
			file := batch.Files[number]
			e.Add(control.Difference{Key: file.Name, Before: accountsOf(file.Counts)})
			counts = counts.Plus(file.Counts)
		}
		if len(files) == len(batch.Files) {
			counts = batch.Counts
		}
		e.Batch = batch.ID
		e.Summary = message.Text("approval.undo", "batch", batch.ID, "feed", batch.Feed, "files", len(files), "loaded", counts.Loaded, "updated", counts.Updated, "deleted", counts.Deleted)
		e.Pin(fmt.Sprint(batch.Attempt, files))
		return nil
	})
}

// permitReload counts as an undo, since it reverses one. It pins the content of the files that lie on this machine.
func (l *Loader) permitReload(ctx context.Context, feed *project.Feed, batch *control.Batch, names []string) error {
	return l.permit(ctx, project.ApproveUndo, feed, func(e *control.Effect) error {
		for _, file := range batch.Files {
			if !slices.Contains(names, file.Name) {
				continue
			}
			now, err := factsOfFile(ctx, l.project.Path(file.Name))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			e.Add(control.Difference{Key: file.Name, Before: map[string]string{"bytes": fmt.Sprint(file.Size), "sha256": file.SHA256}, After: now})
		}
		e.Batch, e.Summary = batch.ID, message.Text("approval.reload", "batch", batch.ID, "feed", batch.Feed, "files", e.Total)
		return nil
	})
}

func (l *Loader) permitDismissal(ctx context.Context, feed *project.Feed, filter rejects.Filter, note string) error {
	return l.permit(ctx, project.ApproveCorrection, feed, func(e *control.Effect) error {
		err := l.Rejects.List(ctx, feed, filter.ToChange(), func(r *rejects.Reject) error {
			e.Add(control.Difference{Key: r.ID, Before: r.Values})
			return nil
		})
		e.Summary = message.Text("approval.dismiss", "feed", feed.Name, "rejects", e.Total, "note", note)
		return err
	})
}

func (l *Loader) permitUpload(ctx context.Context, feed *project.Feed, name, place, from string, replace bool) error {
	return l.permit(ctx, project.ApproveCorrection, feed, func(e *control.Effect) error {
		sent, err := factsOfFile(ctx, from)
		there, missing := factsOfFile(ctx, place)
		if e.Summary = message.Text("approval.upload", "feed", feed.Name, "file", name); missing == nil && replace {
			e.Summary = message.Text("approval.upload_replace", "feed", feed.Name, "file", name)
		} else if !errors.Is(missing, fs.ErrNotExist) {
			err = errors.Join(err, missing)
		}
		e.Add(control.Difference{Key: name, Before: there, After: sent})
		return err
	})
}

func factsOfFile(ctx context.Context, path string) (map[string]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	sum, size, err := inputfile.CopyHashing(ctx, io.Discard, file)
	return map[string]string{"bytes": fmt.Sprint(size), "sha256": sum}, err
}

// permitEdit shows the cells that are typed beside the entry as it is stored, or else the edits that a reset of all would end.
func (l *Loader) permitEdit(ctx context.Context, dictionary *project.Feed, how Amendment, stored, cells map[string]string, edits []control.Edit) error {
	return l.permit(ctx, project.ApproveCorrection, dictionary, func(e *control.Effect) error {
		keyOf := func(cells map[string]string) (key string) {
			for _, name := range dictionary.Key {
				key += ", " + cells[name]
			}
			return key[min(2, len(key)):]
		}
		for _, edit := range edits {
			e.Add(control.Difference{Key: keyOf(edit.Cells), Before: edit.Cells})
		}
		switch how {
		case SetEntry:
			e.Add(control.Difference{Key: keyOf(cells), Before: stored, After: cells})
			e.Summary = message.Text("approval.set_entry", "dictionary", dictionary.Name)
		case RemoveEntry:
			e.Add(control.Difference{Key: keyOf(cells), Before: stored})
			e.Summary = message.Text("approval.remove_entry", "dictionary", dictionary.Name)
		default:
			e.Summary = message.Text("approval.reset_entries", "dictionary", dictionary.Name, "edits", len(edits))
		}
		return nil
	})
}
