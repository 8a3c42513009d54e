package control

import (
	"context"
	"crypto/rand"

	"github.com/jackc/pgx/v5"
)

// HandOver tells the lock's next holder that this one has finished, and has no statement under way. Unlock must follow.
func (l *Lock) HandOver(ctx context.Context) {
	// Without it, the next holder only does more work.
	_, _ = l.conn.Exec(ctx, `INSERT INTO handovers VALUES ($1, $2) ON CONFLICT (feed) DO UPDATE SET token = $2`, l.State.Name, rand.Text())
}

// Handovers has the token of each feed that is handed over now. Whoever gets the same in Lock.Handover knows that nobody has had the lock between.
func (s *Store) Handovers(ctx context.Context) (map[string]string, error) {
	rows, _ := s.pool.Query(ctx, `SELECT feed, token FROM handovers`)
	tokens := map[string]string{}
	var feed, token string
	_, err := pgx.ForEachRow(rows, []any{&feed, &token}, func() error {
		tokens[feed] = token
		return nil
	})
	return tokens, err
}
