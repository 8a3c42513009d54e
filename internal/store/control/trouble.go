package control

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Trouble is something that a server keeps failing at, outside any batch or job.
type Trouble struct {
	What, Error string
	Since       time.Time
}

// NoteTrouble keeps the time at which the trouble began.
func (s *Store) NoteTrouble(ctx context.Context, t Trouble) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO troubles (what, error, since) VALUES ($1, $2, $3) ON CONFLICT (what) DO UPDATE SET error = $2`,
		t.What, storable(t.Error), t.Since)
	return err
}

// ClearTrouble forgets one trouble or, without a name, all.
func (s *Store) ClearTrouble(ctx context.Context, what string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM troubles WHERE $1 IN ('', what)`, what)
	return err
}

// Troubles lists those that last.
func (s *Store) Troubles(ctx context.Context) ([]Trouble, error) {
	rows, _ := s.pool.Query(ctx, `SELECT what, error, since FROM troubles ORDER BY since`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Trouble])
}
