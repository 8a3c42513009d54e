package model

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Options say when a model is built. By default that is when it is stale, unless the same build is held.
type Options struct {
	// Again also tries a held build once more, and Full builds all days whatever is stale.
	Again, Full bool
	// Patience is how long a build that has failed is not repeated while nothing changes. With it, a model that waits for an input is no error.
	Patience time.Duration
}

// Builder builds the models of one run, which come to it each after its inputs.
type Builder struct {
	Feeds *feedtx.Manager

	// survey and views hold until Forget.
	survey *Survey
	views  feedtable.Catalogue
}

// Forget must be called when a feed has changed.
func (b *Builder) Forget() { b.survey = nil }

// Build gives the build that it has made or that is still held, if any. A model that needs nothing costs no lock and no statement.
func (b *Builder) Build(ctx context.Context, model *project.Feed, options Options) (batch *control.Batch, err error) {
	if idle, err := b.idle(ctx, model); err != nil || idle && !options.Full {
		return nil, err
	}
	defer b.Forget()
	err = b.Feeds.WithFeed(ctx, model, func(ctx context.Context, c *feedtx.Locked) error {
		if b.survey.exposes(model) {
			if err := empty(ctx, c, model); err != nil {
				return err
			}
		}
		// A build is made again if the archive or a vacuum has taken rows from under it.
		const mostTries = 3
		for range mostTries {
			var outlived bool
			if batch, outlived, err = buildDue(ctx, c, model, options); !outlived {
				return err
			}
		}
		return message.Error("model.inputs_moved", "model", model.Name)
	})
	return batch, err
}

// idle tells whether a model is fresh, and its lock's next holder would have nothing to recover or to bring in line with a KPI's file.
func (b *Builder) idle(ctx context.Context, model *project.Feed) (_ bool, err error) {
	if b.survey == nil {
		if b.survey, err = NewSurvey(ctx, b.Feeds.Control); err != nil {
			return false, err
		}
	}
	standing, err := b.survey.Of(ctx, model)
	state, r := b.survey.states[model.Name], b.Feeds.Reader
	if err != nil || standing.Stale() || standing.held != nil || b.survey.exposes(model) || state.OpenAttempt != 0 || state.Schema.Rebuild.Staged ||
		state.Snapshot.Rollups != nil || slices.ContainsFunc(r.Project.KPIs, func(k *project.KPI) bool { return k.Feed == model }) {
		return false, err
	}
	if b.views == nil {
		if b.views, err = r.Catalogue(ctx, nil); err != nil {
			return false, err
		}
	}
	t := feedtable.Of(r.Warehouse.Databases, model)
	_, digest := t.ViewOf(*state.Schema, state.Snapshot)
	_, ofRejects := t.RejectsViewOf(*state.Schema, state.Snapshot)
	return b.views[t.View] == digest && b.views[t.RejectsView] == ofRejects, nil
}

func buildDue(ctx context.Context, c *feedtx.Locked, model *project.Feed, options Options) (_ *control.Batch, outlived bool, err error) {
	bd, err := plan(ctx, c, model, options.Full)
	if err != nil {
		return nil, false, err
	}
	standing := bd.standing
	same := standing.Trouble != nil && standing.Trouble.Fingerprint == bd.fingerprint() && !options.Again && !options.Full
	switch {
	case standing.Blocker != nil && (standing.Stale() || options.Full):
		if options.Patience == 0 {
			err = message.Error("model.waits", "model", model.Name, "blocker", standing.Blocker.Name)
		}
		return nil, false, err
	case same && standing.Trouble.Status == control.Held:
		return standing.Trouble, false, nil
	case same && time.Since(standing.Trouble.StartedAt) < options.Patience:
		return nil, false, nil
	case standing.held != nil:
		if err := c.Lock.Discard(ctx, standing.held.ID, control.Superseded, message.Text("model.superseded", "reason", standing.held.Reason)); err != nil {
			return nil, false, err
		}
		if bd.days == nil {
			return nil, false, c.Sweep(ctx)
		}
	case bd.days == nil:
		return nil, false, nil
	}
	batch := c.NewBatch(control.KindLoad, bd.mode(), &control.File{})
	batch.FeedVersion, batch.Fingerprint = model.Version(), bd.fingerprint()
	if outlived, err = bd.run(ctx, batch); batch.ID == 0 || outlived {
		return nil, outlived, err
	}
	return batch, false, err
}

// empty ends all of a model's rows, so that values which are now masked do not wait for a build that may be held.
func empty(ctx context.Context, c *feedtx.Locked, model *project.Feed) error {
	bd, err := plan(ctx, c, model, true)
	if err != nil || !bd.survey.exposes(model) {
		return err
	}
	batch := c.NewBatch(control.KindLoad, project.Replace, &control.File{Name: message.Text("model.emptied")})
	c.Notify("model.emptied")
	return bd.transact(ctx, batch, func(tx *feedtx.Tx) (err error) {
		bd.tx, tx.After.Built = tx, nil
		if err = bd.stage(ctx, "("+feedtable.NoRows(definitionOf(model))+")"); err == nil {
			_, err = tx.Prepare(ctx, bd.change(), false)
		}
		if err != nil {
			return err
		}
		return bd.commit(ctx)
	})
}

// Release builds what a held batch would have, past the rules and KPI tests that held it, or without the archived months that did.
func Release(ctx context.Context, c *feedtx.Locked, model *project.Feed, batch *control.Batch) error {
	bd, err := plan(ctx, c, model, false)
	if err != nil {
		return err
	}
	if bd.fingerprint() != batch.Fingerprint {
		bd.days = allDays // it may have been asked for in full
	}
	if bd.fingerprint() != batch.Fingerprint || bd.standing.Blocker != nil {
		return project.Usage("model.release_outdated", "model", model.Name, "batch", batch.ID)
	}
	// A build that was held for the archive has not met its rules yet.
	bd.released, bd.lenient, batch.Timings = true, len(batch.Timings) > 0, nil
	if outlived, err := bd.run(ctx, batch); err != nil || !outlived {
		return err
	}
	return message.Error("model.inputs_moved", "model", model.Name)
}

// plan looks again at what is due, now that nothing else can build the model.
func plan(ctx context.Context, c *feedtx.Locked, model *project.Feed, full bool) (bd *build, err error) {
	if c.Pending != nil {
		if _, err := c.Reader.Migration(ctx, model, *c.Lock.State.Schema); err != nil {
			return nil, err
		}
	}
	bd = &build{locked: c, model: model, anew: c.Pending != nil}
	if bd.survey, err = NewSurvey(ctx, c.Control); err == nil {
		bd.standing, err = bd.survey.Of(ctx, model)
	}
	if err != nil {
		return nil, fmt.Errorf("plan model %q: %w", model.Name, err)
	}
	if bd.days = bd.standing.due; full {
		bd.days = allDays
	}
	return bd, nil
}
