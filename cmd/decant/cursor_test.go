package main

import (
	"fmt"
	"testing"
)

func TestACursorLosesNoTieLateCommitOrNull(t *testing.T) {
	t.Parallel()
	onEvery(t, func(b *business) {
		b.keepsSales("1 1 09:00:00", "2 2 10:01:00", "3 3")
		b.feedsSales("increment: {cursor: stamp, overlap: 10m}", merged)
		b.does("run").has("loaded", "3")
		b.does("run").has("id")
		b.sells("4 4 10:01:00", "5 5 09:51:00", "6 6", "7 7 09:50:59")
		b.writes("UPDATE sales SET amount = 33 WHERE id = 3")
		b.does("run").has(accounts, "published 4 4 0 0 0 0 0")
		b.hasSales("1 1.00", "2 2.00", "3 33.00", "4 4.00", "5 5.00", "6 6.00")

		b.exits(exitFailed, "reconcile", "sales").has("key.id reason", "7 unexplained")
		b.does("run", "sales", "--from", "2024-03-05 09:30", "--to", "2024-03-05 09:50:59").has("read loaded", "1 1")
		b.does("reconcile", "sales").has("reason")
		b.does("connections", "test").says("stands at 2024-03-05 10:01:00")
	})
}

func TestATransactionThatCommitsBehindTheCursorIsFound(t *testing.T) {
	t.Parallel()
	onEach(t, []string{postgres, mariadb}, func(b *business) {
		b.keepsSales()
		b.feedsSales("increment: {cursor: id, overlap: 5}", "")
		commit := b.begins(b.sale("1 1"))
		b.sells("2 2")
		b.does("run").has("loaded", "1")
		commit()
		b.does("run").has("read", "1")
		b.hasSales("1 1.00", "2 2.00")
	})
}

func TestAnAppendFindsALateCommitAndDoublesNoChangedRow(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, postgres)
	b.keepsSales()
	b.Write(files{"feeds/sales.yaml": `source: {connection: core, table: sales, increment: {cursor: id}}
columns: [{name: id, type: int}, {name: amount, type: decimal, scale: 2}]`})
	commit := b.begins(b.sale("1 1"))
	b.sells("2 2")
	b.does("run").has("loaded", "1")
	commit()
	b.writes("UPDATE sales SET amount = 20 WHERE id = 2")
	b.does("run").has("read", "1")
	b.hasSales("1 1.00", "2 2.00")
}

func TestASpanOverlapsAnEpochCursorInItsOwnUnit(t *testing.T) {
	t.Parallel()
	const highest = 1_709_632_800 // 2024-03-05 10:00 UTC
	for format, perSecond := range map[string]int{"epoch": 1, "epoch_ms": 1000} {
		t.Run(format, func(t *testing.T) {
			onEach(t, []string{postgres, sqlite}, func(b *business) {
				b.writes("CREATE TABLE ticks (id int, at bigint)", fmt.Sprintf("INSERT INTO ticks VALUES (1, %d)", highest*perSecond))
				b.Write(files{"feeds/ticks.yaml": "source: {connection: core, table: ticks, increment: {cursor: at, overlap: 10m}}\n" +
					"columns: [{name: id, type: int}, {name: at, type: datetime, format: " + format + "}]"})
				b.does("run")
				// One row commits late at the overlap's edge, and one a tick beyond it.
				edge := (highest - 600) * perSecond
				b.writes(fmt.Sprintf("INSERT INTO ticks VALUES (2, %d), (3, %d)", edge, edge-1))
				b.does("run")
				b.sees("SELECT id, at FROM ticks ORDER BY id", "id at", "1 2024-03-05T10:00:00Z", "2 2024-03-05T09:50:00Z")
			})
		})
	}
}

func TestACursorKeepsFullPrecision(t *testing.T) {
	t.Parallel()
	onEach(t, started, func(b *business) {
		b.keepsSales("1 1 10:00:00.123456")
		b.feedsSales(byCursor, "")
		b.writes("CREATE TABLE counts (n bigint)", "INSERT INTO counts VALUES (9007199254740993)")
		b.Write(files{"feeds/counts.yaml": "source: {connection: core, table: counts, increment: {cursor: n}}\ncolumns: [{name: n, type: int}]"})
		b.does("run")
		b.sells("2 2 10:00:00.123457")
		b.writes("INSERT INTO counts VALUES (9007199254740993), (9007199254740994)")
		b.does("run").has("feed read", "counts 2", "sales 1")
		b.does("run").has("id")
		b.sees("SELECT n FROM counts ORDER BY n", "n", "9007199254740993", "9007199254740993", "9007199254740994")
	})
}

func TestACursorFinerThanDWIsNotRounded(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.keepsSales("1 1 10:00:00.1234561")
	b.Write(files{"feeds/sales.yaml": "source: {connection: core, table: sales, " + byCursor + "}\ncolumns: [{name: id, type: int}]"})
	b.does("run")
	b.sells("2 2 10:00:00.1234565")
	b.does("run").has("read", "1")
	b.does("run").has("id")
}

func TestACursorDoesNotShiftWithTheServersZone(t *testing.T) {
	t.Parallel()
	onEach(t, []string{postgres, mariadb}, func(b *business) {
		instant, utc := "timestamp NULL", ""
		if b.kind == postgres {
			instant, utc = "timestamptz", "+00"
			b.writes("ALTER DATABASE core_" + b.Name + " SET timezone = 'America/Los_Angeles'")
		}
		b.livesIn("Asia/Shanghai")
		b.keepsSales("1 1 10:00:00")
		b.writes("ALTER TABLE sales ADD instant "+instant, "UPDATE sales SET instant = '2024-03-05 10:00:00"+utc+"'")
		const columns = "}}\n" + salesColumns + "  - {name: instant, type: datetime}"
		b.Write(files{
			"feeds/a.yaml": "source: {connection: core, table: sales, increment: {cursor: stamp" + columns,
			"feeds/b.yaml": "source: {connection: core, table: sales, increment: {cursor: instant" + columns,
		})
		b.does("run")
		b.writes("INSERT INTO sales VALUES (2, 2, '2024-03-05 10:00:01', '2024-03-05 10:00:01"+utc+"')",
			"INSERT INTO sales VALUES (3, 3, '2024-03-05 08:00:00', '2024-03-05 08:00:00"+utc+"')")
		b.does("run").has("read", "1", "1")
		b.sees("SELECT stamp, instant FROM b WHERE id = 2", "stamp instant", "2024-03-05T10:00:01+08:00 2024-03-05T18:00:01+08:00")
	})
}

func TestATimeInTheFutureDoesNotCarryTheCursorAway(t *testing.T) {
	t.Parallel()
	onEvery(t, func(b *business) {
		b.keepsSales("1 1 10:00:00", "2 2 2204-03-05T10:00:00")
		b.feedsSales(byCursor, "")
		b.does("run").has("loaded", "2")
		b.sells("3 3 11:00:00")
		b.does("run").has("read", "1")
	})
}

func TestUndoRewindsTheCursor(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, postgres)
	b.keepsSales("1 1 10:00:00", "2 2 10:00:00")
	b.feedsSales(byCursor, merged)
	b.does("run")
	b.writes("UPDATE sales SET amount = 11, stamp = '2024-03-05 11:00' WHERE id = 1", b.sale("3 3 11:30:00"))
	b.does("run").has("id loaded", "2 2")
	b.writes("UPDATE sales SET amount = 12, stamp = '2024-03-05 12:00' WHERE id = 1")
	b.does("run").has("id", "3")

	b.exits(exitFailed, "undo", "2").says("batch 3", "undo that first")
	b.does("undo", "3")
	b.does("undo", "2")
	b.hasSales("1 1.00", "2 2.00")
	b.does("run").has("read", "2")
	b.hasSales("1 12.00", "2 2.00", "3 3.00")
}

func TestUndoEndsAHeldBatchThatWouldSkipItsRows(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.keepsSales("1 1 10:00:00")
	b.feedsSales(byCursor, "key: id")
	b.does("run")
	b.sells("2 -2 11:00:00")
	b.exits(exitFailed, "run").has("id status", "2 held")
	b.does("undo", "1")
	b.exits(exitFailed, "batches", "release", "2").says("discarded")
	b.exits(exitFailed, "run").has("read", "2")
}

func TestUndoOfAnEarlierBatchDoublesNoRowOfAKeylessFeed(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.keepsSales("1 1 10:00:00")
	b.feedsSales(byCursor, "")
	b.does("run")
	b.sells("2 2 11:00:00")
	b.does("run").has("id", "2")
	b.sells("3 3 12:00:00")
	b.does("run").has("id", "3")
	b.exits(exitFailed, "undo", "2").says("batch 3", "undo that first")
	b.does("undo", "3")
	b.does("undo", "2")
	b.does("run")
	b.hasSales("1 1.00", "2 2.00", "3 3.00")
}

func TestABackfillTakesWholeDaysAndRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.keepsSales("1 1 2024-03-04T23:59:59", "2 2 00:00:00", "3 3 23:59:59.5", "4 4 2024-03-06T00:00:00")
	b.feedsSales(byCursor, merged)
	b.does("run", "sales", "--from", "2024-03-05", "--to", "2024-03-05")
	b.hasSales("2 2.00", "3 3.00")
	b.does("run").has("loaded unchanged", "2 2")
	b.exits(exitUsage, "run", "sales", "--from", "5/3/24").says("write \"5/3/24\" as 2024-03-05")
	b.exits(exitUsage, "run", "sales", "--from", "2024-03-06", "--to", "2024-03-05").says("--from", "after")
	b.exits(exitUsage, "run", "--from", "2024-03-05").says("name it")
	b.feedsSales("", merged)
	b.exits(exitUsage, "run", "sales", "--from", "2024-03-05").says("has a cursor")
}
