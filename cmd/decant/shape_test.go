package main

import (
	"errors"
	"strings"
	"testing"
)

func TestTablesFollowTheFeedsFileAndLoseNothing(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders + "key: id", "inbox/1.csv": header + "1,2024-01-01,1.25\n"})
	u.does("run")
	wider := strings.Replace(orders, "scale: 2}", "scale: 4, precision: 30}\n  - {name: memo, type: string, required: true}", 1)
	u.Write(files{"feeds/orders.yaml": wider + "key: id\nindex: [id]", "inbox/2.csv": "id,day,amount,memo\n2,2024-01-01,2.0001,new\n"})
	u.does("run")
	const everything = "SELECT * FROM orders ORDER BY id"
	u.sees(everything, "id amount memo", "1 1.2500 null", "2 2.0001 new")

	for wayForward, changed := range map[string]string{
		"allow_loss: [memo]": strings.Replace(wider, "\n  - {name: memo, type: string, required: true}", "", 1) + "key: id",
		"put the type back":  strings.Replace(wider, "scale: 4", "scale: 1", 1) + "key: id",
		"new feed name":      wider + "key: [id, day]",
		"cannot be taken":    strings.Replace(wider, "required: true", "mask: name", 1) + "key: id",
	} {
		u.Write(files{"feeds/orders.yaml": changed})
		u.exits(exitUsage, "validate").says("feeds/orders.yaml:", wayForward)
		u.exits(exitUsage, "run").says(wayForward)
		u.sees(everything, "id amount memo", "1 1.2500 null", "2 2.0001 new")
	}
	u.Write(files{"feeds/orders.yaml": strings.Replace(wider, "required: true", "mask: name", 1) + "key: id\nallow_loss: [memo]"})
	u.sees(everything, "memo", "null", "n**")
	u.does("undo", "1")
	u.sees(everything, "id", "2")
}

func TestAStoreOfANewerDecantIsRefused(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"postgres", "clickhouse"} {
		u := newOperator(t, files{"feeds/orders.yaml": orders})
		_, s := u.Open()
		ledger := s.Control.Handle()
		var err error
		if store == "postgres" {
			_, err = ledger.ExecContext(t.Context(), "UPDATE schema_migrations SET version = 999")
		} else {
			err = s.Warehouse.Exec(t.Context(), "INSERT INTO "+s.Warehouse.ODS+".schema_migrations VALUES (999, 0, toUnixTimestamp64Nano(now64(9)))")
		}
		if err = errors.Join(err, ledger.Close()); err != nil {
			t.Fatal(err)
		}
		u.exits(exitFailed, "run").says(store, "newer Decant")
	}
}
