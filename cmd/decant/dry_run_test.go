package main

import "testing"

func TestADryRunStoresNothing(t *testing.T) {
	t.Parallel()
	u := newOperator(t, atm(""))
	u.edits("feeds/atm.yaml", "100%", "1")
	u.Write(files{"a.csv": faultyATM, "other.csv": "x,y\n1,2\n"})
	u.does("load", "atm", "a.csv", "--dry-run").says("atm would be held").hides("222222").
		has("id feed "+accounts, "null devices dry-run 2 2 0 0 0 0 0", "null atm dry-run 6 1 0 0 0 5 0").
		has("sample_rejects.0.line sample_rejects.1.class", "absent absent", "3 unmatched")
	u.types("load", "atm", "a.csv", "--dry-run").says("would be turned away", "2.0O")
	u.exits(exitFailed, "load", "atm", "other.csv", "--dry-run").says("other.csv")
	u.does("batches").has("id")
	u.does("rejects", "list").has("id")
	u.sees("SELECT count() AS n FROM devices", "n", "0")
	u.exits(exitFailed, "load", "atm", "a.csv").has("id status", "1 published", "2 held")
}
