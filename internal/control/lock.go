package control

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrBusy means that another process has the lock.
var ErrBusy = errors.New("another process is loading the feed")

const awaitLock = `SELECT pg_advisory_lock(hashtextextended($1, 0))`

func (s *Store) lockKey(name string) string { return s.Schema + "/" + name }

// lock takes an advisory lock on a connection of its own, so losing one means losing the other.
// If the lock is taken it waits, and calls waiting if that lasts. With a nil waiting it gives ErrBusy.
func (s *Store) lock(ctx context.Context, name string, waiting func()) (*pgx.Conn, error) {
	pooled, err := s.pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	conn, key := pooled.Hijack(), s.lockKey(name)
	var free bool
	err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(hashtextextended($1, 0))`, key).Scan(&free)
	if err == nil && !free {
		if err = ErrBusy; waiting != nil {
			err = await(ctx, conn, key, waiting)
		}
	}
	if err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

// quietWait is too short to be news, as when a server's housekeeping meets its own load.
const quietWait = time.Second

func await(ctx context.Context, conn *pgx.Conn, key string, waiting func()) error {
	taken := make(chan error, 1)
	go func() {
		_, err := conn.Exec(ctx, awaitLock, key)
		taken <- err
	}()
	select {
	case err := <-taken:
		return err
	case <-time.After(quietWait):
		waiting()
		return <-taken
	}
}

// unlock frees the lock before it returns. If that fails, the connection is gone and so is the lock.
func unlock(ctx context.Context, conn *pgx.Conn) {
	ctx = context.WithoutCancel(ctx)
	_, _ = conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`)
	_ = conn.Close(ctx)
}

// Exclusively runs work while it alone has the locks of these names, which it takes in order.
// A feed's lock goes by the feed's name.
func (s *Store) Exclusively(ctx context.Context, names []string, work func() error) error {
	conn, err := s.lock(ctx, names[0], func() {})
	if err != nil {
		return err
	}
	defer unlock(ctx, conn)
	for _, name := range names[1:] {
		if _, err := conn.Exec(ctx, awaitLock, s.lockKey(name)); err != nil {
			return err
		}
	}
	return work()
}
