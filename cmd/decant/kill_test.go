package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

func TestAKillInMidLoadLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.watch()
	for _, victim := range []string{"the loader", "ClickHouse", "PostgreSQL"} {
		for _, moment := range []string{begun, committing} {
			t.Logf("killing %s when %s", victim, moment)
			s.drop()
			lift, load := s.stall(), s.start("run")
			s.await(moment)
			if victim == "the loader" {
				_ = load.Process.Kill()
			} else {
				s.killStore(victim)
			}
			lift()
			_ = load.Wait() // it may fail, or find the store back in time
			s.awaitShards()
			s.holdsOneOf(s.files-1, s.files)
			s.start("run").ends(exitDone)
			s.holdsAllFiles()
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
	s.holdsAllFiles()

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
	s.holdsAllFiles()

	t.Log("the account of `decant sql`, and a login without a password")
	if _, err := s.stores.Reader.Count(t.Context(), s.stores.Warehouse.ODS+".rejects"); err == nil || !strings.Contains(err.Error(), "privileges") {
		t.Errorf("reading ODS as the reader: %v", err)
	}
	folder, err := os.Stat(filepath.Join(s.Dir, stores.Folder))
	must(t, err)
	if folder.Mode().Perm() != 0o700 {
		t.Errorf("the stores' folder is %v", folder.Mode())
	}
	s.await("current_setting('listen_addresses') = ''")
	port, err := s.stores.Warehouse.Strings(t.Context(), "SELECT toString(getServerPort('tcp_port'))")
	must(t, err)
	stranger, _ := warehouse.Open("clickhouse://default@127.0.0.1:"+port[0], "default", time.UTC)
	defer func() { _ = stranger.Close() }()
	if _, err := stranger.Strings(t.Context(), "SELECT 'in'"); err == nil {
		t.Error("the engine let its own passwordless account in")
	}
}
