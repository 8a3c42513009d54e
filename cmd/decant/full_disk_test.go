package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheEngineStartsOnWhatAFullDiskLeft(t *testing.T) {
	t.Parallel()
	s := siteOn(t, "", files{"feeds/orders.yaml": orders, "inbox/1.csv": header + "1,2024-01-01,1\n"})
	for _, name := range []string{"access.json", "data/metadata/" + s.Name + "/orders.sql"} {
		if err := os.Truncate(filepath.Join(s.Dir, ".decant/clickhouse", name), 0); err != nil {
			t.Fatal(err)
		}
	}
	s.killStore("ClickHouse")
	s.start("sql", allOrders).ends(exitDone).has(orderCells, "1 1.00")
	eventually(t, "a client from before is served again", func() bool {
		rows, err := s.stores.Warehouse.Count(t.Context(), "orders")
		return err == nil && rows == 1
	})
}
