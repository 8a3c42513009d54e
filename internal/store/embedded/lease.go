package embedded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/decant-etl/decant/internal/base/message"
)

const startTimeout = 3 * time.Minute

// Lease keeps the stores running until it is released or its process ends.
type Lease struct {
	ClickHouseURL string
	// ReaderURL is an account that can only select from the published views.
	ReaderURL string
	// PostgresURL is good in this process only.
	PostgresURL string

	dir     string
	folder  *os.File
	request Request
	release context.CancelFunc
	done    chan struct{}
}

// Acquire starts the stores under dir unless they are running, and waits until they are ready.
func Acquire(ctx context.Context, dir string, request Request, notify func(string)) (*Lease, error) {
	var err error
	if request.ClickHouse {
		if request.Engine, err = FindEngine(ctx, notify); err != nil {
			return nil, err
		}
	}
	if request.Postgres {
		if request.PostgresBin, err = FindPostgres(); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return nil, err
	}
	l := &Lease{dir: dir, request: request, done: make(chan struct{})}
	if l.folder, err = os.Open(dir); err != nil {
		return nil, err
	}
	conn, granted, err := l.connect(ctx)
	if err != nil {
		return nil, errors.Join(message.Error("embedded.start_failed", "cause", err), l.folder.Close())
	}
	l.ClickHouseURL, l.ReaderURL = granted.ClickHouseURL, granted.ReaderURL
	l.PostgresURL = fmt.Sprintf("host=%s port=5432 user=decant dbname=postgres sslmode=disable", through(l.folder, postgresFolder))
	held, release := context.WithCancel(context.WithoutCancel(ctx))
	l.release = release
	go l.hold(held, conn)
	return l, nil
}

// Release gives the lease up. For the last one, it returns when the stores have stopped.
func (l *Lease) Release() {
	l.release()
	<-l.done
	_ = l.folder.Close() // opened for reading
}

// hold replaces a supervisor that dies while the lease is wanted.
func (l *Lease) hold(ctx context.Context, conn *net.UnixConn) {
	defer close(l.done)
	for {
		current := conn
		stop := context.AfterFunc(ctx, func() { _ = current.CloseWrite() })
		_, _ = io.Copy(io.Discard, conn) // returns when the supervisor lets go or dies
		stop()
		_ = conn.Close()
		var err error
		if conn, _, err = l.connect(ctx); err != nil {
			return
		}
	}
}

func (l *Lease) connect(ctx context.Context) (*net.UnixConn, grant, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout,
		message.Error("embedded.start_timeout", "timeout", startTimeout, "log", filepath.Join(l.dir, logFile)))
	defer cancel()
	var started time.Time
	for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: through(l.folder, socketFile), Net: "unix"})
		if err != nil {
			if time.Since(started) > time.Second && l.vacant() {
				if err := l.startSupervisor(); err != nil {
					return nil, grant{}, err
				}
				started = time.Now()
			}
			continue
		}
		granted, err := l.ask(ctx, conn)
		if err == nil && granted.Error == "" {
			return conn, granted, nil
		}
		_ = conn.Close()
		if err == nil {
			return nil, grant{}, errors.New(granted.Error)
		}
		// The supervisor was on its way out; the next round starts another.
	}
	return nil, grant{}, context.Cause(ctx)
}

func (l *Lease) ask(ctx context.Context, conn *net.UnixConn) (granted grant, err error) {
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = json.NewEncoder(conn).Encode(l.request); err == nil {
		err = json.NewDecoder(conn).Decode(&granted)
	}
	return granted, err
}

// vacant tells whether no supervisor is running, starting or stopping.
func (l *Lease) vacant() bool {
	lock := flock.New(filepath.Join(l.dir, lockFile))
	free, err := lock.TryLock()
	return err == nil && free && lock.Unlock() == nil
}

func (l *Lease) startSupervisor() error {
	log, err := os.OpenFile(filepath.Join(l.dir, logFile), os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	cmd := self(supervisorCommand, l.dir)
	cmd.Stdout, cmd.Stderr = log, log
	// Its own session keeps a Ctrl-C at one command from reaching stores that others use.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// self runs this binary again, even if an upgrade has replaced its file.
func self(args ...string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", args...)
	cmd.Args[0], cmd.Dir = "decant", "/"
	return cmd
}
