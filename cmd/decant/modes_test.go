package main

import "testing"

func TestAppendKeepsTheFirstRowOfAKey(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/orders.yaml": orders + "key: id\nmax_rejects: 100%",
		"inbox/2.csv":       header + "1,2024-01-01,1\n1,2024/1/1,1.00\n1,2024-01-01,9\n",
		"inbox/10.csv":      header + "1,2024-01-01,7\n2,2024-01-01,2\n",
	})
	u.sees(allOrders, orderCells)
	u.does("run").has(accounts, "published 5 2 0 1 0 2 0")
	u.Write(files{"inbox/11.csv": header + "2,2024-01-01,2\n1,2024-05-01,1\n3,2024-01-01,3\n"})
	u.does("run").has(accounts, "published 3 1 0 1 0 1 0")
	u.sees(allOrders, orderCells, "1 1.00", "2 2.00", "3 3.00")
	u.does("rejects", "list", "orders").has("source line class values.day",
		"inbox/10.csv 2 conflict 2024-01-01", "inbox/11.csv 2 duplicate 2024-01-01", "inbox/11.csv 3 conflict 2024-05-01",
		"inbox/2.csv 3 duplicate 2024/1/1", "inbox/2.csv 4 conflict 2024-01-01")
}

func TestLoadedContentIsSkippedUnderAnyName(t *testing.T) {
	t.Parallel()
	const content = header + "1,2024-01-01,1\n"
	u := newOperator(t, files{"feeds/orders.yaml": orders, "inbox/a.csv": content, "inbox/b.csv": content})
	u.does("run").has("loaded", "1").says("skipped inbox/b.csv")
	u.Write(files{"inbox/c.csv": content})
	u.does("run").has("id").says("skipped inbox/c.csv: batch 1")
	u.does("load", "orders", "inbox/a.csv").has("id")

	u.does("undo", "1").has("status", "undone")
	u.does("run").has("id").says("was undone")
	u.does("load", "orders", "inbox/c.csv").has("loaded", "1")
	u.sees(allOrders, orderCells, "1 1.00")
}

func TestMergeMovesARowToItsNewPeriod(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/orders.yaml": orders + "key: id\nload: merge\nmax_rejects: 1",
		"inbox/1.csv":       header + "1,2024-10-01,1\n2,2024-10-01,2\n3,2024-10-01,3\n",
	})
	u.does("run")
	u.Write(files{"inbox/2.csv": header + "1,2024-10-01,5\n1,2024-09-01,6\n2,2024-10-01,2\n3,2024-10-01,bad\n"})
	u.does("run").has(accounts, "published 4 1 1 1 0 1 0")
	u.sees("SELECT id FROM orders WHERE day >= '2024-10-01' ORDER BY id", "id", "2", "3")
	u.sees(allOrders, orderCells, "1 6.00", "2 2.00", "3 3.00")

	u.exits(exitFailed, "undo", "1").says("inbox/2.csv of batch 2 depends on its rows")
	u.does("undo", "2")
	u.sees(allOrders, orderCells, "1 1.00", "2 2.00", "3 3.00")
	u.does("rejects", "list").has("id")
}

func TestReplaceSwapsAllFilesThatMatchNow(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/orders.yaml": orders + "load: replace",
		"inbox/a.csv":       header + "1,2024-01-01,1\n2,2024-01-01,2\n",
		"inbox/b.csv":       header + "3,2024-02-01,3\n",
	})
	u.does("run").has(accounts, "published 3 3 0 0 0 0 0")
	u.does("run").has("id")
	u.Remove("inbox/b.csv")
	u.does("run").has(accounts, "published 2 2 0 0 0 0 3")
	u.Write(files{"inbox/b.csv": header + "3,2024-02-01,3\n"})
	u.does("run").has("loaded", "3")

	u.exits(exitFailed, "undo", "2").says("batch 3")
	u.does("undo", "3")
	u.sees(allOrders, orderCells, "1 1.00", "2 2.00")
	u.does("run").has("id")

	u.Remove("inbox/a.csv")
	u.Write(files{"inbox/b.csv": header})
	u.exits(exitFailed, "run").has("id status", "4 held").says("max_deletes")
	u.exits(exitFailed, "run").has("id status", "4 held")
	u.does("batches", "release", "4").has(accounts, "published 0 0 0 0 0 0 2")
	u.sees(allOrders, orderCells)
}

func TestSyncKeepsTheOldRowOfARejectedUpdate(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/orders.yaml": orders + "key: id\nload: sync\nfilter: amount != 0\nmax_rejects: 2",
		"inbox/a.csv":       header + "1,2024-01-01,1\n2,2024-01-01,2\n3,2024-01-01,3\n4,2024-01-01,4\n5,2024-01-01,5\n",
	})
	u.does("run")
	u.Write(files{"inbox/a.csv": header + "1,2024-01-01,bad\n2,2024-01-01\n3,2024-01-01,0\n5,2024-01-01,5\n"})
	u.does("batches", "release", u.isHeld("line 3")).has(accounts, "published 4 0 1 0 1 2 2")
	u.sees(allOrders, orderCells, "1 1.00", "2 2.00", "5 5.00")
	u.Write(files{"inbox/a.csv": header + "1,2024-01-01,10\n2,2024-01-01,2\n4,2024-01-01,4\n5,2024-01-01,5\n"})
	u.does("run").has(accounts, "published 4 2 2 0 0 0 0")
	u.does("rejects", "list").has("id")
}

func TestResentFileIsHeldReplacedOrAppended(t *testing.T) {
	t.Parallel()
	first, corrected := header+"1,2024-01-01,1\n2,2024-01-01,2\n3,2024-01-01,bad\n", header+"1,2024-01-01,10\n3,2024-01-01,3\n"
	resend := func(t *testing.T, settings string) *operator {
		u := newOperator(t, files{"feeds/orders.yaml": orders + "key: id\nmax_rejects: 1\n" + settings, "inbox/a.csv": first})
		u.does("run")
		u.Write(files{"inbox/a.csv": corrected})
		return u
	}
	t.Run("hold", func(t *testing.T) {
		u := resend(t, "")
		u.exits(exitFailed, "run").has("status", "held").says("other content under the name inbox/a.csv")
		u.sees(allOrders, orderCells, "1 1.00", "2 2.00")
		u.does("batches", "release", "2", "--replace").has(accounts, "published 2 2 0 0 0 0 2")
		u.sees(allOrders, orderCells, "1 10.00", "3 3.00")
	})
	t.Run("replace", func(t *testing.T) {
		u := resend(t, "resent: replace")
		u.does("run").has(accounts, "published 2 2 0 0 0 0 2")
		u.does("rejects", "list").has("id")
		u.Write(files{"inbox/b.csv": header + "2,2024-01-01,20\n"})
		u.does("run").has("loaded", "1")
		u.exits(exitFailed, "undo", "2").says("inbox/b.csv")
		u.does("undo", "3")
		u.does("undo", "2")
		u.sees(allOrders, orderCells, "1 1.00", "2 2.00")
		u.does("rejects", "list").has("line", "4")
	})
	t.Run("append", func(t *testing.T) {
		resend(t, "resent: append").does("run").has(accounts, "published 2 1 0 0 0 1 0")
	})
}

func TestBadFilesGoAloneAndTheRestPass(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/orders.yaml": orders + "key: id",
		"inbox/1.csv":       header + "1,2024-01-01,1\n",
		"inbox/2.csv":       header + "2,2024-01-01,2\n3,2024-01-01,bad\n",
		"inbox/3.csv":       "id,day,amuont\n4,2024-01-01,4\n",
		"inbox/4.csv":       header + "5,2024-01-01,5\n",
		"inbox/5.csv":       header + "6,2024-01-01,6\n",
	})
	ids := u.exits(exitFailed, "run").has("status loaded", "published 1", "held 1", "failed 0", "published 2").says(`lacks \"amount\"`).rows("id")
	u.sees(allOrders, "id", "1", "5", "6")
	u.does("rejects", "list").has("id")
	u.does("rejects", "list", "--batch", ids[1]).has("line values.amount", "3 bad")

	u.Remove("inbox/3.csv")
	u.Write(files{"inbox/6.csv": header + "2,2024-01-01,2\n"})
	u.exits(exitFailed, "run").has("status", "held", "published")
	u.does("batches", "release", ids[1]).has(accounts, "published 2 0 0 1 0 1 0")
	u.does("undo", ids[3], "--file", "4.csv").has("status", "published")
	u.sees(allOrders, "id", "1", "2", "6")
	u.does("doctor")
}

func TestDiscardedContentIsLeftAlone(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders, "inbox/a.csv": header + "1,2024-01-01,1.239\n"})
	u.exits(exitFailed, "run")
	u.does("batches", "discard", "1").has("status", "discarded")
	u.Write(files{"feeds/orders.yaml": orders + "max_rejects: 1"})
	u.does("run").has("id")
	u.does("load", "orders", "inbox/a.csv").has("rejected", "1")
}
