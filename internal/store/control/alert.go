package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Alert begins a notice of something that would have held the batch, were it not a stream's.
const Alert = "alert: "

// BatchAlert is a notice that begins with Alert.
type BatchAlert struct {
	Feed   string
	Batch  int64
	At     time.Time
	Notice string
}

// Alerts has each feed's newest alert since a time.
func (s *Store) Alerts(ctx context.Context, since time.Time) ([]BatchAlert, error) {
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT ON (b.feed) b.feed, b.id, b.started_at, notice
		FROM batches b JOIN batch_files f ON f.batch = b.id, jsonb_array_elements_text(f.details->'notices') AS notice
		WHERE b.started_at >= $1 AND b.status = 'published' AND f.details->>'notices' LIKE '%"`+Alert+`%' AND starts_with(notice, $2)
		ORDER BY b.feed, b.id DESC`, since, Alert)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[BatchAlert])
}
