package main

import (
	"fmt"
	"strings"
	"testing"
)

// capture is a way in which every change to a table is followed.
type capture struct{ kind, increment string }

var captures = []capture{
	{postgres, "trigger"}, {mariadb, "trigger"}, {sqlite, "trigger"}, {postgres, "log"}, {mariadb, "log"},
}

func onEachCapture(t *testing.T, captures []capture, test func(b *business, increment string)) {
	for _, c := range captures {
		t.Run(c.kind+" "+c.increment, func(t *testing.T) {
			t.Parallel()
			test(newBusiness(t, c.kind), c.increment)
		})
	}
}

// follows writes the feed sales with an increment, and sets its capture up.
func (b *business) follows(increment, rest string) {
	b.t.Helper()
	b.feedsSales("increment: "+increment, rest)
	if increment == "trigger" {
		b.does("connections", "capture", "sales", "--install")
	}
}

// owned is the name of the feed's change table or slot.
func (b *business) owned() string {
	statement := b.does("connections", "capture", "sales").rows("statement")[0]
	return statement[strings.Index(statement, "decant_"):][:len("decant_"+b.Name+"_sales_")+6]
}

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
	onEachCapture(t, []capture{{postgres, "trigger"}, {postgres, "log"}, {mariadb, "log"}}, func(b *business, increment string) {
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

func TestALostSlotStopsTheFeedUntilAResnapshot(t *testing.T) {
	b := newBusiness(t, postgres)
	b.keepsSales("1 1", "2 2", "3 3")
	b.follows("log", merged)
	b.does("run")
	b.does("connections", "test").says("lags by")
	b.does("doctor").says("lags by")
	slot := b.owned()
	b.writes("SELECT pg_drop_replication_slot('"+slot+"')", b.sale("4 4"), "DELETE FROM sales WHERE id = 1")
	b.exits(exitFailed, "run").says("is gone", "decant run sales --resnapshot")
	b.writes("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')")
	b.exits(exitFailed, "run").says("was made anew", "--resnapshot")
	b.exits(exitFailed, "connections", "test").says("was made anew")
	b.does("run", "sales", "--resnapshot").has("loaded deleted", "1 1")
	b.sells("5 5")
	b.does("run").has("read", "1")
	b.does("connections", "capture", "sales", "--remove")
	if left := b.asks("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"); left != nil {
		t.Errorf("the slots %q are left", left)
	}
}

func TestASlotIsConfirmedOnlyAsFarAsIsCommitted(t *testing.T) {
	b := newBusiness(t, postgres)
	b.keepsSales("1 1")
	b.follows("log", "key: id\nload: merge")
	b.does("run")
	confirmed := func() string {
		return b.asks("SELECT confirmed_flush_lsn::text FROM pg_replication_slots WHERE database = current_database()")[0]
	}
	before := confirmed()
	// The rows of one COPY share an LSN.
	b.writes("COPY sales (id, amount) FROM PROGRAM 'printf \"2,-2\\n3,3\\n4,4\\n\"' (FORMAT csv)")
	b.exits(exitFailed, "run").has("status", "held")
	if now := confirmed(); now != before {
		t.Fatalf("a held batch moved the slot from %s to %s", before, now)
	}
	b.writes("UPDATE sales SET amount = 2 WHERE id = 2")
	b.does("run").has("status loaded", "published 3")
	if confirmed() == before {
		t.Errorf("the slot still keeps the log from %s", before)
	}
}

func TestAnUnchangedToastValueIsKept(t *testing.T) {
	b := newBusiness(t, postgres)
	b.keepsSales("1 1")
	b.writes("ALTER TABLE sales ADD story text", "UPDATE sales SET story = (SELECT string_agg(md5(n::text), '') FROM generate_series(1, 1000) n)")
	b.follows("log", "  - {name: story, type: string}\n"+merged)
	b.does("run")
	b.writes("UPDATE sales SET amount = 2")
	b.does("run").has("loaded", "1")
	b.sees("SELECT amount, lower(hex(MD5(story))) AS story FROM sales", "amount story", "2.00 "+b.asks("SELECT md5(story) FROM sales")[0])
}

func TestALogNeedsAKeyThatItNames(t *testing.T) {
	b := newBusiness(t, postgres)
	b.writes("CREATE TABLE sales (id int, amount numeric, stamp timestamp)", b.sale("1 1"))
	b.feedsSales("increment: log", "")
	b.exits(exitUsage, "run").says("needs a `key`")
	b.feedsSales("increment: log", merged)
	b.exits(exitFailed, "run").says("REPLICA IDENTITY FULL")
	// A publication would have made this update fail.
	b.writes("UPDATE sales SET amount = 2", "ALTER TABLE sales REPLICA IDENTITY FULL")
	b.does("run")
	b.writes("UPDATE sales SET id = 2")
	b.does("run").has("loaded deleted", "1 1")
}

func TestALogFollowsAPartitionedTable(t *testing.T) {
	b := newBusiness(t, postgres)
	b.writes("CREATE TABLE sales (id int PRIMARY KEY, amount numeric, stamp timestamp) PARTITION BY RANGE (id)",
		"CREATE TABLE low PARTITION OF sales FOR VALUES FROM (0) TO (10)", "CREATE TABLE high PARTITION OF sales DEFAULT")
	b.sells("1 1", "2 2", "3 3", "11 11")
	b.follows("log", merged)
	b.does("run")
	b.writes("UPDATE sales SET id = 12 WHERE id = 1")
	b.does("run").has("read deleted", "1 1")
	// No log has the rows that leave with a partition.
	b.writes("ALTER TABLE sales DETACH PARTITION high")
	b.does("run").has("deleted", "2")
}

func TestAPurgedBinlogStopsTheFeedUntilAResnapshot(t *testing.T) {
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1")
	b.follows("log", merged)
	b.does("run")
	b.sells("2 2")
	b.writes("FLUSH BINARY LOGS")
	var lost, newest, rest string
	for lost == "" || lost != newest { // a log is kept until its transactions are on disk
		if err := b.db.QueryRow("SHOW MASTER STATUS").Scan(&newest, &rest, &rest, &rest); err != nil {
			t.Fatal(err)
		}
		b.writes("FLUSH ENGINE LOGS", "PURGE BINARY LOGS TO '"+newest+"'")
		if err := b.db.QueryRow("SHOW BINARY LOGS").Scan(&lost, &rest); err != nil {
			t.Fatal(err)
		}
	}
	b.exits(exitFailed, "run").says("purged", "decant run sales --resnapshot")
	b.exits(exitFailed, "connections", "test").says("purged")
	b.does("run", "sales", "--resnapshot").has("loaded", "1")
	b.sells("3 3")
	b.does("run").has("read", "1")
}

func TestABinlogIsReadWhateverASessionLogs(t *testing.T) {
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1 10:00:00", "2 2 10:00:00", "3 3 10:00:00")
	b.follows("log", merged)
	b.does("run")
	newBusiness(t, mariadb).keepsSales("9 9") // a table of the same name in another database is no cause to compare all rows
	b.db.SetMaxOpenConns(1)
	b.writes("SET binlog_row_image = MINIMAL", "UPDATE sales SET amount = 11 WHERE id = 1", "UPDATE sales SET id = 4 WHERE id = 3")
	b.does("run").has("read deleted", "2 1")
	b.writes("SET binlog_format = STATEMENT", "UPDATE sales SET amount = 22 WHERE id = 2")
	b.does("run").has("loaded", "1").says("the whole table is compared")
	b.sees("SELECT id, amount, toHour(stamp) h FROM sales ORDER BY id", "id amount h", "1 11.00 10", "2 22.00 10", "4 3.00 10")
}

func TestABinlogsValuesAreThoseOfTheSnapshot(t *testing.T) {
	b := newBusiness(t, mariadb)
	const row = "INSERT INTO odd VALUES (%s, 'Zoë', '0000-00-00'), (%[1]s, 'Zoé', '2024-03-05')"
	b.writes("CREATE TABLE odd (id int unsigned, name varchar(9) CHARSET latin1 COLLATE latin1_bin, day date NOT NULL, PRIMARY KEY (id, name))",
		fmt.Sprintf(row, "4294967294"))
	const columns = "source: {connection: core, table: odd, increment: log}\nkey: [id, name]\nload: merge\nmax_rejects: 100%\n" +
		"columns: [{name: id, type: int}, {name: name, type: string}, {name: day, type: date"
	b.Write(files{"feeds/a.yaml": columns + "}]", "feeds/b.yaml": columns + ", nulls: [0000-00-00]}]"})
	b.does("run").has("loaded rejected", "1 1", "2 0")
	b.writes(fmt.Sprintf(row, "4294967295"), "DELETE FROM odd WHERE id = 4294967294 AND name = 'Zoé'")
	b.does("run").has("read loaded rejected deleted", "2 1 1 1", "2 2 0 1")
	b.sees("SELECT * FROM b ORDER BY id, name", "id name day", "4294967294 Zoë null", "4294967295 Zoé 2024-03-05", "4294967295 Zoë null")
}

func TestACascadeThatTheBinlogLeavesOutIsFound(t *testing.T) {
	b := newBusiness(t, mariadb)
	b.keepsSales("1 1", "2 2", "3 3")
	b.writes("CREATE TABLE orders (id int PRIMARY KEY)", "INSERT INTO orders VALUES (1), (2), (3)",
		"ALTER TABLE sales ADD FOREIGN KEY (id) REFERENCES orders (id) ON DELETE CASCADE")
	b.follows("log", merged)
	b.does("run")
	b.writes("DELETE FROM orders WHERE id = 2")
	b.does("run").has("deleted", "1").says("a change to orders may have cascaded")
	b.follows("trigger", merged)
	b.does("run").says("cascade from", "fire no trigger")
}
