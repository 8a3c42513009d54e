package layers

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/pipeline"
)

// Undo takes a published batch back, or only its file of this name if one is given.
// DW is then as if that had never been loaded; where it cannot be, Undo refuses and says why.
func (l *Loader) Undo(ctx context.Context, id int64, file string) (*control.Batch, error) {
	return l.withBatch(ctx, id, control.Published, func(ctx context.Context, c *feedtx.Locked, batch *control.Batch) error {
		if err := pipeline.RefuseDerived(c.Feed); err != nil {
			return err
		}
		numbers, err := filesToUndo(batch, file)
		if err != nil {
			return err
		}
		if err := refuseUndo(ctx, c, batch, numbers); err != nil {
			return message.Error("undo.refused", "batch", id, "cause", err)
		} else if err := l.permitUndo(ctx, c, batch, numbers); err != nil {
			return err
		}
		return c.Transact(ctx, nil, func(tx *feedtx.Tx) error { return undo(ctx, tx, batch, numbers) })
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
		return nil, project.Usage("undo.file_unknown", "batch", batch.ID, "cause", project.UnknownName("noun.file", name, names))
	case name != "" && len(numbers) > 1 && batch.Kind == control.KindLoad:
		return nil, project.Usage("undo.file_ambiguous", "batch", batch.ID, "file", name)
	case len(numbers) < len(names) && (batch.Mode.Whole() || batch.Mode == project.SCD2):
		return nil, message.Error("undo.whole_source", "batch", batch.ID)
	}
	return numbers, nil
}

func refuseUndo(ctx context.Context, c *feedtx.Locked, batch *control.Batch, files []uint32) error {
	if schema := c.Lock.State.Schema; batch.Attempt <= max(schema.Since, schema.Rebuild.Attempt) {
		return message.Error("undo.tables_rebuilt")
	}
	if err := refuseFinal(ctx, c, batch); err != nil {
		return err
	}
	later, err := c.Control.Batches(ctx, control.BatchFilter{Feed: batch.Feed, Status: control.Published, After: batch.Attempt})
	if err != nil {
		return err
	}
	if c.Feed.ByDate() {
		if later, err = refuseDated(ctx, c, batch, files, later); err != nil {
			return err
		}
	}
	for _, other := range slices.Backward(later) {
		// Rewinding has the later rows read again, and only a key could tell that they are loaded.
		rereads := batch.Position != "" && other.Position != "" && len(c.Feed.Key) == 0
		// Each batch of a dictionary has all edits up to its own.
		if batch.Mode.Whole() || other.Mode.Whole() || rereads || len(batch.Edits) > 0 {
			return message.Error("undo.later_batch", "batch", other.ID)
		}
	}
	dependents, err := c.Control.Dependents(ctx, batch, files)
	if err == nil && len(dependents) > 0 {
		return message.Error("undo.dependent_file", "file", dependents[0].Name, "batch", dependents[0].Batch)
	}
	return err
}

func undo(ctx context.Context, tx *feedtx.Tx, batch *control.Batch, files []uint32) error {
	var places []control.Place
	for _, file := range files {
		places = append(places, batch.Files[file].Place())
	}
	stays := func(file *control.File) bool {
		return file.Status != control.Undone && !slices.Contains(files, file.Number)
	}
	if slices.ContainsFunc(batch.Files, stays) {
		tx.After.UndoneFiles = slices.Concat(tx.After.UndoneFiles, places)
	} else {
		tx.After.Undone = append(slices.Clone(tx.After.Undone), batch.Attempt)
	}
	if batch.Mode == project.Replace {
		tx.After.Floor = batch.FloorBefore
	}
	// The undo of an earlier batch may have taken the position further back already.
	if batch.Position != "" && tx.Before.PositionedBy >= batch.Attempt {
		tx.After.Position, tx.After.PositionedBy = batch.PositionBefore, batch.Attempt-1
		if err := supersedeHeldChunks(ctx, tx.Locked); err != nil {
			return err
		}
	}
	overwritten := tx.Before.OverwrittenBy(func(by uint32) bool { return by == batch.Attempt })
	tx.After.Overwritten = slices.DeleteFunc(slices.Clone(tx.After.Overwritten), func(file control.Overwritten) bool { return file.By == batch.Attempt })
	change := tx.EmptyChange()
	change.Swapped = batch.Mode == project.Replace
	if change.Swapped {
		change.Added = change.Rows
	} else {
		change.Removed = fmt.Sprintf("(%s AND %s)", tx.Tables.LiveRows(tx.Before, tx.Tables.StoredColumns()), feedtable.Among("_attempt", "_file", places))
		if overwritten != nil {
			change.Added = fmt.Sprintf("(%s AND %s)", tx.Tables.LiveRows(tx.After, tx.Tables.StoredColumns()), feedtable.Among("_attempt", "_file", overwritten))
		} else if tx.Before.Tombstones {
			change.Added = tx.Tables.PointedAt(fmt.Sprintf("%s WHERE %s AND _attempt != _by_attempt", tx.Tables.Tombstones, feedtable.Among("_by_attempt", "_by_file", places)))
		}
	}
	if _, err := tx.Prepare(ctx, change, false); err != nil {
		return err
	}
	actor, err := tx.Locked.Control.ActorInFull(ctx, tx.Locked.Options.Actor)
	if err != nil {
		return err
	}
	return tx.Commit(ctx, control.Commit{
		Undo: &control.Undo{Batch: batch.ID, Files: files, Reason: message.Text("undo.done_by", "actor", actor)}, Revisions: pipeline.Revisions(ctx, tx, change),
	})
}

// refuseFinal fails for a batch of which DW no longer has all that an undo needs.
func refuseFinal(ctx context.Context, c *feedtx.Locked, batch *control.Batch) error {
	if batch.Attempt <= c.Snapshot().Vacuumed {
		return message.Error("undo.too_old", "window", c.Feed.Retention.Undo)
	}
	months, err := c.Control.ArchivedMonths(ctx, c.Feed.Name, batch.Attempt)
	if err != nil {
		return err
	} else if len(months) > 0 {
		return message.Error("archive.rows_archived", "month", months[0])
	} else if away := c.Snapshot().Away(); len(away) == 0 || batch.Mode.Swaps() {
		return feedtable.Archived(c.Feed, away)
	}
	// Without its late rows, a day's figures would have to be computed anew.
	var late []uint32
	if err := c.Warehouse.One(ctx, fmt.Sprintf("SELECT groupUniqArray(toYYYYMM(%s)) FROM %s WHERE _attempt = %d", c.Tables.Time(), c.Tables.Rows, batch.Attempt), &late); err != nil {
		return err
	}
	return feedtable.RefuseArchived(c.Feed, c.Snapshot(), func(m control.Month) bool { return slices.Contains(late, uint32(m)) })
}

// supersedeHeldChunks is for an undo that rewinds the position: releasing what was read from the old one would skip rows.
func supersedeHeldChunks(ctx context.Context, c *feedtx.Locked) error {
	held, err := c.HeldBatches(ctx)
	for _, batch := range held {
		if err == nil && batch.Position != "" {
			err = c.Lock.Discard(ctx, batch.ID, control.Superseded, message.Text("undo.moved_back"))
		}
	}
	return err
}
