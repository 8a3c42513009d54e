package control

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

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

// Standing is all that a KPI's answers depend on in the stores.
type Standing struct {
	// Digest changes whenever a snapshot of one of the feeds does.
	Digest string
	// PublishedAt is when the KPI's own feed last had a batch published.
	PublishedAt *time.Time
	// LastTest changes whenever one of the KPI's tests has run.
	LastTest *int64
}

// Standing looks a KPI up with the feeds that it reads, its own first.
func (s *Store) Standing(ctx context.Context, kpi string, feeds []string) (Standing, error) {
	return shared(ctx, &s.reads, fmt.Sprint("standing ", kpi, feeds), func(ctx context.Context) (Standing, error) { return s.standing(ctx, kpi, feeds) })
}

func (s *Store) standing(ctx context.Context, kpi string, feeds []string) (standing Standing, err error) {
	err = s.pool.QueryRow(ctx, `SELECT (SELECT coalesce(md5(string_agg(snapshot::text, ' ' ORDER BY name)), '') FROM feeds WHERE name = ANY($2)),
		(SELECT ended_at FROM batches WHERE feed = $2[1] AND status = 'published' ORDER BY attempt DESC LIMIT 1),
		(SELECT max(id) FROM kpi_tests WHERE kpi = $1)`, kpi, feeds).Scan(&standing.Digest, &standing.PublishedAt, &standing.LastTest)
	return standing, err
}

// LatestKPITests has the last result of each of a KPI's tests that judged rows which are published.
func (s *Store) LatestKPITests(ctx context.Context, kpi string) ([]*KPITest, error) {
	rows, _ := s.pool.Query(ctx, `WITH RECURSIVE names AS (
			SELECT min(test) AS test FROM kpi_tests WHERE kpi = $1
			UNION ALL SELECT (SELECT min(test) FROM kpi_tests WHERE kpi = $1 AND test > names.test) FROM names WHERE test IS NOT NULL)
		SELECT latest.* FROM names, LATERAL (
			SELECT kpi, test, batch, checked, failures, seconds, ran_at FROM kpi_tests t WHERE kpi = $1 AND test = names.test
				AND (batch = 0 OR (SELECT status FROM batches WHERE id = t.batch) = 'published') ORDER BY id DESC LIMIT 1) AS latest`, kpi)
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[KPITest])
}
