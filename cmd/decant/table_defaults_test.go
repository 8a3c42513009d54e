package main

import "testing"

func TestAMergeFeedFindsALateCommitWithNoOverlapSet(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, postgres)
	b.keepsSales()
	b.feedsSales(byCursor, merged)
	commit := b.begins(b.sale("1 1 10:00:00"))
	b.sells("2 2 10:00:05")
	b.does("run").has("loaded", "1")
	commit()
	b.does("run").has("read", "1")
	b.hasSales("1 1.00", "2 2.00")
}

func TestANewColumnWithASensitiveNameArrivesMasked(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.keepsSales("1 1")
	b.feedsSales("new_columns: load", synced)
	b.does("run")
	b.writes("ALTER TABLE sales ADD mobile text", "UPDATE sales SET mobile = '13800138000'")
	b.does("run")
	b.sees("SELECT mobile FROM sales", "mobile", "138****8000")
}
