package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/stores"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/warehouse"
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

type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (s *site) start(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(s.t.Context(), os.Args[0], append([]string{"-C", s.Dir, "--json"}, args...)...), t: s.t}
	p.Env, p.Stdout, p.Stderr = append(os.Environ(), asCommand+"=1", "DECANT_CLICKHOUSE_URL="+s.shards), &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		s.t.Fatal(err)
	}
	return p
}

func (p *process) ends(status int) outcome {
	p.t.Helper()
	if _ = p.Wait(); p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q: %s, want exit %d\n%s%s", p.Args, p.ProcessState, status, &p.stdout, &p.stderr)
	}
	return outcome{p.t, p.Args, status, p.stdout.String(), p.stderr.String()}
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
	if err != nil {
		s.t.Fatal(err)
	}
	return func() { _ = tx.Rollback() }
}

const (
	begun      = "EXISTS (SELECT FROM feeds WHERE open_attempt != 0)"
	committing = "EXISTS (SELECT FROM pg_locks WHERE NOT granted AND locktype = 'relation')"
)

func (s *site) await(condition string) {
	s.t.Helper()
	for deadline, met := time.Now().Add(time.Minute), false; !met; time.Sleep(2 * time.Millisecond) {
		if err := s.ledger.QueryRowContext(s.t.Context(), "SELECT "+condition).Scan(&met); time.Now().After(deadline) {
			s.t.Fatalf("waited in vain for %s: %v", condition, err)
		}
	}
}

func (s *site) killStore(name string) {
	if name == "ClickHouse" && s.shards != "" {
		cluster := testenv.Cluster(s.t)
		if cluster.Kill(1); cluster.Start(1) != nil {
			s.t.Fatal("the shard did not come back")
		}
		return
	}
	if err := syscall.Kill(s.processOf(name), syscall.SIGKILL); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) processOf(store string) int {
	found := regexp.MustCompile(store+` is up as process (\d+)`).FindAllStringSubmatch(s.read(filepath.Join(stores.Folder, "supervisor.log")), -1)
	pid, _ := strconv.Atoi(found[len(found)-1][1])
	return pid
}

// holds demands that DW has the rows of all files, each once, or else those of all but the last.
func (s *site) holds(orAllButTheLast bool) {
	s.t.Helper()
	got := s.start("sql", "SELECT count() AS n, uniqExact(id) AS ids FROM orders").ends(exitDone).rows("n ids")[0]
	want := func(files int) string { return fmt.Sprintf("%d %[1]d", 1+files*rowsPerFile) }
	if got != want(s.files) && (!orAllButTheLast || got != want(s.files-1)) {
		s.t.Fatalf("DW has %s rows and keys after %d files", got, s.files)
	}
}

// watch reads DW until the test ends. An answer must have whole files; a store that is down gives none.
func (s *site) watch() {
	done, answers := make(chan struct{}), 0
	go func() {
		defer close(done)
		for ctx := s.t.Context(); ctx.Err() == nil; time.Sleep(30 * time.Millisecond) {
			if rows, err := s.stores.Reader.Count(ctx, "orders"); err == nil {
				if answers++; rows%rowsPerFile != 1 {
					s.t.Errorf("a reader saw %d rows", rows)
				}
			}
		}
	}()
	s.t.Cleanup(func() {
		if <-done; answers == 0 {
			s.t.Error("the reader never got an answer")
		}
	})
}

func TestAKillInMidLoadLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.watch()
	for _, victim := range []string{"the loader", "ClickHouse", "PostgreSQL"} {
		for _, moment := range []string{begun, committing} {
			t.Logf("killing %s when %s", victim, moment)
			s.drop()
			lift, load := s.stall(), s.start("run")
			if s.await(moment); victim == "the loader" {
				_ = load.Process.Kill()
			} else {
				s.killStore(victim)
			}
			lift()
			_ = load.Wait() // it may fail, or find the store back in time
			s.holds(true)
			s.start("run").ends(exitDone)
			s.holds(false)
		}
	}
	s.start("doctor").ends(exitDone)
}

func TestOneSiteUnderTwoLoadsCtrlCAndOtherUsers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	t.Log("two loads of one file")
	s.drop()
	lift, first, second := s.stall(), s.start("load", "orders", "inbox/1.csv"), s.start("load", "orders", "inbox/1.csv")
	s.await("EXISTS (SELECT FROM pg_locks WHERE NOT granted AND locktype = 'advisory')")
	lift()
	if batches := len(first.ends(exitDone).rows("id")) + len(second.ends(exitDone).rows("id")); batches != 1 {
		t.Errorf("they made %d batches", batches)
	}
	s.holds(false)

	t.Log("Ctrl-C")
	s.drop()
	load := s.start("run")
	s.await(begun)
	_ = load.Process.Signal(os.Interrupt)
	load.ends(exitFailed).says("Stopped.").has("status", "failed")
	if left, err := s.stores.Warehouse.Count(t.Context(), `system.tables WHERE match(name, '@\\d+@')`); err != nil || left != 0 {
		t.Errorf("%d scratch tables are left: %v", left, err)
	}
	s.start("run").ends(exitDone).has("status", "published")
	s.holds(false)

	t.Log("the account of `decant sql`, and a login without a password")
	if _, err := s.stores.Reader.Count(t.Context(), s.stores.Warehouse.ODS+".rejects"); err == nil || !strings.Contains(err.Error(), "privileges") {
		t.Errorf("reading ODS as the reader: %v", err)
	}
	if info, err := os.Stat(filepath.Join(s.Dir, stores.Folder)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the stores' folder: %v, %v", info.Mode(), err)
	}
	s.await("current_setting('listen_addresses') = ''")
	port, err := s.stores.Warehouse.Strings(t.Context(), "SELECT toString(getServerPort('tcp_port'))")
	if err != nil {
		t.Fatal(err)
	}
	stranger, _ := warehouse.Open("clickhouse://default@127.0.0.1:"+port[0], "default", time.UTC)
	defer func() { _ = stranger.Close() }()
	if _, err := stranger.Strings(t.Context(), "SELECT 'in'"); err == nil {
		t.Error("the engine let its own passwordless account in")
	}
}
