package main

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
)

// site is a project on embedded stores of its own, where each command is a process.
type site struct {
	*operator
	stores *stores.Stores
	ledger *sql.DB
	files  int
	// shards is the address of a cluster, if ClickHouse is not embedded.
	shards string
}

const rowsPerFile = 100_000

func newSite(t *testing.T) *site {
	t.Helper()
	return siteOf(t, files{"feeds/orders.yaml": orders + "key: id\n", "inbox/first.csv": header + "0,2024-01-01,1\n"})
}

func siteOf(t *testing.T, project files) *site {
	t.Helper()
	return siteOn(t, testenv.ShardsURL(t), project)
}

func siteOn(t *testing.T, shards string, project files) *site {
	t.Helper()
	s := &site{operator: newOperator(t, project), shards: shards}
	var err error
	if s.stores, err = stores.Open(t.Context(), s.Load(), stores.Addresses{ClickHouse: shards}, func(string) {}); err != nil {
		t.Fatal(err)
	}
	s.ledger = s.stores.Control.Handle()
	t.Cleanup(func() {
		_ = s.ledger.Close()
		s.stores.Close()
	})
	s.start("run").ends(exitDone)
	return s
}

func (s *site) start(args ...string) *process {
	return s.spawns([]string{"DECANT_CLICKHOUSE_URL=" + s.shards}, args...)
}

// drop adds a file of new rows in three months, and one repeat of the first file's.
func (s *site) drop() {
	var text strings.Builder
	text.WriteString(header + "0,2024-01-01,1\n")
	for i := range rowsPerFile {
		fmt.Fprintf(&text, "%d,2024-%02d-01,1\n", 1+s.files*rowsPerFile+i, 1+i%3)
	}
	s.files++
	s.Write(files{fmt.Sprintf("inbox/%d.csv", s.files): text.String()})
}

// stall keeps loads from committing until it is lifted: a batch with a repeat writes to this table last.
func (s *site) stall() (lift func()) {
	s.await("true")
	tx, err := s.ledger.BeginTx(s.t.Context(), nil)
	if err == nil {
		_, err = tx.ExecContext(s.t.Context(), "LOCK TABLE meetings")
	}
	must(s.t, err)
	return func() { _ = tx.Rollback() }
}

const (
	begun      = "EXISTS (SELECT FROM feeds WHERE open_attempt != 0)"
	committing = "EXISTS (SELECT FROM pg_locks WHERE NOT granted AND locktype = 'relation')"
)

func (s *site) await(condition string) {
	s.t.Helper()
	for deadline, met := time.Now().Add(time.Minute), false; !met; time.Sleep(2 * time.Millisecond) {
		err := s.ledger.QueryRowContext(s.t.Context(), "SELECT "+condition).Scan(&met)
		if time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for %s: %v", condition, err)
		}
	}
}

func (s *site) killStore(name string) {
	if name == "ClickHouse" && s.shards != "" {
		cluster := testenv.Cluster(s.t)
		cluster.Kill(1)
		if cluster.Start(1) != nil {
			s.t.Fatal("the shard did not come back")
		}
		return
	}
	must(s.t, syscall.Kill(s.processOf(name), syscall.SIGKILL))
}

// awaitShards is for after a kill. A client that dies in its handshake takes an engine with it,
// and commands wait for that only where they know it to be an embedded one.
func (s *site) awaitShards() {
	if s.shards != "" {
		eventually(s.t, "the shards answer", func() bool { return s.start("sql", "SELECT count() FROM orders").Wait() == nil })
	}
}

func (s *site) processOf(store string) int {
	found := regexp.MustCompile(store+` is up as process (\d+)`).FindAllStringSubmatch(s.read(filepath.Join(stores.Folder, "supervisor.log")), -1)
	pid, _ := strconv.Atoi(found[len(found)-1][1])
	return pid
}

// holdsOneOf demands that DW has the rows of so many dropped files, each once.
func (s *site) holdsOneOf(counts ...int) {
	s.t.Helper()
	got := s.start("sql", "SELECT count() AS n, uniqExact(id) AS ids FROM orders").ends(exitDone).rows("n ids")[0]
	if !slices.ContainsFunc(counts, func(files int) bool { return got == fmt.Sprintf("%d %[1]d", 1+files*rowsPerFile) }) {
		s.t.Fatalf("DW has %s rows and keys after %d files", got, s.files)
	}
}

func (s *site) holdsAllFiles() {
	s.t.Helper()
	s.holdsOneOf(s.files)
}

// watch reads DW until the test ends. An answer must have whole files; a store that is down gives none.
func (s *site) watch() {
	done, answers := make(chan struct{}), 0
	go func() {
		defer close(done)
		for ctx := s.t.Context(); ctx.Err() == nil; time.Sleep(30 * time.Millisecond) {
			if rows, err := s.stores.Reader.Count(ctx, "orders"); err == nil {
				answers++
				if rows%rowsPerFile != 1 {
					s.t.Errorf("a reader saw %d rows", rows)
				}
			}
		}
	}()
	s.t.Cleanup(func() {
		<-done
		if answers == 0 {
			s.t.Error("the reader never got an answer")
		}
	})
}
