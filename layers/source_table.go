package layers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Resnapshot reads all rows of a feed's table or query again, or all that its pulled source has,
// whatever its position says, and goes on from there.
func (l *Loader) Resnapshot(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	if l.Pulls(feed) {
		return l.runPulled(ctx, feed, pull.Request{Anew: true})
	}
	return l.runTable(ctx, feed, database.Request{Anew: true})
}

// Backfill loads the rows whose cursor lies between two values or days, both included, and leaves the position alone.
func (l *Loader) Backfill(ctx context.Context, feed *project.Feed, from, to string) ([]*control.Batch, error) {
	return l.runTable(ctx, feed, database.Request{Span: &database.Span{From: from, To: to}})
}

func (l *Loader) runTable(ctx context.Context, feed *project.Feed, request database.Request) ([]*control.Batch, error) {
	if !feed.Source.FromDatabase() {
		return nil, project.UsageError(fmt.Sprintf("feed %q reads no table or query", feed.Name))
	}
	return l.runAsked(ctx, feed, func(ctx context.Context, in *intake) error { return in.takeTable(ctx, request) })
}

// tableIntake is a run's read of a table or a query.
type tableIntake struct {
	*portionIntake
	source *database.Source
}

func (in *intake) takeTable(ctx context.Context, request database.Request) error {
	return in.takePortions(ctx, func(portions *portionIntake) error {
		source, err := in.openSource(ctx)
		if err != nil {
			return err
		}
		defer source.Close()
		portions.name = source.Name
		return (&tableIntake{portions, source}).take(ctx, request)
	})
}

func (c *custody) openSource(ctx context.Context) (*database.Source, error) {
	return database.OpenSource(ctx, c.project, c.feed, func(message string) { c.notify(c.feed, "%s", message) })
}

// standing completes a request with where the feed stands.
func (c *custody) standing(ctx context.Context, request database.Request, p *plan) (database.Request, error) {
	s := c.snapshot()
	request.Position, request.Loaded, request.Secret, request.Memory = s.Position, s.Mark > 0, c.secret, c.control
	request.Rewound = slices.ContainsFunc(s.Undone, func(attempt uint32) bool { return attempt > s.PositionedBy })
	if !c.feed.Dictionary {
		return request, nil
	}
	// A dictionary follows its definition, its edits and what it joins; a feed's rows stay as they were loaded.
	edits, err := c.editsToApply(ctx)
	request.Salt = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, c.feed.Version(), p.dictionaries, edits)))
	return request, err
}

func (t *tableIntake) take(ctx context.Context, request database.Request) error {
	if missing, err := t.followDrift(ctx); err != nil {
		return err
	} else if missing != "" {
		return t.holdEmpty(ctx, missing)
	}
	request, err := t.standing(ctx, request, t.plan)
	if err != nil {
		return err
	}
	reading, err := t.source.Begin(ctx, request)
	for going := err == nil; going; {
		var portion *database.Portion
		if portion, err = reading.Next(ctx); err != nil || portion == nil {
			break
		}
		going, err = t.takePortion(ctx, portion)
	}
	if !t.moved || ctx.Err() != nil || t.lock.State.OpenAttempt != 0 {
		return err
	}
	position, failure := reading.Acknowledge(ctx, t.snapshot().Position)
	if position != t.snapshot().Position {
		failure = t.advance(ctx, position)
	}
	return errors.Join(err, failure)
}

// followDrift deals with changes to the source's columns. It says why, if the source cannot be read for them.
func (t *tableIntake) followDrift(ctx context.Context) (missing string, err error) {
	drift := t.source.Drift(t.snapshot().Position)
	if t.feed.Source.NewColumns == project.LoadNewColumns && drift.Added != nil && drift.Missing == "" && t.rehearsal == nil {
		for _, column := range drift.Added {
			declared := column.Declared(func(name string) bool { _, err := cmp.Or(t.pending, t.feed).Field(name); return err == nil })
			if err := t.declare(declared); err != nil {
				return "", err
			}
			t.notices = append(t.notices, fmt.Sprintf("the source has a new column %q, which was added to %s", column.Name, t.feed.At("").File))
		}
		drift.Added = nil
		if err = t.recover(ctx, true); err == nil {
			t.source.Match(t.feed)
			t.plan, err = t.newPlan(ctx, t.feed)
		}
	}
	t.hold, t.notices = drift.Narrowed, append(t.notices, drift.Notices()...)
	return drift.Missing, err
}

// SourceStatus connects to a feed's table, query or pulled source, and says where the feed stands in it. It fails where a run would stop.
func (l *Loader) SourceStatus(ctx context.Context, feed *project.Feed) (string, error) {
	states, err := l.control.Feeds(ctx)
	if err != nil {
		return "", err
	}
	if l.Pulls(feed) {
		return l.pulledStatus(ctx, feed, states[feed.Name].Snapshot.Position)
	}
	source, err := database.OpenSource(ctx, l.project, feed, func(string) {})
	if err != nil {
		return "", err
	}
	defer source.Close()
	position := states[feed.Name].Snapshot.Position
	if drift := source.Drift(position); drift.Missing+drift.Narrowed != "" {
		return "", errors.New(drift.Missing + drift.Narrowed)
	}
	return source.Status(ctx, position)
}
