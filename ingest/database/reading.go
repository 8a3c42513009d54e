package database

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/ingest/internal/window"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Request says where a feed stands, and what a run is to read.
type Request struct {
	// Position is the committed one, or empty before the first load.
	Position string
	// Loaded tells whether DW may have rows of the feed.
	Loaded bool
	// Rewound tells whether an undo has moved the position back.
	Rewound bool
	// Anew reads all rows, whatever the position says. Mode is then how they are loaded, if not in the feed's own way.
	Anew bool
	Mode project.Mode
	// Span reads only these rows of a cursor's feed, and moves no position.
	Span *Span
	// Salt changes when the same rows would now load differently.
	Salt string

	Secret [16]byte
	// Memory keeps, between runs, the hashes of the rows that the next will meet again.
	Memory window.Memory
}

// Reading is one run's read of a source, from one snapshot, in as many chunks as it takes.
type Reading struct {
	*Source
	Request
	cursor *cursor
	hasher hasher
	// at is where the last chunk ended, and committed what the ledger has.
	at, committed position
	// loading is set while all rows are being read, and catchUp if what has changed since the position is still to come.
	loading, catchUp bool
}

// Begin takes the snapshot. It fails if the source no longer has the changes since the position.
func (s *Source) Begin(ctx context.Context, request Request) (*Reading, error) {
	r, err := s.prepareReading(ctx, request)
	if err != nil {
		return nil, err
	}
	switch {
	case r.Span != nil:
		return r, r.beginSpan(ctx)
	case !r.Anew:
		r.loading, r.catchUp = r.at.Chunked != "", true
		return r, r.resume(ctx)
	}
	r.at, r.loading = position{Source: s.identity(), Columns: s.columns, Compared: r.at.Compared, Installation: r.at.Installation, Partitions: r.at.Partitions}, true
	if s.follower != nil {
		if r.at.Mark, err = s.follower.start(ctx); err != nil {
			return r, err
		}
		return r, s.follower.audit(ctx, &changes{}, &r.at)
	}
	if err := s.snapshot(ctx); err != nil || r.cursor == nil {
		return r, err
	}
	return r, r.cursor.advance(ctx, &r.at, time.Now())
}

func (s *Source) snapshot(ctx context.Context) error {
	if s.db.begin == nil {
		return nil
	}
	if err := s.db.begin(ctx, s.db); err != nil || s.follower == nil || s.db.pinSQL == "" {
		return err
	}
	return s.db.exec(ctx, fmt.Sprintf(s.db.pinSQL, s.db.qualified(s.table)))
}

// prepareReading decides whether the position still holds. It changes nothing in the source.
func (s *Source) prepareReading(ctx context.Context, request Request) (r *Reading, err error) {
	r = &Reading{Source: s, Request: request, hasher: hasher{secret: request.Secret}}
	if r.committed, err = parsePosition(request.Position); err != nil {
		return nil, err
	}
	r.at = r.committed
	if s.feed.Source.Increment.Kind == project.ByCursor {
		if r.cursor, err = s.openCursor(ctx); err != nil {
			return nil, err
		}
	}
	if s.follower != nil {
		if r.at.Installation, err = s.follower.examine(ctx); err != nil {
			return nil, err
		}
		if s.db.partitionsSQL != nil {
			if r.at.Partitions, err = s.db.value(ctx, s.db.partitionsSQL(s.table)); err != nil {
				return nil, err
			}
		}
	}
	cause := r.causeToStartOver()
	switch {
	case r.Anew || r.Span != nil:
	case r.Position == "":
		r.Anew = true
	case cause != "" && r.keyless():
		return nil, r.wouldDouble(cause)
	case cause != "":
		r.Anew = true
		r.notify(message.Text("database.reading_all", "cause", cause))
	}
	if r.Anew || !r.keyless() {
		r.at.Compared = namesOf(s.selected)
		if r.cursor != nil && r.cursor.identity() != nil {
			r.at.Compared = r.cursor.identity()
		}
	}
	if r.cursor != nil {
		r.cursor.takeUsualOverlap(r.at.Compared)
	}
	for _, name := range r.at.Compared {
		if at := slices.Index(namesOf(s.columns), name); at >= 0 {
			r.hasher.cells = append(r.hasher.cells, s.selects(s.columns[at]))
		}
	}
	r.at.Columns = s.columns
	return r, nil
}

func (r *Reading) causeToStartOver() string {
	last := r.committed
	retyped := slices.ContainsFunc(last.Columns, func(old Column) bool {
		return slices.Contains(last.Compared, old.Name) &&
			!slices.ContainsFunc(r.columns, func(c Column) bool { return c.Name == old.Name && c.Type == old.Type })
	})
	switch {
	case last.Source != r.identity():
		return message.Text("database.source_changed")
	case last.Chunked != "" && last.Chunked != r.chunkColumn().Name:
		return message.Text("database.chunk_column_changed")
	case retyped && (r.follower != nil || r.keyless()):
		return message.Text("database.column_changed")
	case r.follower == nil:
		return ""
	case r.Rewound:
		return message.Text("database.batch_undone")
	case !slices.Equal(last.Compared, namesOf(r.selected)):
		return message.Text("database.feed_columns_changed")
	case last.Installation != r.at.Installation:
		return message.Text("database.capture_restarted")
	case last.Partitions != r.at.Partitions:
		return message.Text("database.partitions_changed")
	}
	return ""
}

// keyless tells whether only the position keeps a row from being loaded twice.
func (r *Reading) keyless() bool { return r.feed.Load == project.Append && len(r.feed.Key) == 0 }

// remembers tells whether rows that are met again are passed over.
func (r *Reading) remembers() bool { return r.cursor != nil || r.keyless() }

func (r *Reading) wouldDouble(cause string) error {
	return message.Error("database.key_required", "cause", cause, "feed", r.feed.Name)
}

func (r *Reading) resume(ctx context.Context) (err error) {
	if r.follower == nil {
		return r.snapshot(ctx)
	}
	// The last run may have ended between its commit and telling the source.
	if r.at.Mark, err = r.follower.acknowledge(ctx, r.at.Mark); err != nil {
		return err
	}
	return r.follower.resume(ctx, r.at.Mark)
}

// Next gives the next chunk, or nil after the last. The one before must have been read and committed.
func (r *Reading) Next(ctx context.Context) (*Chunk, error) {
	switch {
	case r.loading && r.Span != nil:
		condition, err := r.cursor.within(*r.Span)
		r.loading = false
		return &Chunk{reading: r, mode: r.feed.Load, conditions: []string{condition}}, err
	case r.loading:
		return r.nextChunk(ctx)
	case !r.catchUp:
		return nil, nil
	case r.follower != nil:
		return r.nextChanges(ctx)
	}
	r.catchUp = false
	p := &Chunk{reading: r, mode: r.feed.Load, end: r.at, conditions: []string{""}, again: true}
	p.end.Window = window.Digest{}
	if r.cursor == nil {
		return p, nil
	}
	p.conditions[0] = r.cursor.from(r.at.Low)
	return p, r.cursor.advance(ctx, &p.end, time.Now())
}

// auditedChanges gives what has changed since the position, and the position after that.
func (r *Reading) auditedChanges(ctx context.Context) (found *changes, end position, err error) {
	end = r.at
	if found, err = r.follower.changes(ctx, r.at.Mark); err != nil {
		return nil, end, err
	}
	err = r.follower.audit(ctx, found, &end)
	end.Mark = found.mark
	return found, end, err
}

func (r *Reading) nextChanges(ctx context.Context) (*Chunk, error) {
	found, end, err := r.auditedChanges(ctx)
	if err != nil {
		return nil, err
	}
	p := &Chunk{reading: r, mode: project.Merge, end: end, conditions: found.conditions, changes: found}
	r.catchUp = found.more
	if found.whole != "" {
		r.notify(message.Text("database.comparing_all", "cause", found.whole))
		p.mode, p.conditions, p.changes = project.Sync, []string{""}, nil
	}
	return p, nil
}

// Acknowledge ends the snapshot, and lets the source forget the changes up to a position that is committed.
// It returns the position to keep from then on.
func (r *Reading) Acknowledge(ctx context.Context, committed string) (string, error) {
	r.Close()
	at, err := parsePosition(committed)
	if err != nil || r.follower == nil || at.Source != r.at.Source || at.Installation != r.at.Installation {
		return committed, err
	}
	if at.Mark, err = r.follower.acknowledge(ctx, at.Mark); err != nil {
		return committed, message.Error("database.confirm_failed", "source", r.Name, "cause", err)
	}
	return at.String(), nil
}

// Status says where the feed stands in its source, and fails where a run would stop.
func (s *Source) Status(ctx context.Context, at string) (string, error) {
	r, err := s.prepareReading(ctx, Request{Position: at})
	switch {
	case err != nil:
		return "", err
	case r.Anew:
		return message.Text("database.next_run_reads_all"), nil
	case r.at.Chunked != "":
		return message.Text("database.first_load_at", "column", r.at.Chunked, "value", r.at.After), nil
	case s.follower != nil:
		return s.follower.status(ctx, r.at.Mark)
	case r.cursor != nil && r.at.High != "":
		return message.Text("database.cursor_at", "cursor", r.cursor.Name, "value", r.at.High), nil
	}
	return message.Text("database.always_reads_all"), nil
}
