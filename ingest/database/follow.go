package database

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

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
	// acknowledge lets the database forget what precedes a committed mark, and gives the mark to keep. It can be repeated.
	acknowledge(ctx context.Context, mark string) (string, error)
	// status says for people how far the feed is behind.
	status(ctx context.Context, mark string) (string, error)
	// scripts has the statements that set the capture up, and those that remove it.
	scripts() (install, remove []string)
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

// gapError means that the source has lost changes which the feed has not loaded.
type gapError struct{ feed, cause string }

func (e *gapError) Error() string {
	return fmt.Sprintf("changes are missing, since %s; `decant run %s --resnapshot` compares the whole table and goes on from there", e.cause, e.feed)
}

func (s *Source) gap(format string, args ...any) error {
	return &gapError{s.feed.Name, fmt.Sprintf(format, args...)}
}

// Bounds on the keys that are kept while a log is read.
const (
	// portionKeys ends a batch at the next commit.
	portionKeys = 100_000
	// mostKeys is passed only within one transaction. The whole table is then compared instead.
	mostKeys = 400_000
	// keysAtOnce are asked for in one statement.
	keysAtOnce = 1000
)

// keySeparator occurs in no UTF-8 text.
var keySeparator = []byte{0xff}

// keySet gathers the keys that a log names.
type keySet struct {
	keys  map[string]bool
	whole string
}

func (k *keySet) add(key [][]byte) {
	switch {
	case k.whole != "" || slices.ContainsFunc(key, func(cell []byte) bool { return cell == nil }): // a null key is never loaded
	case len(k.keys) == mostKeys:
		k.giveUp(fmt.Sprintf("one transaction changed more than %d rows", mostKeys-portionKeys))
	case k.keys == nil:
		k.keys = map[string]bool{}
		fallthrough
	default:
		k.keys[string(bytes.Join(key, keySeparator))] = true
	}
}

// giveUp notes a change whose keys cannot be known.
func (k *keySet) giveUp(cause string) {
	if k.whole == "" {
		k.keys, k.whole = nil, cause
	}
}

func (k *keySet) full() bool { return len(k.keys) >= portionKeys }

func (k *keySet) changes(s *Source, mark string, more bool) *changes {
	keys, sum := slices.Sorted(maps.Keys(k.keys)), sha256.New()
	found := &changes{whole: k.whole, mark: mark, more: more}
	for some := range slices.Chunk(keys, keysAtOnce) {
		condition := s.amongKeys(some)
		found.conditions = append(found.conditions, condition)
		sum.Write([]byte(condition))
	}
	// So few bits tell batches apart, and give no masked key away.
	found.identity = fmt.Sprintf("%d-%.2x", len(keys), sum.Sum(nil))
	found.keys = func(_ context.Context, visit visitor) error {
		for _, key := range keys {
			if err := visit(bytes.Split([]byte(key), keySeparator)); err != nil {
				return err
			}
		}
		return nil
	}
	return found
}

// amongKeys is SQL for the rows that have these keys. It compares no tuples, in which MariaDB converts no character set.
func (s *Source) amongKeys(keys []string) string {
	columns := s.keyColumns()
	if len(columns) == 1 {
		return s.ref(columns[0]) + " IN (" + joined(keys, ", ", func(key string) string { return s.literal(columns[0], key) }) + ")"
	}
	return joined(keys, " OR ", func(key string) string {
		cells := strings.Split(key, string(keySeparator))
		for i, c := range columns {
			cells[i] = s.ref(c) + " = " + s.literal(c, cells[i])
		}
		return strings.Join(cells, " AND ")
	})
}

// Status says where the feed stands in its source, and fails where a run would stop.
func (s *Source) Status(ctx context.Context, at string) (string, error) {
	r, err := s.prepareReading(ctx, Request{Position: at})
	switch {
	case err != nil:
		return "", err
	case r.Anew:
		return "the next run reads all rows", nil
	case r.at.Chunked != "":
		return fmt.Sprintf("the first load has reached %s = %s", r.at.Chunked, r.at.After), nil
	case s.follower != nil:
		return s.follower.status(ctx, r.at.Mark)
	case r.cursor != nil && r.at.High != "":
		return fmt.Sprintf("the cursor %s stands at %s", r.cursor.Name, r.at.High), nil
	}
	return "each run reads all rows", nil
}

// Capture gives the statements that set up the recording of the table's changes, or that remove it. With apply it runs them.
// The feed must have `increment: trigger` or `log`.
func (s *Source) Capture(ctx context.Context, remove, apply bool) ([]string, error) {
	if missing := s.Drift("").Missing; missing != "" && !remove {
		return nil, s.fault("columns", "%s", missing)
	}
	statements, removal := s.follower.scripts()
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
