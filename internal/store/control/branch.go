package control

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// Link is a bundle's place among those that one branch packs of one feed, and how the feed stood then.
type Link struct {
	// Packed is when, in microseconds since 1970. It rises within a series, and tells one bundle from all others.
	Packed int64 `json:"packed"`
	// Series is Packed of the bundle whose Sequence is 1. That one has the whole feed.
	Series   int64  `json:"series"`
	Sequence uint32 `json:"sequence"`
	// Through is the last day that the branch has called complete, as 2024-03-05.
	Through string `json:"through,omitempty"`
	// Empty is a day that has brought no rows: Through itself, or the next one, for which data is due.
	Empty string `json:"empty,omitempty"`
	// MaskKey is the fingerprint of the key that the rows' hashes were made under.
	MaskKey string `json:"mask_key,omitempty"`
	// Computed says how the rows of each day were made, as far as the branch knows.
	Computed []DaysComputed `json:"computed,omitempty"`
	// Accounts sum all that the branch has published and not undone.
	Accounts Counts `json:"accounts"`
}

// Shipped is the last bundle that a branch has packed of a feed.
type Shipped struct {
	Link
	// Shown says which rows head office has, once that bundle is applied. Since is the schema's, as of then.
	Shown Snapshot `json:"shown"`
	Since uint32   `json:"since,omitempty"`
	// Spent is the time before which all loads have been counted for the days up to Through.
	Spent time.Time `json:"spent,omitzero"`
}

// FirstArrival is like LastArrival, for the first load from a time on.
func (s *Store) FirstArrival(ctx context.Context, feed string, since time.Time) (first *time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT min(started_at) `+arrivals+` AND started_at >= $2`, feed, since).Scan(&first)
	return first, err
}

// StandingAccounts sums the counts of a feed's files that were published after an attempt, and not undone.
func (s *Store) StandingAccounts(ctx context.Context, feed string, after uint32) (counts Counts, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(jsonb_object_agg(key, total), '{}') FROM (
		SELECT key, sum(value::bigint) AS total FROM batches b JOIN batch_files f ON f.batch = b.id, jsonb_each_text(f.counts)
		WHERE b.feed = $1 AND b.attempt > $2 AND f.status IN ('published', 'withdrawn') GROUP BY key) AS sums`, feed, int64(after)).Scan(&counts)
	return counts, err
}

// BranchTrouble is why head office cannot go on with a branch's bundles of a feed.
type BranchTrouble struct {
	Branch, Feed, Detail string
	Since                time.Time
}

// SetBranchTrouble records a trouble, or its end if the detail is empty.
func (s *Store) SetBranchTrouble(ctx context.Context, branch, feed, detail string) (err error) {
	if detail == "" {
		_, err = s.pool.Exec(ctx, `DELETE FROM branch_troubles WHERE branch = $1 AND feed IN ($2, '')`, branch, feed)
		return err
	}
	_, err = s.pool.Exec(ctx, `INSERT INTO branch_troubles (branch, feed, detail) VALUES ($1, $2, $3)
		ON CONFLICT (branch, feed) DO UPDATE SET detail = $3`, branch, feed, storable(detail))
	return err
}

// BranchTroubles lists those that last.
func (s *Store) BranchTroubles(ctx context.Context) ([]BranchTrouble, error) {
	rows, _ := s.pool.Query(ctx, `SELECT branch, feed, detail, since FROM branch_troubles ORDER BY 1, 2`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[BranchTrouble])
}

// IncompleteDay is one for which some branches had not reported by the deadline.
type IncompleteDay struct {
	Day      string
	Missing  []string
	MarkedAt time.Time
}

// MarkIncomplete records who is missing from a day.
func (s *Store) MarkIncomplete(ctx context.Context, day string, missing []string) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO incomplete_days (day, missing) VALUES ($1, $2) ON CONFLICT (day) DO UPDATE SET missing = $2`, day, missing)
	return err
}

// IncompleteDays lists all that were ever marked, oldest first.
func (s *Store) IncompleteDays(ctx context.Context) ([]IncompleteDay, error) {
	rows, _ := s.pool.Query(ctx, `SELECT day, missing, marked_at FROM incomplete_days ORDER BY day`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[IncompleteDay])
}

// VacuumLimit is the last attempt that may become final. The next shipment needs the rows that have died since the last.
func (s Snapshot) VacuumLimit() uint32 {
	if s.Shipped == nil {
		return s.Mark
	}
	old := s.Shipped.Shown
	limit := old.Mark
	for _, attempt := range s.Undone {
		if !slices.Contains(old.Undone, attempt) {
			limit = min(limit, attempt-1)
		}
	}
	for _, place := range s.UndoneFiles {
		if !slices.Contains(old.UndoneFiles, place) {
			limit = min(limit, place.Attempt-1)
		}
	}
	return limit
}

// LastShipped is the zero Shipped for a feed that has never been shipped.
func (s Snapshot) LastShipped() Shipped {
	if s.Shipped == nil {
		return Shipped{}
	}
	return *s.Shipped
}
