package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/pipeline"
)

// chunk is one batch's worth of a source that has a position instead of files.
type chunk interface {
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

// chunkIntake is a run's read of such a source, from the position in the feed's snapshot.
// A held chunk stops the feed, and the next read takes its place unless it is the same.
type chunkIntake struct {
	in *intake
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

// takeChunks runs read, which names the source and calls takeChunk for as long as that lets it.
func (in *intake) takeChunks(ctx context.Context, read func(*chunkIntake) error) error {
	loads, err := in.control.SinceLastLoad(ctx, in.feed.Name)
	if err != nil {
		return err
	}
	t := &chunkIntake{in: in}
	t.undecided = slices.DeleteFunc(loads, func(b *control.Batch) bool { return b.Status != control.Held && b.Status != control.Discarded })
	err = read(t)
	for _, notice := range t.notices {
		in.locked.Report(notice)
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
func (t *chunkIntake) holdEmpty(ctx context.Context, reason string) error {
	if slices.ContainsFunc(t.undecided, func(b *control.Batch) bool { return b.Status == control.Held && b.Reason == reason }) {
		return nil
	}
	if err := t.supersedeHeld(ctx); err != nil {
		return err
	}
	_, err := t.loadRows(ctx, project.Append, pipeline.Request{Inputs: []ingest.Input{ingest.Listed(t.name)}, Hold: reason})
	return err
}

// takeChunk tells whether the feed can go on to the next.
func (t *chunkIntake) takeChunk(ctx context.Context, chunk chunk) (bool, error) {
	if chunk.Empty() && t.hold == "" {
		return t.passOver(ctx, chunk)
	}
	var repeated *control.Batch
	rows := chunk.Input()
	rows.Name = t.name
	// Only once all is read is it known whether there is anything new.
	wanted := func(ctx context.Context) (bool, error) {
		if repeated = t.decidedAlready(chunk); repeated != nil || chunk.Idle() && t.hold == "" {
			return false, nil
		}
		return true, t.supersedeHeld(ctx)
	}
	batch, err := t.loadRows(ctx, chunk.Mode(), pipeline.Request{Inputs: []ingest.Input{rows}, Wanted: wanted, Deletes: chunk.Deletes(), Position: chunk.Position, Hold: t.hold})
	switch {
	case batch == nil && err == nil && repeated == nil:
		return t.passOver(ctx, chunk)
	case batch == nil && err == nil && repeated.Status == control.Discarded:
		t.in.locked.Notify("load.same_as_discarded", "batch", repeated.ID)
		return false, nil
	case batch == nil || batch.Status != control.Published:
		return false, err
	}
	chunk.Committed()
	t.moved = true
	return err == nil, err
}

// passOver moves the position past a chunk that has nothing for the feed.
func (t *chunkIntake) passOver(ctx context.Context, chunk chunk) (bool, error) {
	position := chunk.Position()
	if position == "" || t.in.locked.IsDryRun() {
		return false, nil
	}
	var err error
	// An increment says nothing of a comparison of all rows that waits to be released.
	if len(t.undecided) > 0 && (chunk.Mode().Whole() || !t.undecided[len(t.undecided)-1].Mode.Whole()) {
		err = errors.Join(t.supersedeHeld(ctx), t.in.locked.Sweep(ctx))
	}
	if err == nil && position != t.in.locked.Snapshot().Position {
		err = t.advance(ctx, position)
		t.moved = err == nil
	}
	if date := t.in.request.Date; err == nil && date != "" && t.in.feed.HasDays() {
		err = t.in.locked.Lock.PassOver(ctx, control.PassedOver{PathValues: project.PathValues{Date: date}, Name: t.name})
	}
	chunk.Committed()
	return err == nil, err
}

// decidedAlready finds the held or discarded batch that had just these rows, unless they might fare better now.
func (t *chunkIntake) decidedAlready(chunk chunk) *control.Batch {
	for _, earlier := range t.undecided {
		if earlier.Fingerprint != "" && !t.in.worthRetrying(earlier) && chunk.Repeats(earlier.Position) {
			return earlier
		}
	}
	return nil
}

// supersedeHeld ends the batches whose rows a newer read has. The next sweep drops their tables.
func (t *chunkIntake) supersedeHeld(ctx context.Context) error {
	if t.in.locked.IsDryRun() {
		t.undecided = nil
	}
	for len(t.undecided) > 0 {
		if err := t.in.locked.Lock.Discard(ctx, t.undecided[0].ID, control.Superseded, message.Text("batch.superseded")); err != nil {
			return err
		}
		t.undecided = t.undecided[1:]
	}
	return nil
}

func (t *chunkIntake) loadRows(ctx context.Context, mode project.Mode, o pipeline.Request) (*control.Batch, error) {
	file := &control.File{Name: t.name}
	file.Details.Delivery.Date = t.in.request.Date
	batch := t.in.locked.NewBatch(control.KindLoad, mode, file)
	// A superseded batch loses its fingerprint, and so is told from one that a person discarded.
	batch.Fingerprint = t.name
	if position := o.Position; position != nil {
		o.Position = func() string {
			file.Details.Notices, t.notices = t.notices, nil
			return position()
		}
	}
	outcome, err := t.in.run(ctx, batch, o)
	return outcome.Batch, err
}

// advance moves an incremental source's position past a stretch that had nothing for the feed.
func (t *chunkIntake) advance(ctx context.Context, position string) error {
	if t.in.locked.IsDryRun() {
		return nil
	}
	snapshot := t.in.locked.Snapshot()
	snapshot.Position, snapshot.PositionedBy = position, t.in.locked.Lock.State.LastAttempt
	return t.in.locked.Save(ctx, snapshot)
}
