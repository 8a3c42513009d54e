package layers

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/intake"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/reconcile"
)

// Load loads these files into a feed, also if they were undone, discarded or held before.
func (l *Loader) Load(ctx context.Context, feed *project.Feed, files []string) ([]*control.Batch, error) {
	paths := make([]string, len(files))
	for i, file := range files {
		var err error
		if intake.OnServer(feed, file) {
			paths[i] = file
		} else if paths[i], err = l.pathOf(file); err != nil {
			return nil, err
		}
	}
	return l.ask(ctx, feed, intake.Request{Paths: paths})
}

// pathOf finds a file that a person has named.
func (l *Loader) pathOf(file string) (string, error) {
	path := l.project.Path(file)
	if info, err := os.Stat(path); err != nil {
		return "", project.Usage("load.file_unreadable", "file", file, "cause", errors.Unwrap(err))
	} else if !info.Mode().IsRegular() {
		return "", project.Usage("load.not_a_file", "file", file)
	}
	return path, nil
}

// Resnapshot reads all rows of a feed's table or query again, or all that its pulled source has,
// whatever its position says, and goes on from there.
func (l *Loader) Resnapshot(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	return l.ask(ctx, feed, intake.Request{Anew: true})
}

// Backfill loads the rows whose cursor lies between two values or days, both included, and leaves the position alone.
func (l *Loader) Backfill(ctx context.Context, feed *project.Feed, from, to string) ([]*control.Batch, error) {
	return l.ask(ctx, feed, intake.Request{Span: &database.Span{From: from, To: to}})
}

// SkipLost goes on with a Kafka topic that has dropped messages before they were loaded. The batch has a notice of each gap.
func (l *Loader) SkipLost(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	return l.ask(ctx, feed, intake.Request{SkipLost: true})
}

// ask makes a person's request of a feed's source, after the dictionaries that the feed looks up.
func (l *Loader) ask(ctx context.Context, feed *project.Feed, request intake.Request) ([]*control.Batch, error) {
	if feed.Model != nil {
		return nil, pipeline.RefuseDerived(feed)
	} else if err := request.Check(l.project, feed); err != nil {
		return nil, err
	}
	return l.run(ctx, l.withInputs([]*project.Feed{feed}), map[*project.Feed]intake.Request{feed: request})
}

// SourceStatus connects to a feed's source, and says where the feed stands in it. It fails where a run would stop, and is empty for a source that has no position.
func (l *Loader) SourceStatus(ctx context.Context, feed *project.Feed) (string, error) {
	return intake.Status(ctx, l.project, l.Feeds.Control, feed)
}

// Reconcile compares a feed's source as it is now with DW, and visits the differences, the gravest first. It changes neither.
func (l *Loader) Reconcile(ctx context.Context, feed *project.Feed, visit func(*reconcile.Difference) error) (result *reconcile.Result, err error) {
	_, err = l.DryRun(ctx, feed, func(dry *Loader) error {
		return dry.Feeds.WithMigrated(ctx, feed, func(ctx context.Context, c *feedtx.Locked) (err error) {
			if result, err = reconcile.Compare(ctx, c, dry.intake, visit); err != nil {
				return fmt.Errorf("reconcile %q: %w", feed.Name, err)
			}
			return nil
		})
	})
	return result, err
}

// Repair reconciles a feed, and loads as a batch whatever DW lacks or has wrong.
func (l *Loader) Repair(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	found, err := l.Reconcile(ctx, feed, nil)
	if err != nil || found.Explained() {
		return nil, err
	}
	return l.ask(ctx, feed, intake.Request{Repair: found.Damage()})
}
