package control_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestThoseWhoWaitForALockShareOneConnection(t *testing.T) {
	p := testenv.New(t, nil)
	_, elsewhere := p.Open()
	_, here := p.Open()
	held, err := elsewhere.Control.LockFeed(t.Context(), "orders", nil)
	if err != nil {
		t.Fatal(err)
	}
	const writers = 30
	var waiting, done sync.WaitGroup
	var inside, served atomic.Int32
	waiting.Add(writers)
	for range writers {
		done.Go(func() {
			lock, err := here.Control.LockFeed(t.Context(), "orders", waiting.Done)
			if err != nil {
				t.Error(err)
				return
			}
			defer lock.Unlock(t.Context())
			if inside.Add(1) != 1 {
				t.Error("two have the lock")
			}
			served.Add(1)
			inside.Add(-1)
		})
	}
	waiting.Wait()
	ledger := elsewhere.Control.Handle()
	defer func() { _ = ledger.Close() }()
	var connections int
	if err := ledger.QueryRowContext(t.Context(), "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted").Scan(&connections); err != nil || connections > 1 {
		t.Errorf("%d connections wait, %v", connections, err)
	}
	if _, err := here.Control.LockFeed(t.Context(), "orders", nil); !errors.Is(err, control.ErrBusy) {
		t.Errorf("one who would not wait got %v", err)
	}
	impatient, cancel := context.WithCancel(t.Context())
	if _, err := here.Control.LockFeed(impatient, "orders", cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("one who gave up got %v", err)
	}
	held.Unlock(t.Context())
	done.Wait()
	if served.Load() != writers {
		t.Errorf("%d of %d got the lock", served.Load(), writers)
	}
}
