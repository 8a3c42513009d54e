package control

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/decant-etl/decant/internal/base/message"
)

// ErrBusy means that another process has the lock.
var ErrBusy = message.Error("store.feed_locked")

const awaitLock = `SELECT pg_advisory_lock(hashtextextended($1, 0))`

// quietWait is too short to be news, as when a server's housekeeping meets its own load.
const quietWait = time.Second

// lockConnIdle is how long a connection is kept for the next lock.
const lockConnIdle = 5 * time.Second

func (s *Store) lockKey(name string) string { return s.Schema + "/" + name }

// lockedConn has an advisory lock. The connection is its own, so losing one means losing the other.
type lockedConn struct {
	*pgxpool.Conn
	leave func()
}

// lock takes an advisory lock. If it is taken it waits, and calls waiting if that lasts. With a nil waiting it gives ErrBusy.
// Those who want one lock queue up within the process, so that only the first of them has a connection.
func (s *Store) lock(ctx context.Context, name string, waiting func()) (*lockedConn, error) {
	if waiting != nil {
		defer time.AfterFunc(quietWait, waiting).Stop()
	}
	leave, err := s.queues.enter(ctx, name, waiting != nil)
	if err != nil {
		return nil, err
	}
	pooled, err := s.lockPool.Acquire(ctx)
	if err != nil {
		leave()
		return nil, err
	}
	conn := &lockedConn{pooled, leave}
	free := true
	if waiting != nil {
		_, err = conn.Exec(ctx, awaitLock, s.lockKey(name))
	} else {
		err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(hashtextextended($1, 0))`, s.lockKey(name)).Scan(&free)
	}
	if err == nil && !free {
		err = ErrBusy
	}
	if err != nil {
		conn.unlock(ctx)
		return nil, err
	}
	return conn, nil
}

// unlock frees the lock before it returns. If that fails it closes the connection, which frees it too.
func (c *lockedConn) unlock(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	if _, err := c.Exec(ctx, `SELECT pg_advisory_unlock_all()`); err != nil {
		_ = c.Conn.Conn().Close(ctx)
	}
	c.Release()
	c.leave()
}

// lockQueues lets one goroutine at a time go for each lock, in the order in which they came.
type lockQueues struct {
	mu    sync.Mutex
	turns map[string]chan struct{}
}

func (q *lockQueues) enter(ctx context.Context, name string, wait bool) (leave func(), err error) {
	q.mu.Lock()
	if q.turns[name] == nil {
		q.turns[name] = make(chan struct{}, 1)
	}
	turn := q.turns[name]
	q.mu.Unlock()
	leave = sync.OnceFunc(func() { <-turn })
	select {
	case turn <- struct{}{}:
		return leave, nil
	default:
		if !wait {
			return nil, ErrBusy
		}
	}
	select {
	case turn <- struct{}{}:
		return leave, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Exclusively runs work while it alone has the locks of these names, which it takes in order.
// A feed's lock goes by the feed's name.
func (s *Store) Exclusively(ctx context.Context, names []string, work func() error) error {
	conn, err := s.lock(ctx, names[0], func() {})
	if err != nil {
		return err
	}
	defer conn.unlock(ctx)
	for _, name := range names[1:] {
		if _, err := conn.Exec(ctx, awaitLock, s.lockKey(name)); err != nil {
			return err
		}
	}
	return work()
}

// IfFree runs work under the lock of this name, unless somebody has that.
func (s *Store) IfFree(ctx context.Context, name string, work func() error) error {
	conn, err := s.lock(ctx, name, nil)
	if errors.Is(err, ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer conn.unlock(ctx)
	return work()
}
