package control

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Claim tells whether the message at this place is the first with its key and content. The answer is the same each time.
func (s *Store) Claim(ctx context.Context, feed, key, digest, place string) (first bool, err error) {
	err = s.pool.QueryRow(ctx, `INSERT INTO receipts (feed, key, digest, place) VALUES ($1, $2, $3, $4)
		ON CONFLICT (feed, key, digest) DO UPDATE SET at = now() RETURNING place = $4`, feed, key, digest, place).Scan(&first)
	return first, err
}

// Receipts lists the digests of the messages that have claimed a key.
func (s *Store) Receipts(ctx context.Context, feed, key string) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT digest FROM receipts WHERE feed = $1 AND key = $2`, feed, key)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// ExpireReceipts forgets the keys that were last seen over a week ago.
func (s *Store) ExpireReceipts(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM receipts WHERE at < now() - interval '7 days'`)
	return err
}
