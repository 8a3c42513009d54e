package main

import (
	"strings"
	"testing"
)

func (u *operator) hasVersions(want ...string) {
	u.t.Helper()
	u.sees("SELECT acct, bal, valid_from, valid_to FROM a ORDER BY acct, valid_from", "acct bal valid_from valid_to", want...)
}

func TestARejectedVersionIsReplayedIntoItsOwnDay(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/kinds.yaml": "columns: [{name: bal, type: int}, {name: kind, type: string}]\nkey: bal\nrows: [[1, one], [3, three]]",
		"feeds/a.yaml":            datedFeed("in/{date}.csv", dayColumn, "key: acct\nload: scd2\nlookups: [{dictionary: kinds, match: bal, take: kind}]"),
		"kpis/k.yaml":             "feed: a\nmeasures: [{name: total, sum: bal}]",
		"in/2024-03-01.csv":       balances + "A,1\nB,1\nC,1\n", "in/2024-03-02.csv": balances + "A,2\nB,3\n", "in/2024-03-03.csv": balances + "A,1\nB,3\n",
	})
	u.does("run", "a").has("loaded unchanged rejected deleted", "2 0 0 0", "3 0 0 0", "1 0 1 1", "0 2 0 0")
	api := u.clientOf(u.servesWhenReady(), "--role operator")
	for link, want := range map[string][]string{"3/rows?fate=loaded": {"B 3"}, "3/rows?fate=replaced": {"B 1"}, "3/rows?fate=deleted": {"C 1"}, "4/rows?fate=unchanged": {"A 1", "B 3"}} {
		api.gets("/batches/"+link).data().has("acct bal", want...)
	}
	u.edits("dictionaries/kinds.yaml", "[1, one]", "[1, uno], [2, two]")
	u.does("rejects", "replay", "a")
	u.hasVersions("A 1 2024-03-01 2024-03-01", "A 2 2024-03-02 2024-03-02", "A 1 2024-03-03 2299-12-31",
		"B 1 2024-03-01 2024-03-01", "B 3 2024-03-02 2299-12-31", "C 1 2024-03-01 2024-03-01")
	u.does("reprocess", "a", "--from", "2024-03-01", "--to", "2024-03-09")
	u.sees("SELECT DISTINCT kind FROM a WHERE bal = 1", "kind", "uno")
	u.Write(files{"in/2024-03-04.csv": balances + "A,1\nB,3\n"})
	u.does("run", "a").has("unchanged", "2")
	u.does("reconcile", "a").has("reason")
	u.does("kpi", "test")
	u.does("doctor")

	u.edits("feeds/a.yaml", "load: scd2", "load: scd2\nrules: [{name: small, check: bal < 3}]")
	u.exits(exitFailed, "reprocess", "a", "--from", "2024-03-01", "--to", "2024-03-09").says("lose their place")
}

func TestWhatFollowsFromTheDateIsCompared(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/a.yaml":      datedFeed("in/{date}.csv", dayColumn, "key: acct\nload: scd2\nderive: [{name: month, type: int, sql: toMonth(day)}]"),
		"in/2024-03-30.csv": balances + "A,1\n", "in/2024-03-31.csv": balances + "A,1\n", "in/2024-04-01.csv": balances + "A,1\n",
	})
	u.does("run")
	u.sees("SELECT month, day FROM a ORDER BY day", "month day", "3 2024-03-30", "4 2024-04-01")
}

func TestAMarkOfAnEndNeedsOnlyItsKey(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/a.yaml": `source: {files: "in/{date}.csv"}
columns: [{name: acct, type: string, mask: hash}, {name: bal, type: int, required: true}, {name: op, type: string}]
key: acct
load: scd2
changes: true
deleted: op = 'D'`,
		"in/2024-03-05.csv": "acct,bal,op\nA,,D\n",
	})
	u.does("run").has("filtered deleted", "1 0")
	u.Write(files{"in/2024-03-01.csv": "acct,bal,op\nA,1,I\n"})
	u.does("run")
	u.sees("SELECT bal, valid_to FROM a", "bal valid_to", "1 2024-03-04")
}

func TestEndedVersionsGoToTheArchive(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/a.yaml":      datedFeed("in/{date}.csv", "", "key: acct\nload: scd2\ntime: valid_to"),
		"in/2001-01-01.csv": balances + "A,1\nB,1\n", "in/2001-01-10.csv": balances + "A,2\nB,1\n", "in/2001-02-01.csv": balances + "A,2\nB,many\n",
	})
	u.does("run")
	u.does("archive", "run").has("month rows", "2001-01 1")
	u.hasVersions("A 2 2001-01-10 2299-12-31", "B 1 2001-01-01 2299-12-31")

	u.Write(files{"in/2001-01-05.csv": balances + "A,3\nB,1\n", "in/2001-01-20.csv": balances + "A,2\nB,4\n"})
	held := u.exits(exitFailed, "run").has("status", "held", "published").says("2001-01").rows("id")[0]
	u.does("archive", "restore", "a", "--from", "2001-01", "--to", "2001-01")
	u.does("batches", "release", held)
	u.hasVersions("A 1 2001-01-01 2001-01-04", "A 3 2001-01-05 2001-01-09", "A 2 2001-01-10 2299-12-31", "B 1 2001-01-01 2001-01-19", "B 4 2001-01-20 2299-12-31")
	u.does("doctor")
}

func TestDatedFeedsReachHeadOffice(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"scd2", "merge", "replace"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			const pattern = "in/{date}{revision}_{till}.csv"
			feed := datedFeed(pattern, dayColumn, "key: acct\nload: "+mode)
			c := newCompany(t, "branches: {NAMES}", "east")
			c.Write(files{"feeds/a.yaml": strings.Replace(feed, `files: "`+pattern+`"`, "branches: all", 1)})
			east := c.opens("east", "", "")
			east.Write(files{"feeds/a.yaml": feed})
			for _, day := range []files{
				{"in/2024-03-01_1.csv": balances + "A,1\nB,1\n", "in/2024-03-05_1.csv": balances + "A,5\n", "in/2024-03-01_2.csv": balances + "C,1\n"},
				{"in/2024-03-03_1.csv": balances + "A,3\nB,3\n", "in/2024-03-05_R1_1.csv": balances + "B,5\n"},
			} {
				east.Write(day)
				east.does("run", "a")
				c.receives(east.carries())
				const all = "SELECT toString(tuple(* EXCEPT (branch, _loaded_at))) AS row FROM a ORDER BY row"
				c.sees(all, "row", east.does("sql", all).rows("row")...)
			}
			c.does("doctor")
		})
	}
}
