package embedded

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/message"
)

// firstLeaseTimeout ends a supervisor whose starter died before asking for a lease.
const firstLeaseTimeout = 10 * time.Second

type supervisor struct {
	dir  string
	quit context.CancelFunc

	mu         sync.Mutex
	leases     int
	clickhouse *clickhouseStore
	engine     *service
	postgres   *service
}

func supervise(dir string) error {
	ctx, quit := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer quit()
	lock := flock.New(filepath.Join(dir, lockFile))
	waiting, cancel := context.WithTimeout(ctx, 200*time.Millisecond) // a command may be probing the lock
	defer cancel()
	if _, err := lock.TryLockContext(waiting, 5*time.Millisecond); err != nil {
		return message.Error("embedded.supervisor_running")
	}
	defer func() { _ = lock.Unlock() }()
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	_ = os.Remove(through(folder, socketFile)) // left by a supervisor that was killed
	listener, err := net.Listen("unix", through(folder, socketFile))
	if err != nil {
		return err
	}
	s := &supervisor{dir: dir, quit: quit, leases: 1}
	unclaimed := sync.OnceFunc(func() { s.count(ctx, -1) })
	time.AfterFunc(firstLeaseTimeout, unclaimed)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		if !s.count(ctx, +1) {
			_ = conn.Close()
			continue
		}
		unclaimed()
		go func() {
			s.serve(ctx, conn)
			if !s.count(ctx, -1) {
				// The last lease closes with this process, so its holder waits for the stores to stop.
				defer runtime.KeepAlive(conn)
				select {}
			}
			_ = conn.Close()
		}()
	}
	quit()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, running := range []*service{s.engine, s.postgres} {
		if running != nil {
			running.wait()
		}
	}
	return nil
}

// count changes the number of leases, and quits at none. It reports false once quitting.
func (s *supervisor) count(ctx context.Context, change int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leases += change; s.leases == 0 {
		s.quit()
	}
	return ctx.Err() == nil
}

// serve answers one request, and returns when the lease ends.
func (s *supervisor) serve(ctx context.Context, conn net.Conn) {
	var request Request
	if json.NewDecoder(conn).Decode(&request) != nil {
		return
	}
	go func() {
		granted, err := s.provide(ctx, request)
		if err != nil {
			granted.Error = err.Error()
		}
		if ctx.Err() == nil {
			_ = json.NewEncoder(conn).Encode(granted) // the command may have gone meanwhile
		}
	}()
	_, _ = io.Copy(io.Discard, conn)
}

func (s *supervisor) provide(ctx context.Context, request Request) (grant, error) {
	var group errgroup.Group
	var granted grant
	s.mu.Lock()
	if request.ClickHouse {
		if s.engine == nil {
			s.clickhouse = &clickhouseStore{dir: filepath.Join(s.dir, "clickhouse"), library: request.Engine, database: request.Database}
			s.engine = startService(ctx, "ClickHouse", s.clickhouse)
		}
		group.Go(func() error {
			if err := s.engine.await(); err != nil {
				return err
			}
			granted = s.clickhouse.grant(request.Database)
			return nil
		})
	}
	if request.Postgres {
		if s.postgres == nil {
			s.postgres = startService(ctx, "PostgreSQL", &postgresStore{dir: s.dir, bin: request.PostgresBin})
		}
		group.Go(s.postgres.await)
	}
	s.mu.Unlock()
	err := group.Wait()
	return granted, err
}
