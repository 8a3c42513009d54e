package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// build is one batch of a model on its way.
type build struct {
	locked   *feedtx.Locked
	model    *project.Feed
	survey   *Survey
	standing *Standing
	// days are those to build, and owed those that archived months keep from being right afterwards.
	days, owed days
	// anew is set if the rows need tables of another schema.
	anew bool
	// released passes over archived months, and lenient over rules and KPI tests.
	released, lenient bool
	// disproved is set by the gate, if it finds `incremental` wrong.
	disproved bool

	inputs inputs
	tx     *feedtx.Tx
	staged warehouse.Table
	// added and removed count rows by the number of their day. A swap leaves the old rows out.
	added, removed map[int]int64
}

// fingerprint is the same for builds that must end alike.
func (b *build) fingerprint() string {
	parts := []string{definitionDigest(b.model), fmt.Sprint([]control.DayRange(b.days))}
	for _, feed := range append(slices.Clip(b.model.Inputs()), b.model) {
		state := b.survey.states[feed.Name]
		parts = append(parts, fmt.Sprint(state.InputMark(), state.Snapshot.Away()))
	}
	return digest(parts...)
}

// mode is Replace where the new rows can hide all old ones at once. Elsewhere they hide those of the built days.
func (b *build) mode() project.Mode {
	if b.anew || b.days.all() && len(b.locked.Snapshot().Archived) == 0 && archivedFor(b.model, b.survey.states).reached == nil {
		return project.Replace
	}
	return project.Merge
}

// run publishes, holds or fails a batch. If its inputs' snapshots have not lasted, it leaves no trace.
func (b *build) run(ctx context.Context, batch *control.Batch) (outlived bool, err error) {
	c := b.locked
	for _, rule := range b.model.Rules {
		if err := c.Reader.Warehouse.CheckCondition(ctx, rule.Check, b.model.Fields); err != nil {
			return false, err
		}
	}
	if b.inputs, err = b.survey.inputsOf(ctx, c.Reader, b.model); err != nil {
		return false, err
	}
	refusal := b.passArchive()
	batch.Files[0] = &control.File{Name: fmt.Sprintf("%s, %s", b.model.Model.Query.At.File, b.days)}
	for name, contents := range b.inputs.contents {
		batch.Dictionaries[name] = contents.Mark
	}
	c.Options.Progress.Start(b.model.Name, 0)
	defer c.Options.Progress.Finish()
	err = b.transact(ctx, batch, func(tx *feedtx.Tx) (err error) {
		if b.tx = tx; refusal != "" {
			return tx.Hold(ctx, refusal, nil)
		}
		defer c.Lock.EndTurns(ctx)
		if outlived, err = b.attempt(ctx); outlived {
			return tx.GiveUp(ctx, "")
		} else if err == nil || !tx.IsOpen() || b.released {
			return err
		}
		return b.fail(ctx, err)
	})
	return outlived, err
}

func (b *build) transact(ctx context.Context, batch *control.Batch, work func(*feedtx.Tx) error) error {
	if b.anew {
		return b.locked.Rebuild(ctx, batch, work)
	}
	return b.locked.Transact(ctx, batch, work)
}

// passArchive gives the reason to hold a build that needs archived months. For a release, it leaves out what it can of those days.
func (b *build) passArchive() (refusal string) {
	needs, a := archivedNeeds(b.model, b.survey.states, b.days), archivedFor(b.model, b.survey.states)
	b.owed = b.standing.owed.without(b.days)
	switch cause := strings.ReplaceAll(fmt.Sprint(errors.Join(needs...)), "\n", "; "); {
	case needs == nil:
	case b.anew && a.own != nil:
		return message.Text("model.archived_own", "cause", cause)
	case !b.released && (b.anew || a.whole):
		return message.Text("model.archived_whole", "cause", cause)
	case !b.released:
		return message.Text("model.archived_days", "cause", cause)
	default:
		b.owed = b.owed.with(b.days.within(a.days()))
		if !b.anew {
			b.days = b.days.without(a.own.with(a.reached))
		}
	}
	return ""
}

func (b *build) attempt(ctx context.Context) (outlived bool, err error) {
	tx := b.tx
	var reasons []string
	if err = tx.Step(ctx, "stage", func(ctx context.Context) error { return b.stage(ctx, b.inputs.rows(b.days, 0)) }); err == nil {
		err = tx.Step(ctx, "gate", func(ctx context.Context) (err error) {
			reasons, err = b.gate(ctx)
			return err
		})
	}
	// Tables that went from under the query may be why it has failed.
	if outlived, fault := b.survey.outlived(ctx, b.model); err != nil || fault != nil || outlived {
		return outlived && fault == nil, errors.Join(err, fault)
	}
	if reasons != nil {
		return false, b.hold(ctx, strings.Join(reasons, "; "))
	}
	if tx.After.Built, err = b.record(ctx); err != nil {
		return false, err
	}
	return false, b.commit(ctx)
}

func (b *build) commit(ctx context.Context) error {
	if !b.anew {
		return b.tx.Commit(ctx, control.Commit{})
	}
	schema := feedtable.SchemaOf(b.model)
	schema.Since = b.locked.Lock.State.Schema.Since
	return b.tx.CommitRebuild(ctx, schema)
}

func (b *build) record(ctx context.Context) (built *control.Build, err error) {
	built = &control.Build{
		Definition: definitionDigest(b.model), Query: queryDigest(b.model), Columns: columnsDigest(b.model), Inputs: map[string]control.InputMark{},
		Owed: b.owed, Filled: b.filledBefore().without(b.days).with(b.filledNow()), Partial: !b.days.with(b.owed).all(),
	}
	for _, column := range b.model.Columns {
		field := column.Field
		field.Name = column.From[0]
		built.Fields = append(built.Fields, field)
	}
	for _, input := range b.model.Inputs() {
		built.Inputs[input.Name] = b.survey.states[input.Name].InputMark()
	}
	if before := b.tx.Before.Built; before != nil && before.Definition == built.Definition {
		built.Sources = before.Sources
	} else {
		built.Sources, err = b.textSources(ctx)
	}
	built.Clear = b.clearAfter(built.Sources)
	return built, err
}

// hold keeps the staged rows, so that the batch's counts can be opened.
func (b *build) hold(ctx context.Context, reason string) error {
	b.tx.Batch.Attempt = b.tx.Number
	if s := b.locked.Snapshot(); b.disproved {
		s.Disproved = definitionDigest(b.model)
		if err := b.locked.Save(ctx, s); err != nil {
			return err
		}
	}
	if err := b.tx.Warehouse.Exec(ctx, fmt.Sprintf("RENAME TABLE %s TO %s", b.staged, b.tx.Kept(feedtable.PartODS))); err != nil {
		return err
	}
	return b.tx.Hold(ctx, reason, nil)
}

// ClickHouse's codes for a null that is cast to a type without one, and for a day that Date or DateTime cannot hold.
const nullInRequired, dateOutOfRange = 349, 321

// fail ends the batch for a fault of its query. It passes the error on only if the run cannot go on.
func (b *build) fail(ctx context.Context, err error) error {
	batch := b.tx.Batch
	batch.Status, batch.Reason, batch.Counts = control.Failed, err.Error(), control.Counts{}
	if refusal, is := errors.AsType[*warehouse.Error](err); is && refusal.Code == nullInRequired && b.model.Time != "" {
		batch.Reason = message.Text("model.time_null", "column", b.model.Time)
	} else if is && refusal.Code == dateOutOfRange {
		batch.Reason = message.Text("model.date_out_of_range", "cause", refusal)
	} else if ctx.Err() != nil {
		batch.Reason = message.Text("batch.stopped")
	}
	if b.tx.GiveUp(ctx, batch.Reason) != nil || ctx.Err() != nil {
		return fmt.Errorf("batch %d of model %q: %w", batch.ID, b.model.Name, err)
	}
	return nil
}
