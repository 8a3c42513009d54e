package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Rollups has the rollups of a feed, by the digest of what each is computed from.
// It is part of a Snapshot, so it is replaced and never changed in place.
type Rollups map[string]Rollup

// Rollup says which rows of a rollup table are published. All others are garbage.
type Rollup struct {
	Table string `json:"table"`
	// Floor is that of the snapshot which the rollup follows.
	Floor uint32 `json:"floor,omitempty"`
	// Months has the layers of each month, such as 202403, oldest first.
	Months map[int][]Layer `json:"months"`
	// Lacks has the months that were in the archive when the rollup was built.
	Lacks []Month `json:"lacks,omitempty"`
}

// Layer is the cells that one attempt wrote for one month.
type Layer struct {
	Attempt uint32 `json:"attempt"`
	// Rows is how many rows of the feed went into it.
	Rows int64 `json:"rows"`
}

// KPITest is the result of one test of one KPI.
type KPITest struct {
	KPI  string
	Test string
	// Batch is the one whose gate ran the test, or 0.
	Batch int64
	// Checked counts the values that were compared.
	Checked  int64
	Failures []string
	Seconds  float64
	RanAt    time.Time
}

// SaveKPITests adds to the history, and forgets the tests that passed more than 90 days ago.
func (s *Store) SaveKPITests(ctx context.Context, tests []*KPITest) error {
	var statements pgx.Batch
	for _, t := range tests {
		statements.Queue(`INSERT INTO kpi_tests (kpi, test, batch, checked, failures, seconds, ran_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			t.KPI, t.Test, t.Batch, t.Checked, append([]string{}, t.Failures...), t.Seconds, t.RanAt)
	}
	statements.Queue(`DELETE FROM kpi_tests WHERE failures = '{}' AND ran_at < now() - interval '90 days'`)
	return s.pool.SendBatch(ctx, &statements).Close()
}

// KPITests lists the last results of a KPI, or of all when the name is empty, oldest first.
func (s *Store) KPITests(ctx context.Context, kpi string, onlyFailed bool, last int64) ([]*KPITest, error) {
	rows, _ := s.pool.Query(ctx, `SELECT kpi, test, batch, checked, failures, seconds, ran_at FROM (
		SELECT * FROM kpi_tests WHERE $1 IN ('', kpi) AND (NOT $2 OR failures != '{}') ORDER BY id DESC LIMIT nullif($3::bigint, 0)
		) AS newest ORDER BY id`, kpi, onlyFailed, last)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[KPITest])
}

// StandingFiles lists the files whose rows went into a feed from an attempt on, and were not undone.
func (s *Store) StandingFiles(ctx context.Context, feed string, firstAttempt uint32) ([]*File, error) {
	rows, _ := s.pool.Query(ctx, selectFiles+`WHERE f.feed = $1 AND b.attempt >= $2 AND f.status IN ('published', 'withdrawn')
		ORDER BY b.attempt, f.number`, feed, firstAttempt)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[File])
}
