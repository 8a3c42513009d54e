package pipeline

import (
	"context"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/internal/inputfile"
	"github.com/decant-etl/decant/layers/internal/judge"
	"github.com/decant-etl/decant/layers/transform"
)

// attempt is one batch on its way.
type attempt struct {
	request  Request
	tx       *feedtx.Tx
	sql      *transform.Batch
	judge    *judge.Judge
	batch    *control.Batch
	tables   feedtable.Tables
	pipeline Pipeline
	// deliveries are nil for an undated feed.
	deliveries *dated.Deliveries
	// rowsBefore is counted for whole sources only.
	rowsBefore int64
}

func (p Pipeline) begin(ctx context.Context, c *feedtx.Locked, batch *control.Batch, plan *transform.Plan, request Request) (*attempt, error) {
	if err := RefuseDerived(c.Feed); err != nil {
		return nil, err
	}
	if c.Feed.Dictionary && batch.Kind == control.KindLoad && request.Inputs != nil {
		if err := addEdits(ctx, c, batch, &request); err != nil {
			return nil, err
		}
	}
	deliveries, err := placeDelivery(ctx, c, batch, &request)
	if err != nil {
		return nil, err
	}
	batch.Dictionaries = plan.Dictionaries
	tx, err := c.Begin(ctx, batch)
	if err != nil {
		return nil, err
	}
	sql := &transform.Batch{
		Plan: plan, Tables: c.Tables, Batch: batch, Attempt: tx.Number,
		ODS: tx.Kept(feedtable.PartODS), All: tx.Kept(feedtable.PartODS), Verdicts: tx.Scratch(c.Warehouse.ODS, "verdicts"),
	}
	return &attempt{
		request: request, tx: tx, sql: sql, batch: batch, tables: c.Tables, pipeline: p, deliveries: deliveries,
		judge: judge.New(tx, sql, request.Deletes != nil, request.Withdrawn, deliveries),
	}, nil
}

// run ends the attempt, or leaves it open with the outcome for which it is to be given up.
func (a *attempt) run(ctx context.Context) (outcome Outcome, err error) {
	if a.request.Inputs != nil {
		var wanted bool
		err = a.tx.Step(ctx, "read", func(ctx context.Context) (err error) {
			wanted, outcome.BadFiles, err = a.read(ctx)
			return err
		})
		if err != nil || !wanted {
			return outcome, err
		}
	}
	if a.batch.Position != "" {
		a.batch.PositionBefore, a.tx.After.Position, a.tx.After.PositionedBy = a.tx.Before.Position, a.batch.Position, a.tx.Number
	}
	if err := a.tx.Step(ctx, "judge", a.judge.Run); err != nil {
		return outcome, err
	}
	if err := a.tx.Step(ctx, "stage", a.stageAll); err != nil {
		return outcome, err
	}
	if outcome.OutOfScope, err = a.outOfScope(ctx); err != nil || outcome.OutOfScope {
		return outcome, err
	}
	var reasons []string
	err = a.tx.Step(ctx, "gate", func(ctx context.Context) (err error) {
		reasons, outcome.BadFiles, err = a.gate(ctx)
		return err
	})
	if c := a.batch.Counts; err != nil || outcome.BadFiles != nil || a.request.Unasked && c.Rejected == c.Read {
		return outcome, err
	}
	if a.request.Accept != nil && !a.request.Accept(a.batch) {
		return outcome, nil
	}
	return outcome, a.end(ctx, strings.Join(reasons, "; "))
}

// end publishes the batch, or holds it for a reason.
func (a *attempt) end(ctx context.Context, reason string) error {
	if a.pipeline.Examples != nil {
		return a.endDryRun(ctx, reason)
	}
	if a.tx.Feed.KeepInput && a.batch.Kind == control.KindLoad && a.request.Inputs != nil {
		err := a.tx.Step(ctx, "keep", func(ctx context.Context) error {
			return inputfile.Keep(ctx, a.tx.Locked, a.batch.Files, a.request.Inputs)
		})
		if err != nil {
			return err
		}
	}
	if c := a.batch.Counts; c.Unchanged+c.Updated+c.Repaired > 0 || c.Deleted > 0 && (reason != "" || a.tx.Feed.Load == project.SCD2) {
		if err := a.tx.Step(ctx, "trace", func(ctx context.Context) error { return a.trace(ctx, reason != "") }); err != nil {
			return err
		}
	}
	if reason != "" && a.sql.InMemory {
		if err := a.spill(ctx, a.sql.RowsRead()); err != nil {
			return err
		}
	}
	revisions := Revisions(ctx, a.tx, a.tx.Change())
	if reason != "" {
		return a.tx.Hold(ctx, reason, revisions)
	}
	return a.tx.Commit(ctx, control.Commit{Dependencies: a.judge.Dependencies, Withdrawn: a.request.Withdrawn, Revisions: revisions})
}

// divisible tells whether the batch's files can be taken apart.
func (a *attempt) divisible() bool {
	corrects := a.tx.Feed.ByDate() && (len(a.request.Withdrawn) > 0 || a.batch.Files[0].Details.Delivery.Revision != "")
	together := a.batch.Mode.Whole() || a.batch.Mode == project.SCD2 || corrects
	return a.batch.Kind == control.KindLoad && !together && len(a.batch.Files) > 1
}

// streaming tells whether the batch is of a stream, in which no sender may hold the others' rows back.
func (a *attempt) streaming() bool {
	return !a.batch.Mode.Whole() && len(a.request.Inputs) > 0 && a.request.Inputs[0].Messages != nil
}

// alert is what a stream does in place of being held.
func (a *attempt) alert(reason string) {
	details := &a.batch.Files[0].Details
	details.Notices = append(details.Notices, control.Alert+reason)
}
