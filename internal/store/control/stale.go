package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/project"
)

// Staleness is what the last comparison of a feed's rows with their lookups found. It is replaced, and never changed in place.
type Staleness struct {
	// Through is the feed's mark, and Marks has each dictionary's, as of which it holds.
	Through uint32            `json:"through"`
	Marks   map[string]uint32 `json:"marks"`
	// Definition identifies the lookups that were compared, and what dated the rows.
	Definition string `json:"definition"`
	// Days has those with stale rows, each as 2024-03-05.
	Days map[string]StaleDay `json:"days,omitempty"`
	// Unchecked are the archived months that may have some.
	Unchecked []Month `json:"unchecked,omitempty"`
}

// StaleDay counts the rows of one day that differ from what their lookups give.
type StaleDay struct {
	Rows int64 `json:"rows,omitempty"`
	// Doubtful rows are older than a change of their dictionary, and a mask keeps them from being compared.
	Doubtful     int64    `json:"doubtful,omitempty"`
	Dictionaries []string `json:"dictionaries"`
}

// MendFingerprint marks the batches that mend stale rows.
const MendFingerprint = "stale"

// Rewrite is a commit that did more than add rows with known versions of the dictionaries.
type Rewrite struct {
	Days []time.Time
	// Outdated is set if it looked other versions of the dictionaries up.
	Outdated bool
	Undo     bool
	// Revives is set if it may have brought rows back, as a corrected, late or crossing delivery can where rows rank by date.
	Revives bool
}

// Rewrites lists those of a feed's commits between two findings, whose versions of the dictionaries are the known ones.
func (s *Store) Rewrites(ctx context.Context, feed *project.Feed, last, next *Staleness) ([]Rewrite, error) {
	rows, _ := s.pool.Query(ctx, `SELECT days, coalesce(NOT known, false), b.id IS NULL, ($6 AND (b.kind = 'replay'
				OR b.id IN (SELECT withdrawn_by FROM batch_files WHERE feed = $1)
				OR EXISTS (SELECT FROM batch_files own WHERE own.batch = b.id AND b.kind = 'load' AND (own.details ? 'crossed' OR own.details #>> '{delivery,date}' <
					(SELECT max(details #>> '{delivery,date}') FROM batch_files WHERE feed = $1 AND batch < b.id AND status = 'published'))))) IS TRUE
		FROM changed_days c LEFT JOIN batches b USING (feed, attempt), LATERAL (SELECT b.dictionaries @> $4 OR b.dictionaries @> $5 AS known) AS looked_up
		WHERE feed = $1 AND attempt > $2 AND attempt <= $3 AND days != '{}'
			AND (known AND NOT $6 AND b.mode IN ('append', 'merge') AND (b.counts->>'updated')::bigint + (b.counts->>'deleted')::bigint = 0) IS NOT TRUE`,
		feed.Name, last.Through, next.Through, last.Marks, next.Marks, feed.Ranks())
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Rewrite])
}

// UndoneSince tells whether a feed has had an undo after an attempt.
func (s *Store) UndoneSince(ctx context.Context, feed string, after uint32) (undone bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM changed_days c LEFT JOIN batches b USING (feed, attempt)
		WHERE feed = $1 AND attempt > $2 AND b.id IS NULL)`, feed, after).Scan(&undone)
	return undone, err
}

// LastWithOtherMarks is the last attempt of a feed that did not look its dictionaries up at these marks, or 0.
func (s *Store) LastWithOtherMarks(ctx context.Context, feed string, marks map[string]uint32) (attempt uint32, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(max(attempt), 0) FROM batches
		WHERE feed = $1 AND status = 'published' AND kind != 'dismiss' AND NOT dictionaries @> $2`, feed, marks).Scan(&attempt)
	return attempt, err
}

// LastWithOtherVersion is the last attempt of a feed that went by another definition, or 0.
func (s *Store) LastWithOtherVersion(ctx context.Context, feed, version string) (attempt uint32, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(max(attempt), 0) FROM batches
		WHERE feed = $1 AND status = 'published' AND kind != 'dismiss' AND feed_version != $2`, feed, version).Scan(&attempt)
	return attempt, err
}

// RejectingMends lists the attempts of a feed's mends that have turned rows away.
func (s *Store) RejectingMends(ctx context.Context, feed string) ([]uint32, error) {
	rows, _ := s.pool.Query(ctx, `SELECT attempt FROM batches
		WHERE feed = $1 AND status = 'published' AND fingerprint = $2 AND (counts->>'rejected')::bigint > 0`, feed, MendFingerprint)
	return pgx.CollectRows(rows, pgx.RowTo[uint32])
}
