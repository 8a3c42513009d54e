// Package testenv gives tests real stores. One ClickHouse and one PostgreSQL serve all tests of a
// package, and each test gets a project, and so databases, of its own.
package testenv

import (
	"cmp"
	"context"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/embedded"
	"github.com/decant-etl/decant/internal/store/stores"
)

var (
	folder   string
	lease    *embedded.Lease
	projects atomic.Int64
	closers  []func()
	closing  sync.Mutex
)

var start = sync.OnceValue(func() (err error) {
	if folder, err = os.MkdirTemp("", "decant-test-"); err != nil {
		return err
	}
	lease, err = embedded.Acquire(context.Background(), folder, embedded.Request{Database: "none", ClickHouse: !onShards(), Postgres: true}, func(string) {})
	return err
})

// Main is the TestMain of a package that uses the stores.
func Main(m *testing.M) {
	embedded.Dispatch()
	status := m.Run()
	for _, closer := range closers {
		closer()
	}
	if lease != nil {
		lease.Release()
	}
	_ = os.RemoveAll(folder)
	os.Exit(status)
}

// AtEnd has Main stop a server that the package's tests share.
func AtEnd(stop func()) {
	closing.Lock()
	defer closing.Unlock()
	closers = append(closers, stop)
}

// Addresses starts the shared stores at its first call. They can be reached from this process only.
func Addresses(t testing.TB) stores.Addresses {
	t.Helper()
	if err := start(); err != nil {
		t.Fatalf("start the stores (`make setup` installs them): %v", err)
	}
	return stores.Addresses{ClickHouse: cmp.Or(ShardsURL(t), lease.ClickHouseURL), Postgres: lease.PostgresURL}
}

// Published ends the test unless a batch is.
func Published(t testing.TB, batch *control.Batch) *control.Batch {
	t.Helper()
	if batch.Status != control.Published {
		t.Fatalf("the batch is %s: %s", batch.Status, batch.Reason)
	}
	return batch
}
