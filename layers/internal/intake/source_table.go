package intake

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/pipeline"
)

// tableSource is a table or a query in a database.
type tableSource struct{}

func (tableSource) load(ctx context.Context, in *intake) error {
	request, err := in.tableRequest()
	if err != nil {
		return err
	}
	return in.takeChunks(ctx, func(t *chunkIntake) error {
		source, err := in.openTable(ctx)
		if err != nil {
			return err
		}
		defer source.Close()
		t.name = source.Name
		return t.takeTable(ctx, source, request)
	})
}

func (tableSource) everything(ctx context.Context, in *intake, use func(Listing) error) error {
	source, err := in.openTable(ctx)
	if err != nil {
		return err
	}
	defer source.Close()
	if missing := source.Drift("").Missing; missing != "" {
		return message.Error("database.schema_changed", "detail", missing)
	}
	request, err := in.standing(ctx, database.Request{})
	if err != nil {
		return err
	}
	input, err := source.Everything(ctx, request)
	if err != nil {
		return err
	}
	return use(Listing{Files: []*control.File{{Name: input.Name}}, Inputs: []ingest.Input{input}, Tagged: true, ReportsDeletes: true})
}

func (tableSource) status(ctx context.Context, p *project.Project, _ *control.Store, feed *project.Feed, position string) (string, error) {
	source, err := database.OpenSource(ctx, p, feed, func(string) {})
	if err != nil {
		return "", err
	}
	defer source.Close()
	if drift := source.Drift(position); drift.Missing+drift.Narrowed != "" {
		return "", message.Error("database.schema_changed", "detail", drift.Missing+drift.Narrowed)
	}
	return source.Status(ctx, position)
}

func (in *intake) openTable(ctx context.Context) (*database.Source, error) {
	return database.OpenSource(ctx, in.locked.Reader.Project, in.feed, in.locked.Report)
}

func (in *intake) tableRequest() (database.Request, error) {
	found := in.request.Repair
	if found == nil {
		return database.Request{Anew: in.request.Anew, Span: in.request.Span}, nil
	}
	// A load believes the key table, so rows that were damaged behind its back are mended only by swapping all.
	request, swap := database.Request{Anew: true, Mode: project.Sync}, found.Corrupt || len(in.feed.Key) == 0
	switch {
	case swap && found.Kept > 0:
		return request, message.Error("reconcile.repair_would_lose", "feed", in.feed.Name, "rows", found.Kept)
	case swap || in.feed.Load == project.Replace:
		request.Mode = project.Replace
	case in.feed.Load == project.Append:
		request.Mode = project.Merge
	}
	return request, nil
}

// standing completes a request with where the feed stands.
func (in *intake) standing(ctx context.Context, request database.Request) (database.Request, error) {
	s := in.locked.Snapshot()
	request.Position, request.Loaded, request.Secret, request.Memory = s.Position, s.Mark > 0, in.locked.Reader.Secrets.Hash, in.control
	request.Rewound = slices.ContainsFunc(s.Undone, func(attempt uint32) bool { return attempt > s.PositionedBy })
	if !in.feed.Dictionary {
		return request, nil
	}
	// A dictionary follows its definition, its edits and what it joins; a feed's rows stay as they were loaded.
	edits, err := pipeline.EditsToApply(ctx, in.locked, in.request.Editing)
	request.Salt = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, in.feed.Version(), in.plan.Dictionaries, edits)))
	return request, err
}

func (t *chunkIntake) takeTable(ctx context.Context, source *database.Source, request database.Request) error {
	if missing, err := t.followDrift(ctx, source); err != nil {
		return err
	} else if missing != "" {
		return t.holdEmpty(ctx, missing)
	}
	request, err := t.in.standing(ctx, request)
	if err != nil {
		return err
	}
	reading, err := source.Begin(ctx, request)
	for going := err == nil; going; {
		var chunk *database.Chunk
		if chunk, err = reading.Next(ctx); err != nil || chunk == nil {
			break
		}
		going, err = t.takeChunk(ctx, chunk)
	}
	if !t.moved || ctx.Err() != nil || t.in.locked.Lock.State.OpenAttempt != 0 {
		return err
	}
	position, failure := reading.Acknowledge(ctx, t.in.locked.Snapshot().Position)
	if position != t.in.locked.Snapshot().Position {
		failure = t.advance(ctx, position)
	}
	return errors.Join(err, failure)
}

// followDrift deals with changes to the source's columns. It says why, if the source cannot be read for them.
func (t *chunkIntake) followDrift(ctx context.Context, source *database.Source) (missing string, err error) {
	drift := source.Drift(t.in.locked.Snapshot().Position)
	if t.in.feed.Source.NewColumns == project.LoadNewColumns && drift.Added != nil && drift.Missing == "" && !t.in.locked.IsDryRun() {
		for _, column := range drift.Added {
			added := column.Declared(func(name string) bool { _, err := t.in.locked.Feed.Field(name); return err == nil })
			if err := t.in.locked.AddColumn(ctx, added); err != nil {
				return "", err
			}
			t.notices = append(t.notices, message.Text("load.column_added", "column", column.Name, "file", t.in.feed.At("").File))
		}
		drift.Added, t.in.feed = nil, t.in.locked.Feed
		source.Match(t.in.feed)
		t.in.plan, err = t.in.pipeline.Planner.Plan(ctx, t.in.feed, control.KindLoad)
	}
	t.hold, t.notices = drift.Narrowed, append(t.notices, drift.Notices()...)
	return drift.Missing, err
}
