package control

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// keptWindows is how many undos in a row still find the window of the position that they go back to.
const keptWindows = 20

// Window returns the hashes that SaveWindow stored under an id, or nil if they are gone.
func (s *Store) Window(ctx context.Context, feed, id string) ([]byte, error) {
	var hashes []byte
	err := s.pool.QueryRow(ctx, `SELECT hashes FROM windows WHERE feed = $1 AND id = $2`, feed, id).Scan(&hashes)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return hashes, err
}

// SaveWindow stores the hashes of the rows that a feed's next run will meet again. They count only
// once a committed position names their id. The feed's oldest windows go, but never the one in use.
func (s *Store) SaveWindow(ctx context.Context, feed, id, inUse string, hashes []byte) error {
	var statements pgx.Batch
	statements.Queue(`INSERT INTO windows (feed, id, hashes) VALUES ($1, $2, $3) ON CONFLICT (feed, id) DO UPDATE SET saved_at = now()`, feed, id, hashes)
	statements.Queue(`DELETE FROM windows WHERE feed = $1 AND id IN (
		SELECT id FROM windows WHERE feed = $1 AND id != $2 ORDER BY saved_at DESC OFFSET $3)`, feed, inUse, keptWindows)
	return s.pool.SendBatch(ctx, &statements).Close()
}
