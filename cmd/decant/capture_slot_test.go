package main

import "testing"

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
