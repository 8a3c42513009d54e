package control

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Forget deletes all that the control store has of the feed, and marks it as Dropping. The archive's catalogue stays, since its
// files do. So does the count of attempts, so that no mark of a later feed of this name passes for one of this.
func (l *Lock) Forget(ctx context.Context) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `SELECT table_name::text FROM information_schema.columns
			WHERE table_schema = current_schema() AND column_name = 'feed' AND table_name != 'archive_files'`)
		tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
		if err != nil {
			return err
		}
		var statements pgx.Batch
		for _, table := range tables {
			statements.Queue(`DELETE FROM `+pgx.Identifier{table}.Sanitize()+` WHERE feed = $1`, l.State.Name)
		}
		statements.Queue(`UPDATE feeds SET shape = NULL, snapshot = $2, open_attempt = 0, attaching = false WHERE name = $1`, l.State.Name, Snapshot{Dropping: true})
		return tx.SendBatch(ctx, &statements).Close()
	})
}

// Dropped records that nothing is left of the feed.
func (l *Lock) Dropped(ctx context.Context) error {
	return l.exec(ctx, `UPDATE feeds SET snapshot = $2 WHERE name = $1`, l.State.Name, Snapshot{})
}

// Stored tells whether the stores have anything of the feed.
func (s FeedState) Stored() bool { return s.Schema != nil || s.Snapshot.Dropping }

// CountBatches counts a feed's entries in the ledger.
func (s *Store) CountBatches(ctx context.Context, feed string) (count int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT count(*) FROM batches WHERE feed = $1`, feed).Scan(&count)
	return count, err
}
