package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// limitFiles fails the running engine's writes as a full disk does, and takes no privilege.
func (s *site) limitFiles(bytes uint64) {
	must(s.t, unix.Prlimit(s.processOf("ClickHouse"), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: bytes}, nil))
}

func TestAMergeThatCannotWriteLosesNothing(t *testing.T) {
	t.Parallel()
	s := siteOn(t, "", files{"feeds/orders.yaml": orders + "key: id\n", "inbox/first.csv": header + "0,2024-01-01,1\n"})
	s.drop()
	s.start("run").ends(exitDone)
	s.limitFiles(4096)
	rows := warehouse.Table{Database: s.stores.Warehouse.DW, Name: "orders"}
	if s.stores.Warehouse.Exec(t.Context(), "OPTIMIZE TABLE "+rows.String()+" FINAL") == nil {
		t.Error("the merge claims to have written its parts")
	}
	s.holdsAllFiles()
	s.start("doctor").ends(exitDone)
	if log := s.read(filepath.Join(stores.Folder, "supervisor.log")); !strings.Contains(log, "its disk refused a write") {
		t.Errorf("the log does not name the cause:\n%s", log)
	}
}

func TestTheEngineStartsOnWhatAFullDiskLeft(t *testing.T) {
	t.Parallel()
	s := siteOn(t, "", files{"feeds/orders.yaml": orders, "inbox/1.csv": header + "1,2024-01-01,1\n"})
	w := s.stores.Warehouse
	for _, statement := range []string{
		"CREATE OR REPLACE VIEW orders AS SELECT 1",
		"CREATE TABLE " + w.STG + ".cut (n Int8) ENGINE = MergeTree ORDER BY n",
		"ALTER TABLE " + w.DW + ".orders ADD COLUMN cut Int8",
	} {
		must(t, os.Truncate(filepath.Join(s.Dir, stores.Folder, "clickhouse/access.json"), 0))
		s.limitFiles(0)
		if w.Exec(t.Context(), statement) == nil {
			t.Errorf("%s claims to have written its definition", statement)
		}
		s.start("sql", allOrders).ends(exitDone).has(orderCells, "1 1.00")
		eventually(t, "a client from before is served again", func() bool {
			rows, err := w.Count(t.Context(), "orders")
			return err == nil && rows == 1
		})
	}
}
