package control

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// Notice is what a channel has been told of.
type Notice struct{ Key, Occasion, Subject, State string }

// Notifying gives tell a channel's open notices, and keeps those that it returns. It does nothing
// while another process is at it.
func (s *Store) Notifying(ctx context.Context, channel string, tell func(open []Notice) ([]Notice, error)) error {
	conn, err := s.lock(ctx, "notify:"+channel, nil)
	if errors.Is(err, ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer conn.unlock(ctx)
	rows, _ := conn.Query(ctx, `SELECT key, occasion, subject, state FROM notices WHERE channel = $1 ORDER BY key`, channel)
	open, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Notice])
	if err != nil {
		return err
	}
	open, err = tell(open)
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM notices WHERE channel = $1`, channel)
	for _, n := range open {
		batch.Queue(`INSERT INTO notices (channel, key, occasion, subject, state) VALUES ($1, $2, $3, $4, $5)`, channel, n.Key, n.Occasion, n.Subject, n.State)
	}
	return errors.Join(err, conn.SendBatch(context.WithoutCancel(ctx), batch).Close())
}
