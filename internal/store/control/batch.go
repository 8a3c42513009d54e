package control

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Status is where a batch, or one of its files, stands.
type Status string

// The statuses.
const (
	Running   Status = "running"
	Published Status = "published"
	Held      Status = "held"
	Failed    Status = "failed"
	Undone    Status = "undone"
	Discarded Status = "discarded"
	// DryRun is a batch that was only tried. It is not in the ledger.
	DryRun Status = "dry-run"
	// Withdrawn is a published file whose rows a corrected one has replaced.
	Withdrawn Status = "withdrawn"
	// Superseded is a held file that a newer try has taken the place of.
	Superseded Status = "superseded"
)

// Kind is where a batch's rows came from.
type Kind string

// The kinds of batch.
const (
	// KindLoad is read from the feed's source.
	KindLoad Kind = "load"
	// KindReplay takes open rejects again.
	KindReplay Kind = "replay"
	// KindReprocess takes a range of days through the present definitions.
	KindReprocess Kind = "reprocess"
	// KindFix corrects the rows that a rule of an audit has found.
	KindFix Kind = "fix"
	// KindDismiss has no rows; it closes rejects.
	KindDismiss Kind = "dismiss"
	// KindRebuild takes all stored rows into tables of another type, key, time or time zone.
	KindRebuild Kind = "rebuild"
)

// Rewrites tells whether its rows take the place of rows from DW.
func (k Kind) Rewrites() bool { return k == KindReprocess || k == KindFix }

// Counts are the accounts of a batch or a file. Deleted and Repaired stand beside the sum.
type Counts struct {
	Read      int64 `json:"read"`
	Loaded    int64 `json:"loaded"`
	Unchanged int64 `json:"unchanged"`
	Duplicate int64 `json:"duplicate"`
	Filtered  int64 `json:"filtered"`
	Rejected  int64 `json:"rejected"`
	Deleted   int64 `json:"deleted"`
	Repaired  int64 `json:"repaired"`
	// Updated is the part of Loaded that took an older row's place.
	Updated int64 `json:"updated"`
}

// Explained is the number of rows whose fate is known. It must equal Read.
func (c Counts) Explained() int64 {
	return c.Loaded + c.Unchanged + c.Duplicate + c.Filtered + c.Rejected
}

// Plus adds two sets of accounts.
func (c Counts) Plus(o Counts) Counts {
	return Counts{
		c.Read + o.Read, c.Loaded + o.Loaded, c.Unchanged + o.Unchanged, c.Duplicate + o.Duplicate,
		c.Filtered + o.Filtered, c.Rejected + o.Rejected, c.Deleted + o.Deleted, c.Repaired + o.Repaired, c.Updated + o.Updated,
	}
}

// Timing is how long one step of a batch took.
type Timing struct {
	Step    string  `json:"step"`
	Seconds float64 `json:"seconds"`
}

// Batch is an entry of the ledger.
type Batch struct {
	ID     int64
	Feed   string
	Kind   Kind
	Mode   project.Mode
	Status Status
	// Reason says why the batch is not published.
	Reason string
	// Attempt is the number that its rows carry.
	Attempt     uint32
	Actor       string
	FeedVersion string
	// Dictionaries has the mark of each dictionary that the batch looked up.
	Dictionaries map[string]uint32
	// Fingerprint identifies a whole source, with the definitions that it was read by.
	Fingerprint string
	// Edits are all that stand in place of a dictionary's source as of this batch.
	Edits []Edit
	// FloorBefore is what an undo lowers the feed's floor to.
	FloorBefore uint32
	// Position is where an incremental source stands after the batch, and PositionBefore is what an undo puts back.
	Position, PositionBefore string
	Counts                   Counts
	Timings                  []Timing
	StartedAt                time.Time
	EndedAt                  *time.Time
	// Folded counts the attempts just before its own whose accounts it has too.
	Folded uint32
	// ReleasedBy and HeldBecause are empty unless it was published by a release.
	ReleasedBy, HeldBecause string
	// TokenUsers are the owner and the makers of an Actor that is a token.
	TokenUsers []string

	// Files are in the order of their numbers, from 0. Lists of batches leave them out.
	Files []*File `db:"-"`
}

const selectBatches = `SELECT id, feed, kind, mode, status, reason, attempt, actor, feed_version, dictionaries,
	fingerprint, edits, floor_before, position, position_before, counts, timings, started_at, ended_at, folded, released_by, held_because, token_users FROM batches `

// Batch returns one batch with its files.
func (s *Store) Batch(ctx context.Context, id int64) (*Batch, error) {
	rows, _ := s.pool.Query(ctx, selectBatches+`WHERE id = $1`, id)
	batch, err := pgx.CollectExactlyOneRow(rows, pgx.RowToAddrOfStructByPos[Batch])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, project.Usage("batch.not_found", "batch", id)
	} else if err != nil {
		return nil, err
	}
	rows, _ = s.pool.Query(ctx, selectFiles+`WHERE f.batch = $1 ORDER BY f.number`, id)
	batch.Files, err = pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[File])
	return batch, err
}

// BatchFilter narrows a list of batches. A zero field does not narrow it.
type BatchFilter struct {
	Feed   string
	Status Status
	Kind   Kind
	// After keeps the batches whose attempt is later.
	After uint32
	// Last keeps only so many of the newest.
	Last int
	// Feeds keeps the batches of any of these.
	Feeds []string
	// Before keeps the batches with a lower id.
	Before int64
	// From and To bound when they started. To is left out.
	From, To time.Time
}

// Batches lists batches, oldest first.
func (s *Store) Batches(ctx context.Context, filter BatchFilter) ([]*Batch, error) {
	// Only the conditions that narrow it are sent, so that an index can serve them.
	if len(filter.Feeds) == 1 && filter.Feed == "" {
		filter.Feed, filter.Feeds = filter.Feeds[0], nil
	}
	conditions, args := []string{"true"}, pgx.NamedArgs{
		"feed": filter.Feed, "after": filter.After, "last": filter.Last, "feeds": filter.Feeds, "before": filter.Before, "from": filter.From, "to": filter.To, "status": filter.Status, "kind": filter.Kind,
	}
	for _, c := range []struct {
		sql    string
		wanted bool
	}{
		{"feed = @feed", filter.Feed != ""}, {"status = @status", filter.Status != "" && filter.Status != Held}, {"status = 'held'", filter.Status == Held},
		{"attempt > @after", filter.After > 0}, {"feed = ANY(@feeds)", filter.Feeds != nil}, {"id < @before", filter.Before != 0},
		{"started_at >= @from", !filter.From.IsZero()}, {"started_at < @to", !filter.To.IsZero()}, {"kind = @kind", filter.Kind != ""},
	} {
		if c.wanted {
			conditions = append(conditions, c.sql)
		}
	}
	rows, _ := s.pool.Query(ctx, `SELECT * FROM (`+selectBatches+`WHERE `+strings.Join(conditions, " AND ")+` ORDER BY id DESC LIMIT nullif(@last, 0)) AS newest ORDER BY id`, args)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Batch])
}

// SinceLastLoad lists the feed's last published load, if any, and every load after it, in order.
func (s *Store) SinceLastLoad(ctx context.Context, feed string) ([]*Batch, error) {
	rows, _ := s.pool.Query(ctx, selectBatches+`WHERE feed = $1 AND kind = 'load' AND status != 'failed' AND attempt >= (
		SELECT coalesce(max(attempt), 0) FROM batches WHERE feed = $1 AND kind = 'load' AND status = 'published') ORDER BY attempt`, feed)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Batch])
}

// LastSourceLoad is the id of the feed's last published load, or 0. It passes over those that only merged a dictionary's edits.
func (s *Store) LastSourceLoad(ctx context.Context, feed *project.Feed) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce((SELECT id FROM batches WHERE feed = $1 AND kind = 'load' AND status = 'published'
		AND NOT ($2 AND mode = 'merge') ORDER BY attempt DESC LIMIT 1), 0)`, feed.Name, feed.Dictionary).Scan(&id)
	return id, err
}

// LastLoad is the feed's newest load that was published or that failed, or nil.
func (s *Store) LastLoad(ctx context.Context, feed string) (*Batch, error) {
	rows, _ := s.pool.Query(ctx, selectBatches+`WHERE feed = $1 AND kind = 'load' AND status IN ('published', 'failed') AND ended_at IS NOT NULL
		ORDER BY attempt DESC LIMIT 1`, feed)
	batch, err := pgx.CollectExactlyOneRow(rows, pgx.RowToAddrOfStructByPos[Batch])
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return batch, err
}

// Account is one of a feed's counts, by its name in Counts.
type Account struct {
	Feed, Fate string
	Rows       int64
}

// AccountsSince sums the counts of the published batches that started since a time.
func (s *Store) AccountsSince(ctx context.Context, since time.Time) ([]Account, error) {
	rows, _ := s.pool.Query(ctx, `SELECT feed, key, sum(value::bigint)::bigint FROM batches, jsonb_each_text(counts)
		WHERE started_at >= $1 AND status = 'published' GROUP BY 1, 2`, since)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Account])
}
