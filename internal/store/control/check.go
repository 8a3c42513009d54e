package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// CheckResult is how one rule of a check went. A standard's rules are its tables, and each of its code tables and mappings.
type CheckResult struct {
	At                  time.Time
	Check, Period, Rule string
	// Status is passed, fixed, failed, or error for a rule that could not be run.
	Status string
	// Found counts faulty rows or differences, and Left those that remain after a fix.
	Found, Left int64
	Batch       int64
	Detail      string
}

// LogCheck fills in the result's time.
func (s *Store) LogCheck(ctx context.Context, r *CheckResult) error {
	return s.pool.QueryRow(ctx, `INSERT INTO check_results (name, period, rule, status, found, unfixed, batch, detail) VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING at`,
		r.Check, r.Period, r.Rule, r.Status, r.Found, r.Left, r.Batch, storable(r.Detail)).Scan(&r.At)
}

// CheckResults lists the last results of a check, oldest first.
func (s *Store) CheckResults(ctx context.Context, check string, last int) ([]*CheckResult, error) {
	rows, _ := s.pool.Query(ctx, `SELECT at, name, period, rule, status, found, unfixed, batch, detail FROM (
		SELECT * FROM check_results WHERE name = $1 ORDER BY id DESC LIMIT nullif($2, 0)) AS newest ORDER BY id`, check, last)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[CheckResult])
}

// LastFix is the attempt of the last published fix of this name, or 0.
func (s *Store) LastFix(ctx context.Context, feed, name string) (attempt uint32, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(max(attempt), 0) FROM batches WHERE feed = $1 AND kind = 'fix' AND fingerprint = $2 AND status = 'published'`,
		feed, name).Scan(&attempt)
	return attempt, err
}
