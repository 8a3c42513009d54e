package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// datedBank has transactions by day and branch. Friday the 8th of March 2024 is a holiday, and Sunday the 10th makes up for it.
func datedBank(expect string) files {
	return files{
		"decant.yaml":                "calendar: holidays",
		"dictionaries/holidays.yaml": "columns: [{name: day, type: date}, {name: working, type: bool}]\nkey: day\nrows: [[2024-03-08, false], [2024-03-10, true]]",
		"feeds/txns.yaml": `source: {files: "in/{yyyymmdd}{revision}/txns_{branch}.csv"}
columns: [{name: day, from: "{date}", type: date}, {name: branch, from: "{branch}", type: string}, {name: amount, type: int}]
time: day
` + expect,
		"kpis/turnover.yaml": "feed: txns\ndimensions: [branch]\nmeasures: [{name: total, sum: amount}]",
	}
}

// txnsOf has a file for each branch, whose one amount is the folder's day of the month.
func txnsOf(folder string, branches ...string) files {
	all := files{}
	for _, branch := range branches {
		all["in/"+folder+"/txns_"+branch+".csv"] = "amount\n" + strings.TrimPrefix(folder[6:8], "0") + "\n"
	}
	return all
}

func TestDaysShowWhatHasComeAndWhatIsDue(t *testing.T) {
	t.Parallel()
	u := newOperator(t, datedBank("expect: {days: working}"))
	u.exits(exitFailed, "days").says("the calendar has no entries", "decant run holidays")
	u.exits(exitFailed, "status").says("the calendar has no entries")
	u.Write(txnsOf("20240307", "hz", "nb"))
	u.Write(txnsOf("20240310", "hz"))
	u.Write(txnsOf("20240311", "hz", "nb"))
	u.does("run", "txns", "--date", "20240307")
	u.sees("SELECT DISTINCT day FROM txns", "day", "2024-03-07")
	u.does("run", "--date", "2024-03-10").says("txns lacks 2024-03-10 (branch nb)")
	u.Write(files{"in/20240311/txns_nb.csv": "amount\nbad\n"})
	u.exits(exitFailed, "run")
	u.does("days", "txns", "--from", "2024-03-07", "--to", "2024-03-12").has("day branch captures.branch state loaded",
		"2024-03-07 hz hz loaded 1", "2024-03-07 nb nb loaded 1", "2024-03-08 hz hz not_due 0", "2024-03-08 nb nb not_due 0",
		"2024-03-09 hz hz not_due 0", "2024-03-09 nb nb not_due 0", "2024-03-10 hz hz loaded 1", "2024-03-10 nb nb missing 0",
		"2024-03-11 hz hz loaded 1", "2024-03-11 nb nb held 0", "2024-03-12 hz hz missing 0", "2024-03-12 nb nb missing 0")
	u.does("undo", u.does("days", "--from", "2024-03-10", "--to", "2024-03-10").rows("batches.0")[0])
	u.does("days", "--from", "2024-03-10", "--to", "2024-03-10").has("state", "missing", "missing").says("was undone")
	u.exits(exitUsage, "days", "holidays").says("has no business dates")
	u.exits(exitUsage, "run", "--date", "").says("no business date")
}

func TestStatusNamesAGapUntilItIsFilled(t *testing.T) {
	t.Parallel()
	u := newOperator(t, datedBank("expect: {by: '00:00', lag_days: 2}"))
	ago := func(days int) time.Time { return time.Now().UTC().AddDate(0, 0, -days) }
	for days := range 6 {
		u.Write(txnsOf(ago(days).Format("20060102"), "hz"))
		if days != 3 {
			u.Write(txnsOf(ago(days).Format("20060102"), "nb"))
		}
	}
	hole := ago(3).Format(time.DateOnly)
	u.exits(exitFailed, "run").says("lacks " + hole + " (branch nb)")
	if found := u.exits(exitFailed, "status").rows("state kind name detail"); found[0] != fmt.Sprintf("late day %s of txns txns lacks %[1]s (branch nb)", hole) || strings.HasPrefix(found[1], "late") {
		t.Errorf("the findings are %q", found)
	}
	u.Write(txnsOf(ago(3).Format("20060102"), "nb"))
	u.does("run")
	u.does("status")

	u.edits("feeds/txns.yaml", "lag_days: 2", "lag_days: 2, max_fall: 40%")
	u.Write(files{"in/" + ago(0).Format("20060102") + "_R1/txns_nb.csv": "amount\n"})
	u.exits(exitFailed, "run").says("has 1 row(s), where 2 are usual")
}

const nightOfDays = `days: working
steps:
  - {wait_days: txns, until: "06:00"}
  - {check: "SELECT count() = 2 FROM txns WHERE day = yesterday()"}
  - export: {kpi: turnover, period: yesterday, out: "out/{yesterday}.csv"}
`

func TestARangeGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	u := newOperator(t, datedBank("expect: {days: working}"))
	u.Write(files{"jobs/night.yaml": nightOfDays})
	u.Write(txnsOf("20240307", "hz", "nb"))
	u.Write(txnsOf("20240310", "hz"))
	u.Write(txnsOf("20240311", "hz", "nb"))
	backfill := []string{"run", "night", "--from", "2024-03-07", "--to", "2024-03-11"}
	u.exits(exitFailed, backfill...).says("2024-03-10 is calendar day 4 of 5", "txns lacks 2024-03-10 (branch nb)", "it stopped at 2024-03-10")
	u.sees("SELECT max(day) AS day FROM txns", "day", "2024-03-10")
	u.Write(txnsOf("20240310", "nb"))
	u.does(backfill...).hides("2024-03-07")
	u.does("jobs", "list", "night").has("day status", "2024-03-07 succeeded", "2024-03-10 succeeded", "2024-03-11 succeeded")
	for day, total := range map[string]string{"07": "14", "10": "20", "11": "22"} {
		if report := strings.Fields(u.read("out/2024-03-" + day + ".csv")); len(report) != 2 || report[1] != total {
			t.Errorf("the report of day %s is %q", day, report)
		}
	}

	u.Write(files{"in/20240307_R1/txns_hz.csv": "amount\n100\n"})
	u.does("run", "night", "--date", "2024-03-07").has("feed loaded", "txns 1")
	if !strings.Contains(u.read("out/2024-03-07.csv"), "107") {
		t.Error("the corrected day has its old report")
	}
	u.does(backfill...).says("2024-03-07 is calendar day 1 of 5", "2024-03-11 is calendar day 5 of 5")
	u.exits(exitUsage, "run", "night", "--from", "2024-03-08", "--to", "2024-03-09").says("no day from")
	u.exits(exitUsage, "run", "night", "--from", "2024-03-08").says("both the first and the last")
	u.exits(exitUsage, "run", "night", "--from", "2200-03-08", "--to", "2200-03-09").says("has not come yet")
}

func TestAWaitLoadsWhatComesAndARangeOutlivesAKill(t *testing.T) {
	t.Parallel()
	s := siteOf(t, datedBank("expect: {captures: {branch: [hz, nb]}}"))
	s.Write(files{"jobs/night.yaml": "steps: [{wait_days: all}]", "jobs/hasty.yaml": "steps: [{wait_days: txns, timeout: 5s}]"})
	s.Write(txnsOf("20240304", "hz", "nb"))
	s.Write(txnsOf("20240305", "hz"))
	backfill := []string{"run", "night", "--from", "2024-03-04", "--to", "2024-03-05"}
	const waits = "(SELECT count(*) = %d FROM job_logs WHERE message LIKE 'waiting%%2024-03-05 (branch nb)')"
	killed := s.start(backfill...)
	s.await(fmt.Sprintf(waits, 1))
	killed.kill()
	s.await("NOT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory')")
	again := s.start(backfill...)
	s.await(fmt.Sprintf(waits, 2))
	s.Write(txnsOf("20240305", "nb"))
	again.ends(exitDone)
	s.start("jobs", "list", "night").ends(exitDone).has("day status", "2024-03-04 succeeded", "2024-03-05 succeeded")
	s.start("sql", "SELECT count() AS n FROM txns").ends(exitDone).has("n", "4")
	s.start("run", "hasty", "--date", "2024-03-06").ends(exitFailed).says("5s: txns lacks 2024-03-06 (branch hz; branch nb)")
}

func TestDaysOverTheAPIAndInTheConsole(t *testing.T) {
	t.Parallel()
	u := newOperator(t, datedBank(""))
	u.Write(files{"jobs/night.yaml": "steps: [{load: txns}]"})
	for _, folder := range []string{"20240304", "20240305", "20240306", "20240308"} {
		u.Write(txnsOf(folder, "hz", "ningbo"))
	}
	s := u.servesWhenReady()
	c := u.clientOf(s, "--role operator")
	c.calls("POST /feeds/txns/run?date=2024-03-04", "").is(http.StatusOK)
	c.calls("POST /feeds/txns/run?date=soon", "").is(http.StatusBadRequest)
	c.calls("POST /jobs/night/runs?from=2024-03-05&to=2024-03-06", "").is(http.StatusOK)
	eventually(t, "the range's end", func() bool {
		return slices.Equal(c.gets("/jobs/night/runs").data().rows("day to status"), []string{"2024-03-06 2024-03-06 succeeded", "2024-03-05 2024-03-06 succeeded"})
	})
	const twoDays = "/days?from=2024-03-06&to=2024-03-07"
	c.gets(twoDays).data().has("day captures.branch state loaded", "2024-03-06 hz loaded 1", "2024-03-06 ningbo loaded 1", "2024-03-07 hz missing 0", "2024-03-07 ningbo missing 0")
	c.gets(twoDays + "&format=csv").is(http.StatusOK).says("2024-03-07")
	own := u.clientOf(s, "--role operator --scope branch=hz")
	own.gets(twoDays).data().has("day captures.branch loaded", "2024-03-06 hz 1", "2024-03-07 hz 0")
	own.gets("/status").is(http.StatusOK).hides("ningbo")
	u.clientOf(s, "--role regulator --scope amount=6").gets(twoDays).data().has("day captures state read", "2024-03-06 {} loaded 0", "2024-03-07 {} missing 0")

	v := u.logsIn(s, "li", "--role operator")
	calendar := v.opens("/days")
	calendar.says(`aria-label="txns, 2024-03-06: Loaded"`, `aria-label="txns, 2024-03-08: Missing"`)
	day := v.follows(calendar, "✓")
	day.says("txns · 2024-03-04", "branch ningbo")
	v.opens(day.finds(`href="(/batches/\d+)"`)).says("20240304")
	v.posts("/days/load", "of", "txns", "day", "2024-03-08").says(`aria-label="txns, 2024-03-08: Loaded"`)
	v.posts("/jobs/night/run", "from", "2024-03-07").says("· 2024-03-07")
	v.opens("/days?lang=zh").says("数据日历", "缺失")
}

func TestABranchsDayIsCompleteWithAllItsDeliveries(t *testing.T) {
	t.Parallel()
	u := newOperator(t, datedBank("expect: {days: working}"))
	u.Write(files{"decant.yaml": "calendar: holidays\n" + branchSettings("east", "dct_any", "")})
	u.Write(txnsOf("20240306", "hz", "nb"))
	u.Write(txnsOf("20240307", "hz"))
	u.Write(txnsOf("20240310", "hz", "nb"))
	u.does("run")
	u.exits(exitFailed, "branch", "ship", "--to", t.TempDir(), "--complete", "2024-03-10").says("2024-03-07 (branch nb) is due")
	u.does("branch", "list").has("complete_through", "2024-03-06")
	u.Write(txnsOf("20240307", "nb"))
	u.does("run")
	u.carries("--complete", "2024-03-10")
	u.does("branch", "list").has("complete_through", "2024-03-10")
}

func TestAJobDatesItsTablesAndLeavesTheirPastAlone(t *testing.T) {
	t.Parallel()
	b := newBusiness(t, sqlite)
	const table = "source: {connection: core, table: accounts}\ncolumns: [{name: id, type: int}, {name: balance, type: int}]\nkey: id\n"
	b.Write(files{"feeds/history.yaml": table + "load: scd2", "feeds/present.yaml": table + "load: sync", "jobs/night.yaml": "steps: [{wait_days: history}, {load: all}]"})
	b.writes("CREATE TABLE accounts (id int PRIMARY KEY, balance int)", "INSERT INTO accounts VALUES (1, 10)")
	b.does("run", "night", "--date", daysAgo(2))
	b.writes("UPDATE accounts SET balance = 20")
	b.does("run", "night")
	b.does("days", "--to", daysAgo(1)).has("feed day state",
		"history "+daysAgo(2)+" loaded", "history "+daysAgo(1)+" loaded", "present "+daysAgo(2)+" loaded", "present "+daysAgo(1)+" loaded")
	b.does("run", "night", "--date", daysAgo(2)).says("history is not read for " + daysAgo(2))
	b.sees("SELECT valid_from, balance FROM history ORDER BY 1", "valid_from balance", daysAgo(2)+" 10", daysAgo(1)+" 20")
}
