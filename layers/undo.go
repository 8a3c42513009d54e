package layers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Undo takes a published batch back, or only its file of this name if one is given.
// DW is then as if that had never been loaded; where it cannot be, Undo refuses and says why.
func (l *Loader) Undo(ctx context.Context, id int64, file string) (*control.Batch, error) {
	return l.withBatch(ctx, id, control.Published, func(ctx context.Context, c *custody, batch *control.Batch) error {
		numbers, err := filesToUndo(batch, file)
		if err != nil {
			return err
		}
		if err := c.refuseUndo(ctx, batch, numbers); err != nil {
			return fmt.Errorf("batch %d cannot be undone: %w", id, err)
		}
		return c.transact(ctx, nil, func(a *attempt) error { return a.undo(ctx, batch, numbers) })
	})
}

func filesToUndo(batch *control.Batch, name string) ([]uint32, error) {
	var numbers []uint32
	var names []string
	for _, file := range batch.Files {
		if file.Status == control.Undone {
			continue
		}
		names = append(names, file.Name)
		if name == "" || filepath.Clean(name) == file.Name || name == filepath.Base(file.Name) {
			numbers = append(numbers, file.Number)
		}
	}
	switch {
	case len(numbers) == 0:
		return nil, project.UsageError(fmt.Sprintf("batch %d: %s", batch.ID, project.Unknown("file", name, names)))
	case name != "" && len(numbers) > 1 && batch.Kind == control.KindLoad:
		return nil, project.UsageError(fmt.Sprintf("batch %d has several files named %s; give its folder too", batch.ID, name))
	case len(numbers) < len(names) && batch.Mode.Whole():
		return nil, fmt.Errorf("batch %d is a whole source, so its files can only be undone together", batch.ID)
	}
	return numbers, nil
}

func (c *custody) refuseUndo(ctx context.Context, batch *control.Batch, files []uint32) error {
	if batch.Attempt <= c.lock.State.Shape.Since {
		return errors.New("its tables were made anew for a changed definition")
	}
	if err := c.refuseFinal(ctx, batch); err != nil {
		return err
	}
	later, err := c.control.Batches(ctx, control.BatchFilter{Feed: batch.Feed, Status: control.Published, After: batch.Attempt})
	if err != nil {
		return err
	}
	for _, other := range slices.Backward(later) {
		// Rewinding has the later rows read again, and only a key could tell that they are loaded.
		rereads := batch.Position != "" && other.Position != "" && len(c.feed.Key) == 0
		if batch.Mode.Whole() || other.Mode.Whole() || rereads {
			return fmt.Errorf("batch %d has changed the feed since; undo that first", other.ID)
		}
	}
	dependents, err := c.control.Dependents(ctx, batch, files)
	if err == nil && len(dependents) > 0 {
		return fmt.Errorf("%s of batch %d met its rows; undo that first", dependents[0].Name, dependents[0].Batch)
	}
	return err
}

func (a *attempt) undo(ctx context.Context, batch *control.Batch, files []uint32) error {
	var places []control.Place
	for _, file := range files {
		places = append(places, batch.Files[file].Place())
	}
	stays := func(file *control.File) bool {
		return file.Status != control.Undone && !slices.Contains(files, file.Number)
	}
	if slices.ContainsFunc(batch.Files, stays) {
		a.after.UndoneFiles = slices.Concat(a.after.UndoneFiles, places)
	} else {
		a.after.Undone = append(slices.Clone(a.after.Undone), batch.Attempt)
	}
	if batch.Mode == project.Replace {
		a.after.Floor = batch.FloorBefore
	}
	// The undo of an earlier batch may have taken the position further back already.
	if batch.Position != "" && a.before.PositionedBy >= batch.Attempt {
		a.after.Position, a.after.PositionedBy = batch.PositionBefore, batch.Attempt-1
		if err := a.supersedeHeldPortions(ctx); err != nil {
			return err
		}
	}
	change := &Change{Feed: a.feed, Before: a.before, After: a.after, loader: a.Loader, Swapped: batch.Mode == project.Replace}
	change.Rows = a.rowsAt(a.after)
	if change.Swapped {
		change.Added = change.Rows
	} else {
		change.Removed = fmt.Sprintf("(%s AND %s)", a.liveRows(a.before, a.storedColumns()), among("_attempt", "_file", places))
		if a.before.Tombstones {
			change.Added = a.entombed(fmt.Sprintf("%s WHERE %s", a.tombstones, among("_by_attempt", "_by_file", places)))
		}
	}
	if _, err := a.stageDerived(ctx, change, false); err != nil {
		return err
	}
	return a.publish(ctx, control.Commit{
		Undo: &control.Undo{Batch: batch.ID, Files: files, Reason: "undone by " + a.options.Actor}, Revisions: a.revisions(ctx, change),
	})
}
