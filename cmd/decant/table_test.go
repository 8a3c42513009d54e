package main

import (
	"testing"
	"time"
)

func TestSyncFindsInsertsUpdatesAndDeletes(t *testing.T) {
	onEvery(t, func(b *business) {
		b.keepsSales("1 10 10:00:00", "2 20 10:00:00", "3 30 10:00:00", "4 40 10:00:00")
		b.feedsSales("", synced+"time: stamp")
		b.Write(files{"kpis/takings.yaml": "feed: sales\nmeasures: [{name: total, sum: amount}, {name: most, max: amount}]"})
		b.does("run").has(accounts, "published 4 4 0 0 0 0 0")
		b.does("run").has("id")

		b.sells("5 5 2024-04-01T00:00:00")
		b.writes("UPDATE sales SET amount = 11 WHERE id = 1", "UPDATE sales SET amount = -1 WHERE id = 2", "DELETE FROM sales WHERE id = 4")
		id := b.does("run").has(accounts, "published 4 2 1 0 0 1 1").rows("id")[0]
		b.hasSales("1 11.00", "2 20.00", "3 30.00", "5 5.00")
		b.does("kpi", "query", "takings", "--grain", "month").has("period total most", "2024-03-01 61.00 30.00", "2024-04-01 5.00 5.00")

		b.exits(exitFailed, "undo", "1").says("batch " + id + " has changed the feed since; undo that first")
		b.does("undo", id)
		b.hasSales("1 10.00", "2 20.00", "3 30.00", "4 40.00")
		b.does("kpi", "query", "takings").has("total most", "100.00 40.00")
	})
}

func TestAppendMergeAndReplaceWorkOnTables(t *testing.T) {
	onEvery(t, func(b *business) {
		b.keepsSales("1 10", "2 20")
		const source = "source: {connection: core, table: sales}\n" + salesColumns
		b.Write(files{
			"feeds/a.yaml": source + "key: id\nmax_rejects: 100%", "feeds/b.yaml": source + merged,
			"feeds/c.yaml": source + "load: replace", "feeds/d.yaml": source,
		})
		b.does("run").has("loaded", "2", "2", "2", "2")
		b.writes("UPDATE sales SET amount = 11 WHERE id = 1", "DELETE FROM sales WHERE id = 2", b.sale("3 30"))
		b.does("run").has("feed "+accounts,
			"a published 2 1 0 0 0 1 0", "b published 2 2 0 0 0 0 0", "c published 2 2 0 0 0 0 2", "d published 2 2 0 0 0 0 0")
		b.does("run").has("id")
		b.sees("SELECT (SELECT sum(amount) FROM a) a, (SELECT sum(amount) FROM b) b, (SELECT sum(amount) FROM c) c, (SELECT sum(amount) FROM d) d",
			"a b c d", "60.00 61.00 41.00 71.00")
	})
}

func TestAQueryWithWhereIsASource(t *testing.T) {
	onEvery(t, func(b *business) {
		b.keepsSales("1 10 10:00:00", "2 20 11:00:00", "3 30 12:00:00")
		b.Write(files{"feeds/sales.yaml": `source:
  connection: core
  query: "SELECT id, amount * 2 AS amount, stamp FROM sales WHERE id > 1; "
  where: "amount < 60 OR id = 4 -- small ones"
  increment: {cursor: stamp}
` + salesColumns + merged})
		b.does("run").has("loaded", "1")
		b.sells("4 40 13:00:00")
		b.does("run").has("read", "1")
		b.hasSales("2 40.00", "4 80.00")
	})
}

func TestADictionaryIsReadFromATable(t *testing.T) {
	b := newBusiness(t, sqlite)
	b.keepsSales("1 10", "2 20")
	b.writes("CREATE TABLE tills (id int PRIMARY KEY, town text)", "INSERT INTO tills VALUES (1, 'Leeds'), (2, 'York')")
	b.Write(files{"dictionaries/tills.yaml": "source: {connection: core, table: tills}\ncolumns: [{name: id, type: int}, {name: town, type: string}]\nkey: id"})
	b.feedsSales("", synced+"lookups: [{dictionary: tills, match: {id: id}, take: [town]}]")
	b.does("run", "sales").has("feed loaded", "tills 2", "sales 2")
	b.does("run").has("id")
	b.sees("SELECT town FROM sales ORDER BY id", "town", "Leeds", "York")

	b.does("dict", "set", "tills", "id=2", "town=Hull")
	b.does("run").has("id")
	b.does("reconcile", "tills").has("reason")
	b.writes("UPDATE tills SET town = 'Bath'")
	b.does("run", "tills")
	b.sees("SELECT town FROM tills ORDER BY id", "town", "Bath", "Hull")
}

func TestAnEmptiedTableIsHeldOnceAndCanBeReleased(t *testing.T) {
	b := newBusiness(t, sqlite)
	b.keepsSales("1 10", "2 20", "3 30")
	b.feedsSales("", synced)
	b.does("run")
	b.writes("DELETE FROM sales WHERE id > 1")
	id := b.exits(exitFailed, "run").has("status", "held").says("max_deletes").rows("id")[0]
	b.exits(exitFailed, "run").has("id", id)
	b.hasSales("1 10.00", "2 20.00", "3 30.00")
	b.does("batches", "release", id)
	b.does("run").has("id")
	b.hasSales("1 10.00")
}

func TestAFirstLoadResumesFromItsLastChunk(t *testing.T) {
	onEvery(t, func(b *business) {
		b.keepsSales("1 1 10:00:00", "2 2 10:00:00", "3 3 10:00:00", "4 -4 10:00:00", "5 5 10:00:00")
		b.feedsSales("chunk_rows: 2, "+byCursor, "key: id\nload: merge")
		b.exits(exitFailed, "run").has("status read", "published 2", "held 2")
		b.does("connections", "test").says("the first load has reached", " = 2")

		b.writes("UPDATE sales SET amount = 4 WHERE id = 4", "UPDATE sales SET amount = 9, stamp = "+b.at("11:00:00")+" WHERE id = 1")
		b.does("run").has("status read", "published 2", "published 1", "published 1")
		b.hasSales("1 9.00", "2 2.00", "3 3.00", "4 4.00", "5 5.00")
	})
}

func TestChunksDoNotOverlapUnderACaseBlindCollation(t *testing.T) {
	collations := map[string]string{mariadb: "utf8mb4_general_ci", sqlite: "NOCASE"}
	onEach(t, []string{mariadb, sqlite}, func(b *business) {
		b.writes("CREATE TABLE codes (code varchar(9) COLLATE "+collations[b.kind]+" PRIMARY KEY)", `INSERT INTO codes VALUES ('a'), ('B'), ('c'), ('D''\\'), ('e')`)
		b.Write(files{"feeds/codes.yaml": "source: {connection: core, table: codes, chunk_rows: 2}\ncolumns: [{name: code, type: string}]"})
		b.does("run").has("loaded", "2", "2", "1")
		b.sees("SELECT count() n, uniqExact(code) codes FROM codes", "n codes", "5 5")
	})
}

func TestRowsAreNotConfusedByTheirHashes(t *testing.T) {
	b := newBusiness(t, sqlite)
	b.writes("CREATE TABLE pairs (a text, b text)", "INSERT INTO pairs VALUES ('ab', 'c')")
	b.Write(files{"feeds/pairs.yaml": "source: {connection: core, table: pairs}\ncolumns: [{name: a, type: string}, {name: b, type: string}]\nload: replace"})
	b.does("run")
	b.writes("UPDATE pairs SET a = 'a', b = 'bc'")
	b.exits(exitFailed, "reconcile", "pairs").has("key.a reason", "ab changed", "a not_loaded")
	b.does("run").has("loaded", "1")
	b.writes("INSERT INTO pairs VALUES ('x', 'y'), ('x', 'y')")
	b.exits(exitFailed, "reconcile", "pairs").has("key.a rows", "x 2")
	b.does("run").has("loaded", "3")
}

func TestARateLimitSpreadsTheReadOverOneSnapshot(t *testing.T) {
	onEach(t, started, func(b *business) {
		b.keepsSales("1 1", "2 1", "3 1", "4 1")
		b.feedsSales("rate: 1, chunk_rows: 2", synced)
		b.does("batches") // so that the stores' start is not taken for the limit's work
		stop := keepWriting(b.t, func() error {
			_, err := b.db.Exec("UPDATE sales SET amount = amount + 1")
			return err
		})
		start := time.Now()
		b.does("run").has("loaded", "2", "2")
		stop()
		if took := time.Since(start); took < 3*time.Second {
			b.t.Errorf("4 rows at one a second took only %v", took)
		}
		b.sees("SELECT uniqExact(amount) n FROM sales", "n", "1")
	})
}
