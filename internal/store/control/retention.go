package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Purgeable is the id of the feed's last batch before any that started after a moment, or 0.
func (s *Store) Purgeable(ctx context.Context, feed string, moment time.Time) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `WITH later AS MATERIALIZED (SELECT id FROM batches WHERE feed = $1 AND started_at > $2)
		SELECT coalesce((SELECT min(id) - 1 FROM later), (SELECT max(id) FROM batches WHERE feed = $1), 0)`, feed, moment).Scan(&id)
	return id, err
}

// LastBatchBefore is Purgeable by one look-up. They differ only where the clock was once put back.
func (s *Store) LastBatchBefore(ctx context.Context, feed string, moment time.Time) (id int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce((SELECT id - 1 FROM batches WHERE feed = $1 AND started_at > $2 ORDER BY started_at, id LIMIT 1),
		(SELECT max(id) FROM batches WHERE feed = $1), 0)`, feed, moment).Scan(&id)
	return id, err
}

// Vacuumable finds the last attempt, up to a mark, before the first batch that started after a moment,
// and the floor that no undo can lower once the attempts up to it are final.
func (s *Store) Vacuumable(ctx context.Context, feed string, moment time.Time, mark uint32) (vacuumed, floor uint32, err error) {
	err = s.pool.QueryRow(ctx, `SELECT vacuumed, (
			SELECT coalesce(max(attempt), 0) FROM batches WHERE feed = $1 AND mode = 'replace' AND status = 'published' AND attempt <= vacuumed)
		FROM (SELECT least($3, min(attempt) - 1) AS vacuumed FROM batches WHERE feed = $1 AND started_at > $2) AS last`, feed, moment, int64(mark)).Scan(&vacuumed, &floor)
	return vacuumed, floor, err
}

// SaveVacuumed stores a snapshot before dead rows of these attempts are deleted.
func (l *Lock) SaveVacuumed(ctx context.Context, snapshot Snapshot, attempts []uint32) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		var statements pgx.Batch
		statements.Queue(`UPDATE feeds SET snapshot = $2 WHERE name = $1`, l.State.Name, snapshot)
		statements.Queue(`UPDATE batches SET thinned = true WHERE `+ofAttempts, l.State.Name, attempts)
		statements.Queue(`DELETE FROM meetings WHERE feed = $1 AND met_attempt <= $2`, l.State.Name, snapshot.Vacuumed)
		return tx.SendBatch(ctx, &statements).Close()
	})
}

// Thinned has the attempts, or the last of a fold, of which DW may lack rows, because they were archived or were dead.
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

// NotePurge records that a feed's rejects are purged up to a batch.
func (s *Store) NotePurge(ctx context.Context, feed string, through int64) error {
	_, err := s.pool.Exec(ctx, `UPDATE feeds SET purged_through = $2 WHERE name = $1 AND purged_through < $2`, feed, through)
	return err
}

// MayHaveRejects tells whether any of a feed's batches after one id, and up to another, loaded fewer rows than it read.
func (s *Store) MayHaveRejects(ctx context.Context, feed string, after, through int64) (may bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM batches WHERE feed = $1 AND id > $2 AND id <= $3 AND counts->'read' != counts->'loaded')`,
		feed, after, through).Scan(&may)
	return may, err
}

// PurgedBefore is just after the start of the last batch whose rejects are purged, of those that some feeds started
// between two times, or of just one. A zero batch or end does not narrow it. It is nil if none of them had any.
func (s *Store) PurgedBefore(ctx context.Context, feeds []string, batch int64, from, to time.Time) (before *time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT max(last.started_at) + interval '1 second' FROM feeds f, LATERAL (
			SELECT started_at FROM batches WHERE feed = f.name AND id BETWEEN $2::bigint AND least(f.purged_through, nullif($2, 0)) AND status = 'published'
				AND ($4 OR started_at < $5) AND counts->'read' != counts->'loaded' ORDER BY id DESC LIMIT 1) AS last
		WHERE f.name = ANY($1) AND last.started_at >= $3`, feeds, batch, from, to.IsZero(), to).Scan(&before)
	return before, err
}
