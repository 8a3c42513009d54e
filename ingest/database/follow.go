package database

import (
	"cmp"
	"context"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// follower tells which keys of a table have changed since a mark.
type follower interface {
	// examine checks that changes are being recorded, and names the installation that records them.
	examine(ctx context.Context) (installation string, err error)
	// start takes a snapshot, and gives the mark after which come all changes that it lacks.
	start(ctx context.Context) (mark string, err error)
	// resume takes a snapshot, if the changes since the mark are still there.
	resume(ctx context.Context, mark string) error
	// changes covers every change after the mark that the snapshot has, unless it says that there are more.
	changes(ctx context.Context, mark string) (*changes, error)
	// audit looks in the snapshot for changes that are not recorded, and keeps in the position what the next audit needs.
	audit(ctx context.Context, found *changes, at *position) error
	// acknowledge lets the database forget what precedes a committed mark, and gives the mark to keep. It can be repeated.
	acknowledge(ctx context.Context, mark string) (string, error)
	// status says for people how far the feed is behind.
	status(ctx context.Context, mark string) (string, error)
	// scripts has the statements that set the capture up, and those that remove it.
	scripts(ctx context.Context) (install, remove []string, err error)
}

type changes struct {
	// conditions pick the rows that have the changed keys, and keys lists those.
	conditions []string
	keys       func(ctx context.Context, visit visitor) error
	// identity is equal for equal sets of changes.
	identity string
	// whole says why any row may have changed.
	whole string
	mark  string
	more  bool
}

// giveUp has the whole table compared. The first cause stands.
func (c *changes) giveUp(cause string) { c.whole = cmp.Or(c.whole, cause) }

// gapError means that the source has lost changes which the feed has not loaded.
type gapError struct{ error }

func (e *gapError) Unwrap() error { return e.error }

func (s *Source) gap(code message.Code, args ...any) error {
	return &gapError{message.Error("capture.changes_missing", "cause", message.New(code, args...), "feed", s.feed.Name)}
}

// Capture gives the statements that set up the recording of the table's changes, or that remove it. With apply it runs them.
// The feed must have `increment: trigger` or `log`.
func (s *Source) Capture(ctx context.Context, remove, apply bool) ([]string, error) {
	if missing := s.Drift("").Missing; missing != "" && !remove {
		return nil, s.fault("columns", "database.schema_changed", "detail", missing)
	}
	statements, removal, err := s.follower.scripts(ctx)
	if err != nil {
		return nil, err
	}
	if remove {
		statements = removal
	} else if s.feed.Source.Increment.Kind == project.ByLog {
		if _, err := s.follower.examine(ctx); err != nil {
			return nil, err
		}
	}
	if !apply {
		return statements, nil
	}
	return statements, s.db.change(ctx, func(writer *DB) error { return writer.exec(ctx, statements...) })
}
