package main

import (
	"testing"
)

const balances = "acct,bal\n"

// datedFeed has the pattern and the columns that a test gives it, beside acct and bal.
func datedFeed(pattern, columns, more string) string {
	return "source: {files: \"" + pattern + "\"}\ncolumns: [" + columns + "{name: acct, type: string}, {name: bal, type: int}]\nmax_rejects: 100%\nmax_deletes: 100%\n" + more
}

const dayColumn, branchColumn = `{name: day, type: date, from: "{date}"}, `, `{name: branch, type: string, from: "{branch}"}, `

func (u *operator) hasBalances(want ...string) {
	u.t.Helper()
	u.sees("SELECT acct, bal FROM a ORDER BY ALL", "acct bal", want...)
}

func TestAKnownPathWithNewContentFollowsResent(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "merge", "sync", "replace", "scd2"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{date}.csv", "", "key: acct\nload: "+mode), "in/2024-03-01.csv": balances + "A,1\nB,1\n"})
			u.does("run")
			u.Write(files{"in/2024-03-01.csv": balances + "A,2\n"})
			held := u.exits(exitFailed, "run").has("status", "held").rows("id")[0]
			u.exits(exitFailed, "run").has("id", held)
			u.does("batches", "release", held, "--replace")
			u.hasBalances("A 2")
			u.Write(files{"feeds/a.yaml": u.read("feeds/a.yaml") + "\nresent: replace", "in/2024-03-01.csv": balances + "A,1\nB,1\n"})
			id := u.does("run").rows("id")[0]
			u.hasBalances("A 1", "B 1")
			u.does("undo", id)
			u.does("run").has("id")
			u.hasBalances("A 2")
		})
	}
}

func TestAHeldRevisionLeavesTheLowerOneStanding(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/a.yaml":             "source: {files: \"in/{yyyymmdd}{revision}/*.csv\"}\ncolumns: [{name: acct, type: string}, {name: bal, type: int}]",
		"in/20240301/1.csv":        balances + "A,1\n",
		"in/20240301_R1/1.csv":     balances + "A,2\n",
		"in/20240301_R1/2.csv":     balances + "B,many\n",
		"in/20240301_backup/1.csv": balances + "Z,9\n",
	})
	held := u.exits(exitFailed, "run").has("status read", "held 2", "published 1").says("20240301_backup/1.csv is not loaded").rows("id")[0]
	u.hasBalances("A 1")
	u.Write(files{"in/20240301_R2/1.csv": balances + "A,3\n", "in/20240230/1.csv": balances + "Y,9\n"})
	u.exits(exitFailed, "run").has("status deleted", "published 1").says("20240230, which is no date")
	u.exits(exitFailed, "batches", "release", held).says("discarded")
	u.hasBalances("A 3")
}

func TestAPersonDatesAFileWhosePathHasNone(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/a.yaml": datedFeed("in/{yyyymmdd}/bal_{branch}.csv", dayColumn+branchColumn, "time: day"), "feeds/b.yaml": datedFeed("b.csv", "", ""),
		"mail/bal_杭州.csv": balances + "A,1\n合计,1\n", "mail/x.csv": balances, "in/20240301/bal_nb.csv": balances,
	})
	u.exits(exitUsage, "load", "a", "mail/bal_杭州.csv").says("--date")
	u.exits(exitUsage, "load", "a", "mail/x.csv", "--date", "2024-03-02").says("does not show the branch")
	u.exits(exitUsage, "load", "a", "in/20240301/bal_nb.csv", "--date", "2024-03-02").says("has the date 2024-03-01")
	u.exits(exitUsage, "load", "b", "mail/x.csv", "--date", "2024-03-02").says("has no business dates")
	u.does("load", "a", "mail/bal_杭州.csv", "--date", "2024-03-02").has("loaded filtered", "1 1")
	u.does("load", "a", "mail/bal_杭州.csv", "--date", "20240303").has("loaded", "1")
	u.does("load", "a", "mail/bal_杭州.csv", "--date", "2024-03-03").has("loaded")
	u.sees("SELECT day, branch FROM a ORDER BY day", "day branch", "2024-03-02 杭州", "2024-03-03 杭州")
}

func TestAFeedThatBecomesDatedKeepsWhatItLoaded(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/*.csv", "", "key: acct\nload: merge"), "in/20240305.csv": balances + "A,5\nB,5\n"})
	u.does("run")
	u.Write(files{"feeds/a.yaml": datedFeed("in/{yyyymmdd}{revision}.csv", "", "key: acct\nload: merge"), "in/20240304.csv": balances + "A,4\n"})
	u.does("run").has("read duplicate", "1 1")
	u.Write(files{"in/20240305_R1.csv": balances + "C,5\n"})
	u.does("run")
	u.hasBalances("A 4", "C 5")
}

func TestSnapshotsOfBranchesTakeThePlaceOfOneForAll(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"sync", "replace"} {
		u := newOperator(t, files{"feeds/a.yaml": datedFeed("all.csv", "", "key: acct\nload: "+mode), "all.csv": balances + "A,1\nB,1\nC,1\n"})
		u.does("run")
		u.Write(files{"feeds/a.yaml": datedFeed("in/{branch}_{yyyymmdd}.csv", "", "key: acct\nload: "+mode), "in/hz_20240301.csv": balances + "A,1\n", "in/nb_20240301.csv": balances + "B,1\n"})
		u.does("run")
		u.hasBalances("A 1", "B 1")
		u.does("reconcile", "a").has("reason")
	}
}

func TestCapturesAloneTellEqualFilesApart(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{branch}/*.csv", branchColumn, ""), "in/hz/1.csv": balances + "A,1\n", "in/nb/1.csv": balances + "A,1\n"})
	u.does("run")
	u.Write(files{"in/hz/copy.csv": balances + "A,1\n", "in/wz/1.csv": balances + "A,1\n"})
	u.does("run")
	u.sees("SELECT branch FROM a ORDER BY ALL", "branch", "hz", "nb", "wz")
}

func TestAVersionDecidesAheadOfArrival(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/*.csv", "{name: at, type: datetime}, ", "key: acct\nload: merge\nversion: at"),
		"in/1.csv": "acct,bal,at\nA,1,2024-03-01 10:00\nA,2,2024-03-01 09:00\nB,1,2024-03-01 10:00\nC,1,2024-03-01 10:00\n"})
	u.does("run").has("loaded duplicate", "3 1")
	u.Write(files{"in/2.csv": "acct,bal,at\nA,3,2024-03-01 09:30\nB,3,2024-03-01 10:00\nC,3,2024-03-01 11:00\nD,3,\n"})
	u.does("run").has("loaded duplicate rejected", "2 1 1")
	u.hasBalances("A 1", "B 3", "C 3")
	u.does("reconcile", "a").has("reason", "rejected")
}

func TestACorrectionThatNeedsErasedRowsIsHeld(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{date}{revision}.csv", "", "key: acct\nload: merge"),
		"in/2024-03-01.csv": balances + "A,1\n", "in/2024-03-02.csv": balances + "A,2\nB,2\n"})
	u.does("run")
	u.rewrites("UPDATE batches SET started_at = started_at - interval '100 days'")
	u.does("archive", "run")
	u.Write(files{"in/2024-03-02_R1.csv": balances + "A,3\n"})
	u.does("run").has("loaded deleted", "1 1")
	u.Write(files{"in/2024-03-02_R2.csv": balances + "C,3\n"})
	u.exits(exitFailed, "run").says("before the undo window")
	u.hasBalances("A 3")
}

func TestADatedDictionaryTakesItsLatestFiles(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"dictionaries/a.yaml": datedFeed("in/{yyyymmdd}/codes.csv", dayColumn, "key: acct"),
		"in/20240302/codes.csv": balances + "A,2\n", "in/20240301/codes.csv": balances + "A,1\nB,1\n"})
	u.does("run").has("read", "1")
	u.Remove("in/20240302/codes.csv")
	u.does("run").has("read").says("passed over")
	u.sees("SELECT day, bal FROM a", "day bal", "2024-03-02 2")
}

func TestATableIsReadForItsBusinessDate(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.writes("CREATE TABLE bal (dt text, acct text, bal int)", "INSERT INTO bal VALUES ('20240301', 'A', 1), ('20240302', 'A', 2), ('20240303', 'A', 1)")
	b.Write(files{"feeds/a.yaml": `source: {connection: core, table: bal, where: "dt = '{yyyymmdd}'"}
columns: [` + dayColumn + `{name: acct, type: string}, {name: bal, type: int}]
key: acct
load: scd2`})
	b.exits(exitUsage, "run").says("--date")
	b.does("run", "--date", "2024-03-03").has("loaded", "1")
	b.does("run", "--date", "2024-03-01").has("loaded", "1")
	b.hasVersions("A 1 2024-03-01 2299-12-31")
	b.does("run", "--date", "2024-03-02").has("loaded", "1")
	b.does("run", "--date", "2024-03-02").has("loaded")
	b.hasVersions("A 1 2024-03-01 2024-03-01", "A 2 2024-03-02 2024-03-02", "A 1 2024-03-03 2299-12-31")
	b.writes("UPDATE bal SET bal = 1")
	b.does("run", "--date", "2024-03-02")
	b.hasVersions("A 1 2024-03-01 2299-12-31")
}

func TestABranchsReplaceAlsoTakesWhatReprocessingMadeOfItsRows(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{date}_{branch}.csv", dayColumn, "time: day\nload: replace"),
		"in/2024-03-01_hz.csv": balances + "A,1\n", "in/2024-03-01_nb.csv": balances + "B,1\n"})
	u.does("run")
	u.edits("feeds/a.yaml", "time: day", "time: day\nderive: [{name: twice, type: int, sql: 2 * bal}]")
	u.does("reprocess", "a", "--from", "2024-03-01", "--to", "2024-03-01").has("loaded", "2")
	u.Write(files{"in/2024-03-02_hz.csv": balances + "C,2\n"})
	u.does("run").has("deleted", "1")
	u.hasBalances("B 1", "C 2")
	u.rewrites("UPDATE batches SET started_at = started_at - interval '100 days'")
	u.does("archive", "run")
	u.hasBalances("B 1", "C 2")
	u.does("doctor")
}

func TestATableGivesNoEarlierDayItsPresentRows(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	b.keepsSales("1 1")
	b.feedsSales("", synced)
	b.Write(files{"feeds/a.yaml": "source: {connection: core, table: sales}\n" + salesColumns + "key: id\nload: scd2"})
	b.does("run", "--date", "2024-03-02")
	b.does("run", "--date", "2024-03-03").has("feed unchanged", "a 1")
	b.does("days", "--from", "2024-03-03", "--to", "2024-03-03").has("feed state", "a loaded", "sales loaded")
	b.exits(exitFailed, "run", "a", "--date", "2024-03-01").says("the rows that the table has now")
}

func TestTheDeliverysOwnFileIsASecondSendingOfOneDatedByHand(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{date}/a.csv", "", ""), "mail/三月一日.csv": balances + "A,1\n", "in/2024-03-01/a.csv": balances + "A,1\nB,1\n"})
	u.does("load", "a", "mail/三月一日.csv", "--date", "2024-03-01")
	held := u.exits(exitFailed, "run").rows("id")[0]
	u.does("batches", "release", held, "--replace")
	u.hasBalances("A 1", "B 1")
	u.does("undo", held)
	u.does("run", "--date", "2024-03-01").has("id").says("undone")
}

func TestAConflictGetsTheKeyThatACorrectionGivesUp(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{date}{revision}.csv", "", "key: acct"),
		"in/2024-03-01.csv": balances + "A,1\nC,1\n", "in/2024-03-02.csv": balances + "A,9\nC,9\n"})
	u.does("run").has("rejected", "0", "2")
	u.Write(files{"in/2024-03-01_R1.csv": balances + "A,1\n"})
	u.does("run").has("kind read", "load 1", "replay 1").says("takes the place of in/2024-03-01.csv")
	u.does("run").has("kind")
	u.hasBalances("A 1", "C 9")
}

func TestARowThatMissedAReprocessingDoesNotComeBackUnasked(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{date}{revision}.csv", dayColumn, "key: acct\ntime: day\nload: merge"),
		"in/2024-03-01.csv": balances + "A,-1\n", "in/2024-03-02.csv": balances + "A,2\n"})
	u.does("run")
	u.edits("feeds/a.yaml", "load: merge", "load: merge\nfilter: bal > 0")
	u.does("reprocess", "a", "--from", "2024-03-01", "--to", "2024-03-02")
	u.Write(files{"in/2024-03-02_R1.csv": balances})
	u.exits(exitFailed, "run").says("under an earlier definition")
}

func TestRowsThatARebuildSetAsideComeBack(t *testing.T) {
	t.Parallel()
	const head, columns = "acct,bal,other\n", "{name: other, type: string}, "
	u := newOperator(t, files{
		"feeds/a.yaml": datedFeed("a/{date}{revision}.csv", columns, "key: acct\nload: merge"), "a/2024-03-01.csv": head + "A,1,1\nB,1,1\n", "a/2024-03-02.csv": head + "A,2,oops\n",
		"feeds/b.yaml": datedFeed("b/{date}_{branch}.csv", columns, "key: acct\nload: sync"), "b/2024-03-01_n.csv": head + "A,1,x\nB,1,y\n", "b/2024-03-01_s.csv": head + "C,4,x\n",
	})
	u.does("run")
	u.Write(files{"b/2024-03-02_s.csv": head + "C,4,x\n", "b/2024-03-03_n.csv": head + "A,1,x\nB,1,y\n"})
	u.does("run")
	u.edits("feeds/a.yaml", "other, type: string", "other, type: int")
	u.edits("feeds/b.yaml", "key: acct", "key: other")
	u.does("rebuild", "a")
	u.does("rebuild", "b")
	u.sees("SELECT acct FROM b ORDER BY ALL", "acct", "A", "B")
	u.Write(files{"a/2024-03-02_R1.csv": head, "b/2024-03-04_n.csv": head + "B,1,y\n"})
	u.does("run")
	u.hasBalances("A 1", "B 1")
	u.sees("SELECT acct FROM b ORDER BY ALL", "acct", "B", "C")
}

func TestWaitingForADayFailsWhileItsFeedCannotLoad(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedFeed("in/{date}.csv", "", ""), "in/2024-03-01.csv": balances + "A,1\n", "jobs/night.yaml": "steps: [{wait_days: [a]}]"})
	u.does("run", "night", "--date", "2024-03-01")
	u.edits("feeds/a.yaml", "bal, type: int", "bal, type: bool")
	u.exits(exitFailed, "run", "night", "--date", "2024-03-01").says("rebuild")
}
