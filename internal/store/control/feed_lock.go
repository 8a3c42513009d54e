package control

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/decant-etl/decant/internal/base/message"
)

// Lock is the sole right to change one feed. All its writes use the connection that holds the
// advisory lock, so none can succeed once the lock is lost.
type Lock struct {
	// State is current as of the last write through this Lock.
	State FeedState
	// Handover is the token that the last holder has left. It is empty unless that finished its work.
	Handover string
	conn     *lockedConn
	turns    []string
}

// LockFeed takes a feed's lock. If another process has it, LockFeed waits, and calls waiting if that lasts.
// With a nil waiting it returns ErrBusy.
func (s *Store) LockFeed(ctx context.Context, feed string, waiting func()) (*Lock, error) {
	conn, err := s.lock(ctx, feed, waiting)
	if err != nil {
		return nil, err
	}
	l := &Lock{conn: conn, State: FeedState{Name: feed}}
	var statements pgx.Batch
	statements.Queue(`INSERT INTO feeds (name) VALUES ($1) ON CONFLICT DO NOTHING`, feed)
	statements.Queue(`WITH taken AS (DELETE FROM handovers WHERE feed = $1 RETURNING token) SELECT coalesce(max(token), '') FROM taken`, feed).
		QueryRow(func(row pgx.Row) error { return row.Scan(&l.Handover) })
	statements.Queue(selectFeeds+`WHERE name = $1`, feed).Query(func(rows pgx.Rows) (err error) {
		l.State, err = pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[FeedState])
		return err
	})
	if err := conn.SendBatch(context.WithoutCancel(ctx), &statements).Close(); err != nil {
		l.Unlock(ctx)
		return nil, err
	}
	return l, nil
}

// Unlocked has a feed's state, and no right to change it: every write through it fails.
func Unlocked(state FeedState) *Lock { return &Lock{State: state} }

// Unlock gives the lock up.
func (l *Lock) Unlock(ctx context.Context) {
	if l.conn != nil {
		l.conn.unlock(ctx)
		l.conn = nil // the connection may be another lock's next
	}
}

// change runs one transaction, and refreshes State. A cancellation does not cut it short,
// because that would close the connection and leave the outcome unknown.
func (l *Lock) change(ctx context.Context, write func(context.Context, pgx.Tx) error) error {
	if l.conn == nil {
		return message.Error("store.lock_required", "feed", l.State.Name)
	}
	ctx = context.WithoutCancel(ctx)
	var state FeedState
	err := pgx.BeginFunc(ctx, l.conn, func(tx pgx.Tx) (err error) {
		if err := write(ctx, tx); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, selectFeeds+`WHERE name = $1`, l.State.Name)
		state, err = pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[FeedState])
		return err
	})
	if err == nil {
		l.State = state
	}
	return err
}

func (l *Lock) exec(ctx context.Context, statement string, args ...any) error {
	return l.change(ctx, func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, statement, args...)
		return err
	})
}

// SaveSchema records what the tables hold now, with the snapshot that goes with them.
func (l *Lock) SaveSchema(ctx context.Context, schema Schema, snapshot Snapshot) error {
	return l.exec(ctx, `UPDATE feeds SET shape = $2, snapshot = $3 WHERE name = $1`, l.State.Name, schema, snapshot)
}

// errFenced means that a recovery gave the attempt up for dead, so it may not go on.
var errFenced = message.Error("store.attempt_fenced")

func fenced(ctx context.Context, tx pgx.Tx, update string, args ...any) error {
	result, err := tx.Exec(ctx, update, args...)
	if err == nil && result.RowsAffected() != 1 {
		return errFenced
	}
	return err
}
