package main

import (
	"strings"
	"testing"
)

func TestANewColumnIsReportedAndLoadedIfTheFeedSaysSo(t *testing.T) {
	t.Parallel()
	onEach(t, started, func(b *business) {
		b.keepsSales("1 1")
		b.feedsSales("", synced)
		b.Write(files{"feeds/wide.yaml": "source: {connection: core, table: sales, new_columns: load}\n" + salesColumns + "# kept\n" + synced})
		b.does("run")
		b.writes("ALTER TABLE sales ADD tip decimal(6, 3)", "UPDATE sales SET tip = 0.125")
		b.does("run").has("feed loaded", "wide 1").says(`new column "tip", which is left out`, "{name: tip, type: decimal, scale: 3}", "added to feeds/wide.yaml")
		b.sees("SELECT tip FROM wide", "tip", "0.125")
		if text := b.read("feeds/wide.yaml"); !strings.Contains(text, "scale: 3}\n# kept\n") {
			b.t.Errorf("the feed's file is now:\n%s", text)
		}
		b.does("run").has("id")
	})
}

func TestAMissingColumnHoldsTheFeedUntilItIsBack(t *testing.T) {
	t.Parallel()
	onEach(t, started, func(b *business) {
		b.keepsSales("1 1")
		b.feedsSales("", synced)
		b.does("run")
		b.writes("ALTER TABLE sales RENAME COLUMN amount TO amounts")
		id := b.exits(exitFailed, "run").has("status", "held").says(`has no column "amount" (the nearest is "amounts")`).rows("id")[0]
		b.exits(exitFailed, "run").has("id", id)
		b.hasSales("1 1.00")
		b.writes("ALTER TABLE sales RENAME COLUMN amounts TO amount")
		b.does("run").has("id")
	})
}

func TestANarrowedColumnHoldsTheFeedUntilItIsReleased(t *testing.T) {
	t.Parallel()
	retype := map[string]string{postgres: "ALTER TABLE sales ALTER amount TYPE ", mariadb: "ALTER TABLE sales MODIFY amount "}
	onEach(t, []string{postgres, mariadb}, func(b *business) {
		b.keepsSales("1 1.25")
		b.follows("log", merged)
		b.does("run")
		b.writes(retype[b.kind] + "decimal(18, 2)")
		b.does("run").has("loaded", "0")
		b.writes(retype[b.kind] + "decimal(18, 0)")
		id := b.exits(exitFailed, "run").has("status", "held").says(`narrowed the column "amount"`, "(18,0)").rows("id")[0]
		b.hasSales("1 1.25")
		b.does("batches", "release", id)
		b.sells("2 2")
		b.does("run").has("read", "1")
		b.hasSales("1 1.00", "2 2.00")
	})
}
