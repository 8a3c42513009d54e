package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// arrivals leaves out a load that only met what the feed had, as the overlap of a cursor does while its table stands still.
const arrivals = `FROM batches WHERE feed = $1 AND kind = 'load' AND status = 'published'
	AND (counts->>'read')::bigint + (counts->>'deleted')::bigint > (counts->>'unchanged')::bigint + (counts->>'duplicate')::bigint`

// LastArrival is when the last published load that brought something new began, up to a time. It is nil if there is none.
func (s *Store) LastArrival(ctx context.Context, feed string, upTo time.Time) (last *time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT max(started_at) `+arrivals+` AND started_at <= $2`, feed, upTo).Scan(&last)
	return last, err
}

// Volumes counts the rows that published loads read between each start and its end.
func (s *Store) Volumes(ctx context.Context, feed string, starts, ends []time.Time) ([]int64, error) {
	rows, _ := s.pool.Query(ctx, `SELECT (SELECT coalesce(sum((counts->>'read')::bigint), 0)::bigint `+arrivals+` AND started_at >= since AND started_at < until)
		FROM unnest($2::timestamptz[], $3::timestamptz[]) WITH ORDINALITY AS spans (since, until, place) ORDER BY place`, feed, starts, ends)
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}
