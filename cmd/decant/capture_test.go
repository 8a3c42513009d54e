package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestCaptureFollowsEveryChange(t *testing.T) {
	onEachCapture(t, captures, func(b *business, increment string) {
		b.keepsSales("1 1", "3 3", "4 4", "5 5", "6 6", "7 7")
		b.follows(increment, merged+"filter: amount != 0")
		b.does("run").has("loaded", "6")
		b.does("run").has("id")
		b.writes("UPDATE sales SET id = 2 WHERE id = 1", "UPDATE sales SET amount = 33 WHERE id = 3", "DELETE FROM sales WHERE id = 4",
			"UPDATE sales SET amount = -5 WHERE id = 5", "UPDATE sales SET amount = 0 WHERE id = 6", b.sale("8 8"), "DELETE FROM sales WHERE id = 8")
		id := b.does("run").has(accounts, "published 4 2 0 0 1 1 3").rows("id")[0]
		b.hasSales("2 1.00", "3 33.00", "5 5.00", "7 7.00")
		b.does("run").has("id")

		b.does("undo", id)
		b.hasSales("1 1.00", "3 3.00", "4 4.00", "5 5.00", "6 6.00", "7 7.00")
		b.does("run").says("since a batch was undone")
		b.hasSales("2 1.00", "3 33.00", "5 5.00", "7 7.00")
		b.writes("DELETE FROM sales WHERE id = 7")
		b.does("run").has("read deleted", "0 1")
	})
}

func TestTruncationIsHeldAndThenEmptiesTheFeed(t *testing.T) {
	onEachCapture(t, []capture{{postgres, "trigger"}, {postgres, "log"}, {mariadb, "trigger"}, {mariadb, "log"}}, func(b *business, increment string) {
		b.keepsSales("1 1", "2 2", "3 3")
		b.follows(increment, synced)
		b.does("run")
		b.writes("TRUNCATE sales", b.sale("4 4"))
		id := b.exits(exitFailed, "run").has("status", "held").says("the whole table is compared", "max_deletes").rows("id")[0]
		b.does("batches", "release", id).has("loaded deleted", "1 3")
		b.sells("5 5")
		b.does("run").has("read", "1")
		b.hasSales("4 4.00", "5 5.00")
	})
}

func TestOnlyTheEntriesThatWereReadAreConsumed(t *testing.T) {
	onEach(t, []string{postgres, mariadb}, func(b *business) {
		b.keepsSales("0 0")
		b.follows("trigger", merged)
		b.does("run")
		commit := b.begins(b.sale("1 1"))
		b.sells("2 2")
		b.does("run").has("loaded", "1")
		commit()
		b.does("connections", "test").says("1 entries wait")
		b.does("run").has("read", "1")
		b.does("connections", "test").says("0 entries wait")
		b.hasSales("0 0.00", "1 1.00", "2 2.00")
	})
}

func TestTriggersArePrintedInstalledAndRemoved(t *testing.T) {
	onEach(t, started, func(b *business) {
		b.keepsSales("1 1")
		b.feedsSales("increment: trigger", merged)
		printed := b.does("connections", "capture", "sales").rows("statement")
		b.exits(exitFailed, "run").says("decant connections capture sales")
		b.writes(printed...)
		b.does("run").has("loaded", "1")

		b.does("connections", "capture", "sales", "--remove")
		b.does("connections", "discover", "core").hides(b.owned())
		b.sells("2 2")
		b.exits(exitFailed, "run").says("missing or switched off")
		b.does("connections", "capture", "sales", "--install")
		b.does("run").has("loaded", "1").says("set up anew")
	})
}

// A key that a log or a change table spelt otherwise than the table does would be taken for a deleted one.
func TestCaptureFindsRowsByKeysOfEveryType(t *testing.T) {
	keys := map[string]struct{ types, values string }{
		postgres: {"uuid;numeric(20, 2);timestamptz;char(5);bytea;text;bool",
			`'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', -99999999999999999.9, '2024-10-27 01:30:00.5+00', 'ab', '\x5c00', 'O''Neil \ 杭州', true`},
		mariadb: {"mediumint unsigned;decimal(20, 2);timestamp(3);datetime(6);binary(4);varchar(20) CHARSET gbk;char(5)",
			`16777215, -99999999999999999.9, '2024-10-27 01:30:00.5', '2024-03-05 10:00:00.000001', 0x5c00, 'O''Neil \\ 杭州', 'ab'`},
		sqlite: {"int;datetime;blob;text", `9007199254740993, '2024-03-05T10:00:00', x'5c00', 'O''Neil \ 杭州'`},
	}
	onEachCapture(t, captures, func(b *business, increment string) {
		b.livesIn("Europe/Berlin")
		var columns, names []string
		for i, kind := range strings.Split(keys[b.kind].types, ";") {
			columns, names = append(columns, fmt.Sprintf("k%d %s", i, kind)), append(names, fmt.Sprint("k", i))
		}
		b.writes(fmt.Sprintf("CREATE TABLE sales (id int, amount decimal(9, 2), %s, PRIMARY KEY (id, %s))", strings.Join(columns, ", "), strings.Join(names, ", ")),
			fmt.Sprintf("INSERT INTO sales VALUES (1, 1, %s), (2, 2, %[1]s), (3, 3, %[1]s)", keys[b.kind].values))
		b.discovers("sales")
		b.Write(files{"feeds/sales.yaml": strings.Replace(b.read("feeds/sales.yaml"), "source:\n", "source:\n  increment: "+increment+"\n", 1)})
		b.does("connections", "capture", "sales", "--install")
		b.does("run").has("loaded", "3")
		b.writes("UPDATE sales SET amount = 11 WHERE id = 1", "DELETE FROM sales WHERE id = 2")
		b.does("run").has("read loaded deleted", "1 1 1")
		b.hasSales("1 11.00", "3 3.00")
	})
}

func TestCaptureNeedsOnlyTheDocumentedPrivileges(t *testing.T) {
	grants := map[capture]string{
		{postgres, "trigger"}: "CREATE USER ME; GRANT SELECT ON sales TO ME; GRANT SELECT, DELETE ON ENTRIES TO ME",
		{postgres, "log"}:     "CREATE USER ME REPLICATION; GRANT SELECT ON sales TO ME",
		{mariadb, "trigger"}:  "CREATE USER ME@localhost; GRANT SELECT, TRIGGER ON sales TO ME@localhost; GRANT SELECT, DELETE ON ENTRIES TO ME@localhost",
		{mariadb, "log"}:      "CREATE USER ME@localhost; GRANT SELECT ON sales TO ME@localhost; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ME@localhost",
	}
	onEachCapture(t, slices.Collect(maps.Keys(grants)), func(b *business, increment string) {
		b.keepsSales("1 1", "2 2")
		b.feedsSales("increment: "+increment, merged)
		b.does("connections", "capture", "sales", "--install")
		statements := strings.ReplaceAll(grants[capture{b.kind, increment}], "ME", b.Name)
		if increment == "trigger" {
			statements = strings.ReplaceAll(statements, "ENTRIES", b.owned())
		}
		b.writes(strings.Split(statements, ";")...)
		b.url = strings.NewReplacer("root@", b.Name+"@", "decant@", b.Name+"@").Replace(b.url)
		b.livesIn("UTC")
		b.does("run").has("loaded", "2")
		b.writes("UPDATE sales SET id = 3 WHERE id = 1")
		b.does("run").has("read deleted", "1 1")
		b.does("connections", "test")
	})
}

func TestALongLogIsTakenInSeveralBatches(t *testing.T) {
	numbers := map[string]string{postgres: "generate_series(1, 100000) seq", mariadb: "seq_1_to_100000"}
	onEach(t, []string{postgres, mariadb}, func(b *business) {
		b.keepsSales("0 0")
		b.follows("log", merged)
		b.does("run")
		b.writes("INSERT INTO sales (id, amount) SELECT seq, 1 FROM "+numbers[b.kind], "DELETE FROM sales WHERE id = 0")
		b.does("run").has("loaded deleted", "100000 0", "0 1")
		b.does("run").has("id")
	})
}
