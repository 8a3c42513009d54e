package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// LastBatchBefore is the id of the feed's last batch before the first that started after a moment, or 0.
func (s *Store) LastBatchBefore(ctx context.Context, feed string, moment time.Time) (id int64, err error) {
	return id, s.pool.QueryRow(ctx, `SELECT coalesce(min(id) FILTER (WHERE started_at > $2) - 1, max(id), 0) FROM batches WHERE feed = $1`, feed, moment).Scan(&id)
}

// Settling finds the last attempt, up to a mark, before the first batch that started after a moment,
// and the floor that no undo can lower once the attempts up to it are final.
func (s *Store) Settling(ctx context.Context, feed string, moment time.Time, mark uint32) (settled, floor uint32, err error) {
	err = s.pool.QueryRow(ctx, `SELECT settled, (
			SELECT coalesce(max(attempt), 0) FROM batches WHERE feed = $1 AND mode = 'replace' AND status = 'published' AND attempt <= settled)
		FROM (SELECT least($3, min(attempt) - 1) AS settled FROM batches WHERE feed = $1 AND started_at > $2) AS last`, feed, moment, int64(mark)).Scan(&settled, &floor)
	return settled, floor, err
}

// SaveSettled stores a snapshot before dead rows of these attempts are deleted.
func (l *Lock) SaveSettled(ctx context.Context, snapshot Snapshot, attempts []uint32) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		var statements pgx.Batch
		statements.Queue(`UPDATE feeds SET snapshot = $2 WHERE name = $1`, l.State.Name, snapshot)
		statements.Queue(`UPDATE batches SET thinned = true WHERE feed = $1 AND attempt = ANY($2)`, l.State.Name, attempts)
		statements.Queue(`DELETE FROM meetings WHERE feed = $1 AND met_attempt <= $2`, l.State.Name, snapshot.Settled)
		return tx.SendBatch(ctx, &statements).Close()
	})
}

// Thinned has the attempts of which DW may lack rows, because they were archived or were dead.
func (s *Store) Thinned(ctx context.Context, feed string) (map[uint32]bool, error) {
	rows, _ := s.pool.Query(ctx, `SELECT attempt FROM batches WHERE feed = $1 AND thinned`, feed)
	thinned := map[uint32]bool{}
	var attempt uint32
	_, err := pgx.ForEachRow(rows, []any{&attempt}, func() error {
		thinned[attempt] = true
		return nil
	})
	return thinned, err
}

// LoadedSince lists those of some contents that a load has read after a moment, or that a held one has.
func (s *Store) LoadedSince(ctx context.Context, feed string, contents []string, moment time.Time) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT f.sha256 FROM batch_files f JOIN batches b ON b.id = f.batch
		WHERE f.feed = $1 AND f.sha256 = ANY($2) AND b.kind = 'load' AND (b.started_at > $3 OR b.status = 'held')`, feed, contents, moment)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
