package layers

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/store/control"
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
	c.lock.EndTurns(ctx)
	if err == nil || c.lock.State.OpenAttempt != a.number {
		return err
	}
	if errors.Is(err, errInVain) {
		batch.Attempt = 0
		return a.giveUp(ctx, "")
	}
	if errors.Is(err, errOutOfScope) {
		batch.Attempt = 0
		return errors.Join(err, a.giveUp(ctx, ""))
	}
	if _, split := errors.AsType[badFiles](err); split {
		return errors.Join(err, a.giveUp(ctx, ""))
	}
	batch.Status, batch.Reason, batch.Counts = control.Failed, err.Error(), control.Counts{}
	if ctx.Err() != nil {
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
