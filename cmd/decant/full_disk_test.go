package main

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/decant-etl/decant/internal/stores"
	"github.com/decant-etl/decant/internal/warehouse"
)

// A limit on the size of its files fails the engine's writes as a full disk does, and takes no privilege.
func TestAMergeThatCannotWriteLosesNothing(t *testing.T) {
	t.Parallel()
	s := siteOn(t, "", files{"feeds/orders.yaml": orders + "key: id\n", "inbox/first.csv": header + "0,2024-01-01,1\n"})
	s.drop()
	s.start("run").ends(exitDone)
	if err := unix.Prlimit(s.processOf("ClickHouse"), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 4096, Max: 4096}, nil); err != nil {
		t.Fatal(err)
	}
	rows := warehouse.Table{Database: s.stores.Warehouse.DW, Name: "orders"}
	if s.stores.Warehouse.Exec(t.Context(), "OPTIMIZE TABLE "+rows.String()+" FINAL") == nil {
		t.Error("the merge claims to have written its parts")
	}
	s.holds(false)
	s.start("doctor").ends(exitDone)
	if log := s.read(filepath.Join(stores.Folder, "supervisor.log")); !strings.Contains(log, "its disk refused a write") {
		t.Errorf("the log does not name the cause:\n%s", log)
	}
}
