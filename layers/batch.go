package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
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
	if c.feed.Dictionary && batch.Kind == control.KindLoad && o.inputs != nil {
		if err := c.addEdits(ctx, batch, &o); err != nil {
			return err
		}
	}
	c.options.Progress.Start(c.feed.Name, sizeOf(batch))
	defer c.options.Progress.Finish()
	a, err := c.open(ctx, batch)
	if err != nil {
		return err
	}
	a.plan, a.order = p, o
	a.ods = a.kept(partODS)
	a.origin = a.originOfRows()
	released := batch.Status == control.Held
	err = a.run(ctx)
	if err == nil || c.lock.State.OpenAttempt != a.number {
		return err
	}
	if errors.Is(err, errInVain) {
		batch.Attempt = 0
		return a.giveUp(ctx, "")
	}
	if _, split := errors.AsType[badFiles](err); split || errors.Is(err, errOutOfScope) {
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
	if a.batch.Position != "" {
		a.batch.PositionBefore, a.after.Position, a.after.PositionedBy = a.before.Position, a.batch.Position, a.number
	}
	if err := a.step(ctx, "judge", a.judge); err != nil {
		return err
	}
	if err := a.step(ctx, "stage", a.stageAll); err != nil {
		return err
	}
	if err := a.refuseOutOfScope(ctx); err != nil {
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
	if c := a.batch.Counts; a.unasked && c.Rejected == c.Read {
		return errInVain
	}
	if a.rehearsal != nil {
		return a.rehearse(ctx, reasons)
	}
	if a.keepsInput() {
		if err := a.step(ctx, "keep", a.keepInput); err != nil {
			return err
		}
	}
	if c := a.batch.Counts; c.Unchanged+c.Updated+c.Repaired > 0 {
		if err := a.step(ctx, "trace", a.trace); err != nil {
			return err
		}
	}
	revisions := a.revisions(ctx, a.change())
	if len(reasons) == 0 {
		return a.publish(ctx, control.Commit{Batch: a.batch, Meetings: a.meetings, Withdrawn: a.withdrawn, Revisions: revisions})
	}
	if err := a.lock.Hold(ctx, a.batch, a.number, strings.Join(reasons, "; "), revisions); err != nil {
		return err
	}
	return a.sweep(ctx)
}

// divisible tells whether the batch's files can be taken apart.
func (a *attempt) divisible() bool {
	return a.batch.Kind == control.KindLoad && !a.batch.Mode.Whole() && len(a.batch.Files) > 1
}

// change describes the staged attempt to derived tables.
func (a *attempt) change() *Change {
	change := &Change{Feed: a.feed, Batch: a.batch, Before: a.before, After: a.after, DryRun: a.rehearsal != nil, stg: a.warehouse.STG}
	if a.live() {
		change.Alert = a.alert
	}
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
// The row's number alone rules most rows out, at a fraction of the cost.
func (t tables) entombed(tombstones string) string {
	return fmt.Sprintf("(SELECT %s FROM %s WHERE _row IN (SELECT _row FROM %[4]s) AND (%[3]s, _attempt, _row) IN (SELECT _time, _attempt, _row FROM %[4]s))",
		t.storedColumns(), t.rows, t.time(), tombstones)
}

// stageDerived lets derived tables follow a change, and gives their reasons to hold it.
func (a *attempt) stageDerived(ctx context.Context, change *Change, test bool) (reasons []string, err error) {
	for _, derived := range a.options.Derived {
		attachments, err := derived.Stage(ctx, change)
		if err != nil {
			return nil, err
		}
		a.after.Rollups = change.After.Rollups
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
