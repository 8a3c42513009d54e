package main

import (
	"testing"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

func TestReconcileExplainsEachKeyAndRepairs(t *testing.T) {
	t.Parallel()
	onEvery(t, func(b *business) {
		b.keepsSales("1 1 09:00:00", "2 -2 09:00:00", "3 0 09:00:00", "4 4 09:00:00", "5 5 09:00:00", "6 6 10:00:00")
		b.feedsSales(byCursor, merged+"filter: amount != 0")
		b.does("run")
		b.does("reconcile", "sales").has("key.id reason", "2 rejected", "3 filtered").says("amount")

		b.writes("UPDATE sales SET amount = 44 WHERE id = 4", "DELETE FROM sales WHERE id = 5", b.sale("7 7 11:00:00"), b.sale("8 8 08:00:00"))
		b.exits(exitFailed, "reconcile", "sales").has("key.id reason", "8 unexplained", "4 changed", "5 changed", "7 not_loaded", "2 rejected", "3 filtered")
		totals := b.exits(exitFailed, "reconcile", "sales", "--totals")
		if got := totals.rows("total source dw"); got[0] != "rows 7 4" || got[2] != "sum of amount 66.00 16.00" {
			b.t.Errorf("the totals are %q", got)
		}
		b.types("reconcile", "sales").says("id=8", "no run will read it", "--repair")

		b.does("reconcile", "sales", "--repair").has("loaded deleted", "3 1")
		b.hasSales("1 1.00", "4 44.00", "6 6.00", "7 7.00", "8 8.00")
		b.does("reconcile", "sales", "--repair").has("id")
		b.does("run").has("id")
	})
}

func TestReconcileKnowsWhatACaptureHasYetToBring(t *testing.T) {
	t.Parallel()
	onEachCapture(t, captures, func(b *business, increment string) {
		b.keepsSales("1 1")
		b.follows(increment, merged)
		b.does("run")
		b.sells("2 2")
		b.exits(exitFailed, "reconcile", "sales").has("key.id reason", "2 not_loaded")
		b.does("run").has("read", "1")
		b.does("reconcile", "sales", "--totals").has("equal", "true", "true", "true", "true")
	})
}

func TestReconcileFindsRowsThatWereDamagedInDW(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.keepsSales("1 1", "2 2", "3 3")
	b.feedsSales("", synced)
	b.does("run")
	_, stores := b.Open()
	rows := warehouse.Table{Database: stores.Warehouse.DW, Name: "sales"}.String()
	must(t, stores.Warehouse.Exec(t.Context(), "DELETE FROM "+rows+" WHERE id = 1", "ALTER TABLE "+rows+" UPDATE amount = 9 WHERE id = 2 SETTINGS mutations_sync = 1"))
	b.exits(exitFailed, "reconcile", "sales").has("key.id reason", "1 unexplained", "2 unexplained")
	b.does("reconcile", "sales", "--repair")
	b.hasSales("1 1.00", "2 2.00", "3 3.00")
}

func TestReconcileShowsNoMaskedKey(t *testing.T) {
	t.Parallel()
	const card = "6222021234567894"
	b := newBusiness(t, postgres)
	b.writes("CREATE TABLE cards (card text PRIMARY KEY)", "INSERT INTO cards VALUES ('6222020000000018')")
	b.Write(files{"feeds/cards.yaml": "source: {connection: core, table: cards, increment: log}\ncolumns: [{name: card, type: string, mask: card}]\nkey: card\nload: sync"})
	b.does("run")
	b.writes("INSERT INTO cards VALUES ('" + card + "')")
	b.exits(exitFailed, "reconcile", "cards").has("key.card reason", "622202******7894 not_loaded").hides(card)
}

func TestReconcileWorksOnFiles(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders + "key: id\nmax_rejects: 100%", "inbox/a.csv": header + "1,2024-01-01,1\n2,2024-01-01,x\n"})
	u.does("run")
	u.Remove("inbox/a.csv")
	u.Write(files{"inbox/b.csv": header + "2,2024-01-01,x\n3,2024-01-01,3\n"})
	u.exits(exitFailed, "reconcile", "orders").has("key.id reason", "3 not_loaded", "2 rejected", "1 kept")
	u.does("reconcile", "orders", "--repair").has("loaded", "1")
	u.does("reconcile", "orders").has("reason", "rejected", "kept")
}
