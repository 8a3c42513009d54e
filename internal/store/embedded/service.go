package embedded

import (
	"cmp"
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

const (
	// retryWindow covers the moments in which a killed store's children still hold its files.
	retryWindow = 10 * time.Second
	stopTimeout = 30 * time.Second
)

// store is a server process that a service keeps alive.
type store interface {
	// command prepares a start. Its stop function asks the process to end cleanly.
	command() (cmd *exec.Cmd, stop func(), err error)
	ready(pid int) bool
	logPath() string
}

// service restarts a store until its context ends.
type service struct {
	name    string
	store   store
	stopped chan struct{}

	changed *sync.Cond
	up      bool
	failure error
}

func startService(ctx context.Context, name string, store store) *service {
	s := &service{name: name, store: store, stopped: make(chan struct{}), changed: sync.NewCond(&sync.Mutex{})}
	go s.keep(ctx)
	return s
}

// await returns when the store takes connections, or has failed to start for a while.
func (s *service) await() error {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for !s.up && s.failure == nil {
		s.changed.Wait()
	}
	return s.failure
}

func (s *service) wait() { <-s.stopped }

func (s *service) report(up bool, failure error) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	s.up, s.failure = up, failure
	s.changed.Broadcast()
}

func (s *service) keep(ctx context.Context) {
	runtime.LockOSThread() // a child's parent-death signal follows the thread that started it
	defer close(s.stopped)
	lastUp := time.Now()
	for ctx.Err() == nil {
		wasUp, err := s.runOnce(ctx)
		if ctx.Err() != nil {
			break
		}
		log.Printf("%s ended: %v", s.name, err)
		if wasUp {
			lastUp = time.Now()
			s.report(false, nil)
			continue
		}
		if time.Since(lastUp) > retryWindow {
			s.report(false, message.Error("embedded.store_does_not_start", "store", s.name, "cause", err, "log", logTail(s.store.logPath())))
		}
		time.Sleep(200 * time.Millisecond)
	}
	s.report(false, ctx.Err())
}

func (s *service) runOnce(ctx context.Context) (wasUp bool, err error) {
	cmd, stop, err := s.store.command()
	if err != nil {
		return false, err
	}
	defer stop()
	output, err := os.OpenFile(s.store.logPath(), os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return false, err
	}
	cmd.Stdout, cmd.Stderr = output, output
	if err := errors.Join(cmd.Start(), output.Close()); err != nil {
		return false, err
	}
	exited := make(chan error, 1)
	go func() { exited <- causeOf(cmd.Wait()) }()
	probe := time.NewTicker(10 * time.Millisecond)
	defer probe.Stop()
	for {
		select {
		case err := <-exited:
			return wasUp, err
		case <-ctx.Done():
			stop()
			defer time.AfterFunc(stopTimeout, func() { _ = cmd.Process.Kill() }).Stop()
			return wasUp, <-exited
		case <-probe.C:
			if wasUp = s.store.ready(cmd.Process.Pid); wasUp {
				probe.Stop()
				log.Printf("%s is up as process %d", s.name, cmd.Process.Pid)
				s.report(true, nil)
			}
		}
	}
}

// causeOf says why a store's process ended.
func causeOf(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == failedWriteStatus {
		return message.Error("embedded.disk_write_failed")
	}
	return cmp.Or(err, message.Error("embedded.process_exited"))
}

func logTail(path string) string {
	text, _ := os.ReadFile(path) // a start that failed early has no log
	if len(text) == 0 {
		return ""
	}
	return message.Text("embedded.log_tail", "path", path, "text", strings.TrimSpace(string(text[max(0, len(text)-1500):])))
}
