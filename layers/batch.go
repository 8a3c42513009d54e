package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// badFiles means that some files of a batch must be taken alone, so that the others can pass.
type badFiles []uint32

func (badFiles) Error() string { return "some files of the batch are bad" }

func (c *custody) newBatch(kind control.Kind, p *plan, files []*control.File) *control.Batch {
	return &control.Batch{
		Feed: c.feed.Name, Kind: kind, Mode: c.feed.Load, Actor: c.options.Actor,
		FeedVersion: c.feed.Version(), Dictionaries: p.dictionaries, Files: files,
	}
}

// carry takes a batch from its inputs to DW. It ends published, held, or failed with its reason.
// An error is badFiles, or means that the work cannot go on, as when a store is lost.
func (c *custody) carry(ctx context.Context, batch *control.Batch, p *plan, o order) error {
	var size int64
	for _, file := range batch.Files {
		size += file.Size
	}
	c.options.Progress.Start(c.feed.Name, size)
	defer c.options.Progress.Finish()
	a, err := c.open(ctx, batch)
	if err != nil {
		return err
	}
	a.plan, a.order = p, o
	a.ods = warehouse.Table{Database: c.warehouse.ODS, Name: scratchName(c.feed, batch.Attempt, partODS)}
	a.origin = origin{Batch: fmt.Sprint(batch.ID), Attempt: fmt.Sprint(a.number), File: "_file", Row: "_row"}
	released := batch.Status == control.Held
	err = a.run(ctx)
	if err == nil || c.lock.State.OpenAttempt != a.number {
		return err
	}
	if _, split := errors.AsType[badFiles](err); split {
		return errors.Join(err, a.giveUp(ctx, ""))
	}
	if batch.Status, batch.Reason, batch.Counts = control.Failed, err.Error(), (control.Counts{}); ctx.Err() != nil {
		batch.Reason = "stopped; nothing of it was published"
	}
	// A commit whose answer was lost may have happened; then the lock is lost too, and this fails.
	if a.giveUp(ctx, batch.Reason) != nil || ctx.Err() != nil || released {
		return fmt.Errorf("batch %d of feed %q: %w", batch.ID, c.feed.Name, err)
	}
	return nil
}

func (a *attempt) run(ctx context.Context) error {
	if a.inputs != nil {
		if err := a.step(ctx, "read", a.read); err != nil {
			return err
		}
	}
	if err := a.step(ctx, "judge", a.judge); err != nil {
		return err
	}
	if err := a.step(ctx, "stage", a.stageAll); err != nil {
		return err
	}
	var reasons []string
	err := a.step(ctx, "gate", func(ctx context.Context) (err error) {
		reasons, err = a.gate(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if len(reasons) == 0 {
		return a.publish(ctx, control.Commit{Batch: a.batch, Meetings: a.meetings, Withdrawn: a.withdrawn})
	}
	if err := a.lock.Hold(ctx, a.batch, a.number, strings.Join(reasons, "; ")); err != nil {
		return err
	}
	return a.sweep(ctx)
}

// read fills ODS_TMP.
func (a *attempt) read(ctx context.Context) error {
	if err := a.warehouse.Exec(ctx, create(a.ods, a.plan.odsDefinition())); err != nil {
		return err
	}
	// Each block becomes a part as it arrives; gathering them first would only copy them.
	ctx = warehouse.With(ctx, warehouse.Settings{"min_insert_block_size_rows": "0", "min_insert_block_size_bytes": "0"})
	tallies, err := ingest.Read(ctx, a.feed, a.inputs, ingest.Options{
		Secret:   a.secret,
		Progress: a.options.Progress.Advance,
		Insert: func(ctx context.Context, next func() (warehouse.Block, error)) error {
			return a.warehouse.Insert(ctx, a.ods, next)
		},
	})
	if err != nil {
		return err
	}
	var bad badFiles
	for i, file := range a.batch.Files {
		file.Counts, file.Details = control.Counts{Read: tallies[i].Read, Repaired: tallies[i].Repaired}, tallies[i].Details
		if path := a.inputs[i].Path; path != "" && stampOf(path) != file.Stamp {
			tallies[i].Err = errors.New("the file changed while it was read; it will be taken when it is complete")
		}
		if tallies[i].Err != nil {
			bad = append(bad, uint32(i))
		}
	}
	switch {
	case len(bad) == 0:
		return nil
	case a.divisible():
		return bad
	}
	return fmt.Errorf("%s: %w", a.batch.Files[bad[0]].Name, tallies[bad[0]].Err)
}

// divisible tells whether the batch's files can be taken apart.
func (a *attempt) divisible() bool {
	return a.batch.Kind == control.KindLoad && !a.batch.Mode.Whole() && len(a.batch.Files) > 1
}

// change describes the staged attempt to derived tables.
func (a *attempt) change() *Change {
	change := &Change{Feed: a.feed, Batch: a.batch, Before: a.before, After: a.after, stg: a.warehouse.STG}
	added := fmt.Sprintf("SELECT %s FROM %s", a.storedColumns(), a.staged[a.rows])
	if change.Swapped = a.batch.Mode == project.Replace; change.Swapped {
		change.Rows, change.Added = "("+added+")", "("+added+")"
		return change
	}
	change.Rows = fmt.Sprintf("(%s UNION ALL %s)", a.liveRows(a.before, a.storedColumns(), a.stagedTombstones()...), added)
	if a.batch.Counts.Loaded > 0 {
		change.Added = "(" + added + ")"
	}
	if a.batch.Counts.Updated+a.batch.Counts.Deleted > 0 {
		change.Removed = a.entombed(a.staged[a.tombstones].String())
	}
	return change
}

// entombed is a parenthesised query for the rows of DW that some tombstones point at.
func (t tables) entombed(tombstones string) string {
	return fmt.Sprintf("(SELECT %s FROM %s WHERE (%s, _attempt, _row) IN (SELECT _time, _attempt, _row FROM %s))",
		t.storedColumns(), t.rows, t.time(), tombstones)
}

// stageDerived lets derived tables follow a change, and gives their reasons to hold it.
func (a *attempt) stageDerived(ctx context.Context, change *Change, test bool) (reasons []string, err error) {
	for _, derived := range a.options.Derived {
		attachments, err := derived.Stage(ctx, change)
		if err != nil {
			return nil, err
		}
		if a.attachments = append(a.attachments, attachments...); test {
			failures, err := derived.Test(ctx, change)
			if err != nil {
				return nil, err
			}
			reasons = slices.Concat(reasons, failures)
		}
	}
	return reasons, nil
}
