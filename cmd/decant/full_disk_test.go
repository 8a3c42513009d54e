package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheEngineStartsOnWhatAFullDiskLeftOfAView(t *testing.T) {
	t.Parallel()
	s := siteOn(t, "", files{"feeds/orders.yaml": orders, "inbox/1.csv": header + "1,2024-01-01,1\n"})
	if err := os.Truncate(filepath.Join(s.Dir, ".decant/clickhouse/data/metadata", s.Name, "orders.sql"), 0); err != nil {
		t.Fatal(err)
	}
	s.killStore("ClickHouse")
	s.start("sql", allOrders).ends(exitDone).has(orderCells, "1 1.00")
}
