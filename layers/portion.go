package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// portion is one batch's worth of a source that has a position instead of files.
type portion interface {
	Mode() project.Mode
	// Empty tells, before Read, that there are no records.
	Empty() bool
	// Input has the records or the messages. Reading it to its end is what the other methods call Read.
	Input() ingest.Input
	// Deletes is nil, or has a record for each key that leaves DW unless Read gave it.
	Deletes() *ingest.Input
	// Idle tells, after Read, that nothing was new. No batch is then left in the ledger.
	Idle() bool
	// Position is where the source stands after Read, in its own words. It is empty if it has not moved.
	Position() string
	// Repeats tells, after Read, whether the batch that ended at a position had just these records.
	Repeats(position string) bool
	// Committed is called once the ledger has the position.
	Committed()
}

// portionIntake is a run's read of such a source, from the position in the feed's snapshot.
// A held portion stops the feed, and the next read takes its place unless it is the same.
type portionIntake struct {
	*intake
	// name is what the ledger and the rejects call the source.
	name string
	// undecided are the held and the discarded batches since the last one that was published.
	undecided []*control.Batch
	// hold and notices are for the next batch.
	hold    string
	notices []string
	// moved is set once a position is committed.
	moved bool
}

// takePortions runs read, which names the source and calls takePortion for as long as that lets it.
func (in *intake) takePortions(ctx context.Context, read func(*portionIntake) error) error {
	loads, err := in.control.SinceLastLoad(ctx, in.feed.Name)
	if err != nil {
		return err
	}
	t := &portionIntake{intake: in}
	t.undecided = slices.DeleteFunc(loads, func(b *control.Batch) bool { return b.Status != control.Held && b.Status != control.Discarded })
	err = read(t)
	for _, notice := range t.notices {
		in.notify(in.feed, "%s", notice)
	}
	for _, batch := range t.undecided {
		if batch.Status == control.Held {
			in.batches = append(in.batches, batch)
		}
	}
	if _, inFiles := errors.AsType[*project.Error](err); err == nil || inFiles {
		return err
	}
	return fmt.Errorf("feed %q: %w", in.feed.Name, err)
}

// holdEmpty holds the feed with a batch that has no rows, so that releasing it harms nothing.
func (t *portionIntake) holdEmpty(ctx context.Context, reason string) error {
	if slices.ContainsFunc(t.undecided, func(b *control.Batch) bool { return b.Status == control.Held && b.Reason == reason }) {
		return nil
	}
	if err := t.supersedeHeld(ctx); err != nil {
		return err
	}
	_, err := t.carryRows(ctx, project.Append, order{inputs: []ingest.Input{listed(t.name)}, hold: reason})
	return err
}

// takePortion tells whether the feed can go on to the next.
func (t *portionIntake) takePortion(ctx context.Context, portion portion) (bool, error) {
	if portion.Empty() && t.hold == "" {
		return t.passOver(ctx, portion)
	}
	var repeated *control.Batch
	rows := followedBy(portion.Input(), func(ctx context.Context) error {
		// Only now is it known whether there is anything new. If not, the batch leaves the ledger.
		if repeated = t.decidedAlready(portion); repeated != nil || portion.Idle() && t.hold == "" {
			return badFiles{}
		}
		return t.supersedeHeld(ctx)
	})
	rows.Name = t.name
	batch, err := t.carryRows(ctx, portion.Mode(), order{inputs: []ingest.Input{rows}, deletes: portion.Deletes(), position: portion.Position, hold: t.hold})
	switch _, dropped := errors.AsType[badFiles](err); {
	case dropped && t.lock.State.OpenAttempt == 0 && repeated == nil:
		return t.passOver(ctx, portion)
	case dropped && t.lock.State.OpenAttempt == 0:
		if repeated.Status == control.Discarded {
			t.notify(t.feed, "skipped: the source has the same rows as for batch %d, which was discarded", repeated.ID)
		}
		return false, nil
	case batch.Status != control.Published:
		return false, err
	}
	portion.Committed()
	t.moved = true
	return err == nil, err
}

// followedBy makes an input call `then` once it has given all that it has.
func followedBy(input ingest.Input, then func(context.Context) error) ingest.Input {
	input.Records, input.Messages = readThen(input.Records, then), readThen(input.Messages, then)
	return input
}

func readThen[Emit func(*ingest.Record) error | func(*ingest.Message) error](
	read func(context.Context, Emit) error, then func(context.Context) error,
) func(context.Context, Emit) error {
	if read == nil {
		return nil
	}
	return func(ctx context.Context, emit Emit) error {
		if err := read(ctx, emit); err != nil {
			return err
		}
		return then(ctx)
	}
}

// passOver moves the position past a portion that has nothing for the feed.
func (t *portionIntake) passOver(ctx context.Context, portion portion) (bool, error) {
	position := portion.Position()
	if position == "" || t.rehearsal != nil {
		return false, nil
	}
	var err error
	// An increment says nothing of a comparison of all rows that waits to be released.
	if len(t.undecided) > 0 && (portion.Mode().Whole() || !t.undecided[len(t.undecided)-1].Mode.Whole()) {
		err = errors.Join(t.supersedeHeld(ctx), t.sweep(ctx))
	}
	if err == nil && position != t.snapshot().Position {
		err = t.advance(ctx, position)
		t.moved = err == nil
	}
	portion.Committed()
	return err == nil, err
}

// decidedAlready finds the held or discarded batch that had just these rows, unless they might fare better now.
func (t *portionIntake) decidedAlready(portion portion) *control.Batch {
	for _, earlier := range t.undecided {
		if earlier.Fingerprint != "" && !t.worthRetrying(earlier) && portion.Repeats(earlier.Position) {
			return earlier
		}
	}
	return nil
}

// supersedeHeld ends the batches whose rows a newer read has. The next sweep drops their tables.
func (t *portionIntake) supersedeHeld(ctx context.Context) error {
	if t.rehearsal != nil {
		t.undecided = nil
	}
	for len(t.undecided) > 0 {
		if err := t.lock.Discard(ctx, t.undecided[0].ID, control.Superseded, "a newer try took its place"); err != nil {
			return err
		}
		t.undecided = t.undecided[1:]
	}
	return nil
}

func (t *portionIntake) carryRows(ctx context.Context, mode project.Mode, o order) (*control.Batch, error) {
	file := &control.File{Name: t.name}
	batch := t.newBatch(control.KindLoad, t.plan, []*control.File{file})
	// A superseded batch loses its fingerprint, and so is told from one that a person discarded.
	batch.Mode, batch.Fingerprint = mode, t.name
	if position := o.position; position != nil {
		o.position = func() string {
			file.Details.Notices, t.notices = t.notices, nil
			return position()
		}
	}
	err := t.carry(ctx, batch, t.plan, o)
	if _, dropped := errors.AsType[badFiles](err); !dropped && batch.Attempt != 0 {
		t.batches = append(t.batches, batch)
	}
	return batch, err
}

// supersedeHeldPortions is for an undo that rewinds the position: releasing what was read from the old one would skip rows.
func (c *custody) supersedeHeldPortions(ctx context.Context) error {
	held, err := c.heldBatches(ctx)
	for _, batch := range held {
		if err == nil && batch.Position != "" {
			err = c.lock.Discard(ctx, batch.ID, control.Superseded, "an undo moved the feed back, so the next run reads its rows again")
		}
	}
	return err
}

// advance moves an incremental source's position past a stretch that had nothing for the feed.
func (c *custody) advance(ctx context.Context, position string) error {
	if c.rehearsal != nil {
		return nil
	}
	snapshot := c.snapshot()
	snapshot.Position, snapshot.PositionedBy = position, c.lock.State.LastAttempt
	return c.save(ctx, snapshot)
}
