// Package pipeline reads, judges, stages and gates one batch, and says how it has ended.
package pipeline

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/planner"
	"github.com/decant-etl/decant/layers/transform"
)

// Pipeline takes batches through ODS_TMP and STG.
type Pipeline struct {
	Planner planner.Planner
	// Examples is set for a dry run.
	Examples *Examples
}

// Request is what a batch is to do.
type Request struct {
	// Inputs are read into ODS_TMP. A released batch has none: its rows are there already.
	Inputs []ingest.Input
	// Wanted is asked once they are read. If it says no, the batch leaves the ledger.
	Wanted func(context.Context) (bool, error)
	// Deletes has a record for each key that is to leave DW, unless the inputs have it too. It is read after them.
	Deletes *ingest.Input
	// Position tells where an incremental source stands once all is read. It is committed with the batch.
	Position func() string
	// Withdrawn are the earlier files that the batch's files replace.
	Withdrawn []control.Dependency
	// Hold is a reason to hold the batch, whatever the gate finds.
	Hold string
	// Editing has a dictionary's edits as a person is changing them.
	Editing *[]control.Edit
	// NoNewOrphans refuses an edit that takes the parent from an entry of a hierarchy, or gives it one that is not there.
	NoNewOrphans bool
	// Scope is that of a person whose corrections are replayed.
	Scope map[string][]string
	// OfFiles is set when the inputs are files of the source, or that a person has named.
	OfFiles bool
	// Lenient waives the tolerances, but never the balance.
	Lenient bool
	// Compared is set when the inputs are only held against DW.
	Compared bool
	// Unasked leaves no batch behind if every row is rejected.
	Unasked bool
	// Accept is asked once the batch has its accounts. If it says no, the batch leaves the ledger.
	Accept func(*control.Batch) bool
}

// Outcome is how a request has ended. Its zero value says that there was nothing to do.
type Outcome struct {
	// Batch is published, held or failed, or it is a dry run's. Without it, the ledger has no trace of the request.
	Batch *control.Batch
	// BadFiles must be taken alone, so that the others can pass.
	BadFiles []uint32
	// OutOfScope says that a row would lie outside the request's scope, or replace one that does.
	OutOfScope bool
}

// Run takes a batch from its inputs to DW. An error means that the work cannot go on, as when a store is lost.
func (p Pipeline) Run(ctx context.Context, c *feedtx.Locked, batch *control.Batch, plan *transform.Plan, request Request) (Outcome, error) {
	released := batch.Status == control.Held
	a, err := p.begin(ctx, c, batch, plan, request)
	if err != nil {
		return Outcome{}, err
	}
	c.Options.Progress.Start(c.Feed.Name, sizeOf(batch))
	defer c.Options.Progress.Finish()
	outcome, err := a.run(ctx)
	c.Lock.EndTurns(ctx)
	switch {
	case !a.tx.IsOpen():
		return Outcome{Batch: batch}, err
	case err == nil:
		return outcome, a.tx.GiveUp(ctx, "")
	}
	batch.Status, batch.Reason, batch.Counts = control.Failed, err.Error(), control.Counts{}
	if ctx.Err() != nil {
		batch.Reason = message.Text("batch.stopped")
	}
	// A commit whose answer was lost may have happened; then the lock is lost too, and this fails.
	if a.tx.GiveUp(ctx, batch.Reason) != nil || ctx.Err() != nil || released {
		return Outcome{Batch: batch}, fmt.Errorf("batch %d of feed %q: %w", batch.ID, c.Feed.Name, err)
	}
	return Outcome{Batch: batch}, nil
}

// Judge reads and judges a dry run's batch, and leaves it at that.
func (p Pipeline) Judge(ctx context.Context, c *feedtx.Locked, batch *control.Batch, plan *transform.Plan, inputs []ingest.Input) (*feedtx.Tx, *transform.Batch, error) {
	a, err := p.begin(ctx, c, batch, plan, Request{Inputs: inputs, Compared: true})
	if err == nil {
		err = a.tx.Step(ctx, "read", func(ctx context.Context) error {
			_, _, err := a.read(ctx)
			return err
		})
	}
	if err != nil {
		return nil, nil, err
	}
	return a.tx, a.sql, a.tx.Step(ctx, "judge", a.judge.Run)
}

// RefuseDerived keeps head office's rows the branches' own, and a model's those of its query.
func RefuseDerived(feed *project.Feed) error {
	switch {
	case feed.Gathered():
		return project.Usage("branch.feed_gathered", "feed", feed.Name)
	case feed.Model != nil:
		return project.Usage("model.only_built", "model", feed.Name)
	}
	return nil
}
