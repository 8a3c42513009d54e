package control

import (
	"context"
	"errors"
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
		WHERE b.started_at >= $1 AND b.status = 'published' AND starts_with(notice, $2) ORDER BY b.feed, b.id DESC`, since, Alert)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[BatchAlert])
}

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
	defer unlock(ctx, conn)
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
