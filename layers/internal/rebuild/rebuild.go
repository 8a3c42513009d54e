// Package rebuild applies a change of type, key, time or time zone to a feed's stored rows.
//
// A row that fits keeps its attempt, file and number, so all that goes by those still finds it: a correction of its
// file, reprocessing, and the ledger's totals. A row that does not fit becomes a reject of the rebuild's batch.
package rebuild

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/rejects"
	"github.com/decant-etl/decant/layers/transform"
)

// Rebuilder rebuilds one feed, whose tables do not fit its file.
type Rebuilder struct {
	Locked   *feedtx.Locked
	Pipeline pipeline.Pipeline
	Times    Times
}

// attempt is one rebuild on its way.
type attempt struct {
	*conversion
	tx       *feedtx.Tx
	pipeline pipeline.Pipeline
	// sql is over the rows as the reader has typed them anew, beside what they had in stored.
	sql    *transform.Batch
	stored warehouse.Table
	// files are those whose rows the feed may have.
	files    []*control.File
	existing feedtable.Catalogue
	// overwritten counts the rows that give way to a later one of their new key with other values.
	overwritten int64
}

// Run makes the batch. An error before its commit leaves the feed as it was, and no trace in the ledger.
func (r Rebuilder) Run(ctx context.Context, change feedtable.Rebuild) (*control.Batch, error) {
	c, feed := r.Locked, r.Locked.Pending
	a, err := r.prepare(ctx, change)
	if err != nil {
		return nil, message.Error("rebuild.refused", "feed", feed.Name, "cause", err)
	}
	batch := c.NewBatch(control.KindRebuild, project.Append, &control.File{Name: message.Text("rebuild.rows_that_fit")})
	if feed.Load.LatestWins() {
		batch.Mode = project.Merge
	}
	c.Options.Progress.Start(feed.Name, 0)
	defer c.Options.Progress.Finish()
	// A null in a required column must fail, and not become a zero.
	ctx = warehouse.With(ctx, warehouse.Settings{"insert_null_as_default": "0"})
	if err := c.Rebuild(ctx, batch, func(tx *feedtx.Tx) error { return a.run(ctx, tx) }); err != nil {
		return nil, fmt.Errorf("rebuild %q: %w", feed.Name, err)
	}
	return batch, nil
}

// prepare refuses what cannot be right, before anything changes.
func (r Rebuilder) prepare(ctx context.Context, change feedtable.Rebuild) (a *attempt, err error) {
	c, feed, have := r.Locked, r.Locked.Pending, *r.Locked.Lock.State.Schema
	if err := feedtable.Archived(feed, c.Snapshot().Away()); err != nil {
		return nil, message.Error("rebuild.months_archived", "cause", err)
	}
	if have.History && change.Key {
		return nil, message.Error("rebuild.history_key")
	}
	a = &attempt{pipeline: r.Pipeline}
	if a.existing, err = c.Reader.Catalogue(ctx, feed); err != nil {
		return nil, err
	}
	if a.files, err = c.Control.StandingFiles(ctx, feed.Name, max(c.Snapshot().Floor, have.Since+1)); err != nil {
		return nil, err
	}
	var instants map[string]bool
	if change.Zone {
		if instants, err = instantsOf(feed, a.files, r.Times); err != nil {
			return nil, err
		} else if c.Snapshot().Position != "" && knowsRowsByZonedText(feed, a.files) {
			return nil, message.Error("rebuild.table_needs_key")
		}
	}
	if a.conversion, err = newConversion(feed, have, change, instants); err != nil {
		return nil, err
	}
	plan, err := r.Pipeline.Planner.Plan(ctx, a.reading(), control.KindReplay)
	a.sql = &transform.Batch{Plan: plan}
	return a, err
}

func (a *attempt) run(ctx context.Context, tx *feedtx.Tx) error {
	a.tx, a.stored = tx, tx.Scratch(tx.Warehouse.STG, "stored")
	a.sql.Tables, a.sql.Batch, a.sql.Attempt = tx.Tables, tx.Batch, tx.Number
	a.sql.ODS, a.sql.Verdicts = tx.Scratch(tx.Warehouse.STG, "converted"), tx.Scratch(tx.Warehouse.STG, "verdicts")
	var refusal error
	err := tx.Step(ctx, "read", a.read)
	if err == nil {
		err = tx.Step(ctx, "judge", a.judge)
	}
	if err == nil {
		err = tx.Step(ctx, "stage", a.stage)
	}
	if err == nil {
		err = tx.Step(ctx, "gate", func(ctx context.Context) (err error) {
			refusal, err = a.gate(ctx)
			return err
		})
	}
	a.sayTimes()
	switch {
	case err != nil:
		return err
	case tx.Locked.IsDryRun():
		return a.endDryRun(ctx, refusal)
	case refusal != nil:
		return refusal
	}
	if err := tx.Step(ctx, "rekey", a.rekeyRejects); err != nil {
		return err
	}
	if err := tx.Step(ctx, "trace", a.trace); err != nil {
		return err
	}
	schema := a.Schema
	schema.Rebuild.Retyped = map[string]uint32{}
	maps.Copy(schema.Rebuild.Retyped, a.have.Rebuild.Retyped)
	for _, name := range a.Retyped {
		schema.Rebuild.Retyped[name] = tx.Number
	}
	return tx.CommitRebuild(ctx, schema)
}

func (a *attempt) sayTimes() {
	for _, column := range a.feed.Columns {
		switch old := a.old(column.Name); {
		case !a.Zone || old == nil || !old.Type.HasClock():
		case a.instants[column.Name]:
			a.tx.Locked.Notify("rebuild.keeps_instants", "column", column.Name, "zone", a.feed.Zone)
		default:
			a.tx.Locked.Notify("rebuild.keeps_wall_clock", "column", column.Name, "zone", a.feed.Zone)
		}
	}
}

// mostExamples bounds the rejects that a dry run shows.
const mostExamples = 20

func (a *attempt) endDryRun(ctx context.Context, refusal error) (err error) {
	batch := a.tx.Batch
	if batch.Status = control.DryRun; refusal != nil {
		batch.Reason = refusal.Error()
	}
	if staged, ok := a.tx.Staged[a.tx.Tables.Rejects]; ok {
		a.pipeline.Examples.Rejects[batch], err = rejects.NewReader(a.tx.Locked.Reader).Staged(ctx, a.feed, staged, mostExamples)
	}
	return errors.Join(err, a.tx.GiveUp(ctx, ""))
}
