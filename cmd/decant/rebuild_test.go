package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const guessed = `source: {files: in/*.csv}
columns:
  - {name: code, type: string}
  - {name: day, type: date}
  - {name: n, type: int}
`

func TestRebuildAppliesATypeAndAKey(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/a.yaml": guessed + "resent: replace\nmax_rejects: 50%\n", "kpis/k.yaml": "feed: a\nmeasures: [{name: total, sum: n}]",
		"in/1.csv": "code,day,n\n1,2024-03-01,1\n1,2024-03-01,1\n007,2024-03-01,2\n2,2024-03-02,3\n",
		"in/2.csv": "code,day,n\n2,2024-03-02,4\nX,2024-03-02,5\n3,2024-04-02,6\n4,2024-04-02,7\n5,2024-04-03,bad\n",
	})
	u.does("plan").has("name change needs", "a create run")
	u.does("run")
	u.does("plan").has("change")
	u.Write(files{"feeds/a.yaml": strings.Replace(guessed, "string", "int", 1) + "resent: replace\nmax_rejects: 50%\nkey: code\ntime: day\n"})
	u.exits(exitUsage, "run").says("decant rebuild a")

	unchanged := u.watchesStores()
	u.does("plan").has("change needs", "key rebuild", "time rebuild", "retype rebuild", "rollup rebuild")
	u.does("rebuild", "a", "--dry-run").has("status read unchanged duplicate rejected", "dry-run 8 4 1 3").says("leading zeros")
	unchanged("plan and a dry run")

	batch := u.does("rebuild", "a").has("kind read unchanged duplicate rejected deleted", "rebuild 8 4 1 3 4").rows("id")[0]
	const all = "SELECT code, n FROM a ORDER BY code"
	u.sees(all, "code n", "1 1", "2 3", "3 6", "4 7")
	u.sees("SELECT sum(total) AS total FROM kpi_k", "total", "17")
	u.does("plan").has("change")
	u.does("rebuild", "a").says("is left to apply")
	u.does("run").has("id")
	u.exits(exitFailed, "undo", batch).says("made anew")
	u.exits(exitFailed, "undo", "1").says("made anew")
	u.does("doctor")
	u.does("kpi", "test")

	t.Log("a reject can be replayed, and a corrected file takes the place of its rows and of its rejects")
	u.does("rejects", "replay", "a", "--batch", batch, "--class", "invalid").has("loaded rejected", "1 1")
	u.sees(all, "code n", "1 1", "2 3", "3 6", "4 7", "7 2")
	u.Write(files{"in/2.csv": "code,day,n\n3,2024-04-02,60\n1,2024-03-01,1\n"})
	u.does("run").has("loaded duplicate deleted", "1 1 2")
	u.sees(all, "code n", "1 1", "2 3", "3 60", "7 2")
	u.does("rejects", "list", "a", "--class", "rejected").has("id")
	u.does("doctor")
	u.does("kpi", "test")
}

func TestRebuildDoesNotEmptyAFeed(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": guessed, "in/1.csv": "code,day,n\n01,2024-03-01,1\n02,2024-03-01,2\n3,2024-03-01,3\n"})
	u.does("run")
	for definition, cause := range map[string]string{
		guessed + "key: day\nload: merge\n": "later", guessed + "key: day\n": "key", strings.Replace(guessed, "string", "int", 1): "leading zeros",
	} {
		u.Write(files{"feeds/a.yaml": definition})
		u.exits(exitFailed, "rebuild", "a").says("2 of 3 rows", cause)
		u.sees("SELECT code FROM a ORDER BY n", "code", "01", "02", "3")
	}
	u.Write(files{"feeds/a.yaml": strings.Replace(guessed, "string", "int", 1) + "allow_loss: [code]\n"})
	u.does("rebuild", "a").has("unchanged", "3")
	u.sees("SELECT code FROM a ORDER BY n", "code", "1", "2", "3")
	u.does("batches").has("kind", "load", "rebuild")
}

func TestRebuildKeepsWhatTheChangeDoesNotReach(t *testing.T) {
	t.Parallel()
	const rows = "id,card,shop,amount\n1,6222020000001234,a,1.256\n2,6222020000005678,a,2\n"
	u := newOperator(t, files{
		"dictionaries/shops.yaml": "columns: [{name: shop, type: string}, {name: town, type: string}]\nkey: shop\nrows: [[a, Old]]",
		"feeds/a.yaml": `source: {files: in/*.csv}
columns: [{name: id, type: int}, {name: card, type: string, mask: card}, {name: shop, type: string}, {name: amount, type: decimal, scale: 3}]
lookups: [{dictionary: shops, match: shop, take: town}]
derive: [{name: twice, type: decimal, scale: 3, sql: amount * 2}]
key: id
load: merge
surrogate: number
max_rejects: 50%
`,
		"kpis/k.yaml": "feed: a\nmeasures: [{name: total, sum: amount}]", "in/1.csv": rows + "3,6222020000005678,a,x\n",
	})
	u.does("run")
	u.edits("dictionaries/shops.yaml", "Old", "New")
	u.does("run")
	u.edits("feeds/a.yaml", "key: id", "key: [id, card]")
	u.exits(exitFailed, "rebuild", "a").says("clear values", "card")
	u.edits("feeds/a.yaml", "key: [id, card]", "key: [id, shop]", "id, type: int", "id, type: string", "scale: 3}]\nlookups", "scale: 2, round: true}]\nlookups")
	u.does("rebuild", "a").has("unchanged repaired", "2 1")
	const all = "SELECT * FROM a ORDER BY id"
	u.sees(all, "id card town amount twice number", "1 622202******1234 Old 1.26 2.520 1", "2 622202******5678 Old 2.00 4.000 2")
	u.does("kpi", "test")

	t.Log("rows that come again are known, under their numbers, and a newer row outranks an earlier reject of its key")
	u.Write(files{"in/2.csv": strings.Replace(rows, "5678", "9999", 1) + "3,6222020000005678,a,3\n"})
	u.does("run").has("loaded unchanged", "2 1")
	u.sees(all, "id card number", "1 622202******1234 1", "2 622202******9999 2", "3 622202******5678 3")
	u.Write(files{"in/3.csv": "id,card,shop,amount\n3,6222020000005678,a,3\n"})
	u.does("run").has("unchanged", "1")
	u.does("rejects", "list", "a").has("id")
	u.does("doctor")
}

func TestRebuildMasksANumberThatBecomesText(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": "source: {files: in/*.csv}\ncolumns: [{name: card, type: int}]\n", "in/1.csv": "card\n6222020000001234\n6222020000001234\n"})
	u.does("run")
	u.edits("feeds/a.yaml", "type: int}]", "type: string, mask: card}]\nkey: card")
	u.exits(exitUsage, "rebuild", "a").says("allow_loss: [card]")
	u.does("plan").has("needs", "edit")
	u.edits("feeds/a.yaml", "key: card", "key: card\nallow_loss: [card]")
	u.does("rebuild", "a").has("unchanged duplicate", "1 1")
	u.does("rejects", "list", "a", "--class", "duplicate").says("622202******1234").hides("6222020000001234")
	u.Write(files{"in/2.csv": "card\n6222020000001234\n6222021111111234\n"})
	u.does("run").has("loaded duplicate", "1 1")
	u.sees("SELECT card FROM a", "card", "622202******1234", "622202******1234")
}

func TestRebuildForAZoneGoesByHowTimesWereWritten(t *testing.T) {
	t.Parallel()
	const rows = "at,utc,until\n2024-03-10 09:00:00.25,2024-03-10T01:00:00Z,9999-12-31\n2024-03-11 09:00:00,2024-03-11T01:00:00Z,\n2024-03-10 02:30:00,2024-03-10T01:00:00Z,\n"
	u := newOperator(t, files{"in/1.csv": rows, "feeds/a.yaml": `source: {files: in/*.csv}
columns: [{name: at, type: datetime}, {name: utc, type: datetime}, {name: until, type: datetime}]
derive: [{name: day, type: date, sql: toDate(utc)}]
key: at
time: at
load: sync
`})
	u.Write(files{"decant.yaml": "timezone: Asia/Shanghai\n"})
	u.does("run")
	u.Write(files{"decant.yaml": "timezone: America/New_York\n"})
	u.exits(exitUsage, "run").says("decant rebuild a")
	u.does("rebuild", "a").has("unchanged rejected", "2 1").says(`"at" keep their clock reading`, `"utc" stay the same instants`)
	u.sees("SELECT toString(at) AS a, toString(utc) AS u, toString(toDate32(until)) AS e, day FROM a ORDER BY at", "a u e day",
		"2024-03-10 09:00:00.250000 2024-03-09 20:00:00.000000 2299-12-31 2024-03-09", "2024-03-11 09:00:00.000000 2024-03-10 21:00:00.000000 null 2024-03-10")
	u.does("run").has("id")
	u.Write(files{"in/1.csv": strings.Replace(rows, "02:30", "03:30", 1)})
	u.does("run").has("loaded unchanged deleted", "1 2 0")

	u.Write(files{"in/1.csv": strings.Replace(rows, "02:30:00", "04:30:00Z", 1)})
	u.does("run")
	u.Write(files{"decant.yaml": "timezone: UTC\n"})
	u.exits(exitFailed, "rebuild", "a").says("--times")
	u.does("rebuild", "a", "--times", "instant")
	u.sees("SELECT toString(max(at)) AS a FROM a", "a", "2024-03-11 13:00:00.000000")
}

func TestRebuildWaitsForArchivedMonths(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": guessed + "time: day\nretention: {dw: 1mo, undo: 1h}\n", "in/1.csv": "code,day,n\n1,2020-03-01,1\n"})
	u.does("run")
	u.does("archive", "run")
	u.edits("feeds/a.yaml", "n, type: int", "n, type: string")
	u.exits(exitFailed, "rebuild", "a").says("2020-03", "archive restore")
	u.edits("feeds/a.yaml", "n, type: string", "n, type: int")
	u.does("archive", "restore", "a", "--from", "2020-03", "--to", "2020-03")
	u.edits("feeds/a.yaml", "n, type: int", "n, type: string")
	u.does("rebuild", "a")
	u.does("archive", "run")
	if statuses := slices.Sorted(slices.Values(u.does("archive", "list").rows("status"))); !slices.Equal(statuses, []string{"archived", "unused"}) {
		t.Errorf("the archive's files are %q", statuses)
	}
	u.does("archive", "restore", "a", "--from", "2020-03", "--to", "2020-03")
	u.sees("SELECT concat(n, '!') AS n FROM a", "n", "1!")
}

func TestDropFreesAName(t *testing.T) {
	t.Parallel()
	// The name is also that of a table which all feeds share.
	definition, rows := guessed+"key: code\nmax_rejects: 50%\nkeep_input: true\n", "code,day,n\n1,2024-03-01,1\n2,2024-03-01,x\n"
	u := newOperator(t, files{"feeds/rejects.yaml": definition, "feeds/b.yaml": definition, "kpis/k.yaml": "feed: rejects\nmeasures: [{name: total, sum: n}]", "in/1.csv": rows})
	u.does("run")
	u.exits(exitUsage, "drop", "rejects", "--yes").says("feeds/rejects.yaml")
	u.exits(exitUsage, "drop", "never", "--yes").says("no feed or dictionary")
	must(t, errors.Join(os.Remove(filepath.Join(u.Dir, "feeds/rejects.yaml")), os.Remove(filepath.Join(u.Dir, "kpis/k.yaml"))))
	u.does("plan").has("name needs", "rejects drop")
	u.exits(exitUsage, "drop", "rejects").says("rows: 1, rejects: 1, batches of the ledger: 1", "--yes")
	u.does("drop", "rejects", "--yes").has("rows rejects batches", "1 1 1")
	u.does("drop", "rejects", "--yes").has("rows rejects batches", "0 0 0")
	u.does("plan").has("name")
	u.does("batches").has("feed", "b")
	u.does("audit", "--action", "drop").says("rejects")
	_, opened := u.Open()
	left, err := opened.Warehouse.Strings(t.Context(), fmt.Sprintf(`SELECT name FROM system.tables WHERE database IN ('%[1]s', '%[1]s_dw') AND match(name, '^(rejects|kpi_k)')
		UNION ALL SELECT DISTINCT feed FROM %[1]s_ods.rejects`, u.Name))
	if _, kept := os.Stat(filepath.Join(u.Dir, ".decant/input/rejects")); err != nil || !slices.Equal(left, []string{"b"}) || kept == nil {
		t.Errorf("left: %q, %v; kept input: %v", left, err, kept)
	}
	u.Write(files{"feeds/rejects.yaml": strings.Replace(guessed, "n, type: int", "n, type: string", 1)})
	u.does("run").has("feed loaded", "rejects 2")
	u.does("doctor")
}

func TestTheConsoleShowsThePlanAndAppliesIt(t *testing.T) {
	t.Parallel()
	u, s := newTown(t)
	v := u.logsIn(s, "me", "--role admin")
	const at = "?path=feeds/sales.yaml"
	opened := v.opens("/editor" + at)
	text := strings.Replace(opened.text(), "id, type: int", "id, type: string", 1)
	shown := v.posts("/editor/save"+at, "text", text, "version", opened.version())
	shown.says("not saved yet", "changes from int to string")
	if u.read("feeds/sales.yaml") == text {
		t.Fatal("it was saved before its plan was shown")
	}
	v.posts("/editor/save"+at, "text", text, "version", opened.version(), "planned", shown.finds(`name="planned" value="(\w+)"`)).says("is saved", "Rebuild a feed")
	admin := u.clientOf(s, "--role admin")
	admin.gets("/schemas/feed").is(http.StatusOK).says(`"allow_loss"`)
	admin.gets("/schemas/feeds").is(http.StatusNotFound)
	admin.gets("/plan").is(http.StatusOK).says(`"needs":"rebuild"`)
	v.posts("/plan/rebuild", "feed", "sales").says("2 rows fit", "The stores fit")
	u.sees("SELECT DISTINCT toTypeName(id) AS type FROM sales", "type", "String")

	v.posts("/editor/remove?path=feeds/orders.yaml", "version", v.opens("/editor?path=feeds/orders.yaml").version()).says("its file is gone")
	admin.calls("POST /feeds/orders/drop", `{}`).is(http.StatusBadRequest).says("would remove")
	v.posts("/plan/drop", "name", "orders", "yes", "yes").says("orders is dropped")
	v.opens("/audit").says("rebuild", "drop")
}

func TestRebuildKeepsLineageLookupsAndHeldInput(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/a.yaml": strings.Replace(guessed, "string", "int", 1) + "resent: replace\nkeep_input: true\n",
		"in/1.csv":     "code,day,n\n007,2024-03-01,1\n", "in/2.csv": "code,day,n\n8,2024-03-01,2\n", "in/3.csv": "code,day,n\nX,2024-03-01,3\n",
	})
	u.exits(exitFailed, "run").has("status", "published", "held")
	u.edits("feeds/a.yaml", "code, type: int}", "code, type: string}", "keep_input", "key: code\nkeep_input")
	u.does("rebuild", "a").says("was held under the old definition")
	u.edits("feeds/a.yaml", "key: code\n", "")
	u.does("rebuild", "a")
	u.Write(files{"in/2.csv": "code,day,n\n9,2024-03-01,2\n"})
	u.does("run").has("loaded deleted", "2 1")
	u.does("reprocess", "a", "--from", "2000-01-01", "--to", "2200-01-01")
	u.sees("SELECT code FROM a ORDER BY n", "code", "007", "9", "X")

	u.edits("feeds/a.yaml", "keep_input", "key: code\nkeep_input")
	u.Write(files{"feeds/b.yaml": "source: {files: b.csv}\ncolumns: [{name: code, type: string}]\nlookups: [{feed: a, match: code, take: n}]", "b.csv": "code\n9\n"})
	u.does("rebuild", "a")
	u.does("run").has("feed loaded", "b 1")
	u.sees("SELECT n FROM b", "n", "2")
	u.Write(files{"in/1.csv": "code,day,n\n6,2024-03-01,1\n"})
	u.does("run", "a").has("loaded deleted", "1 1")
	u.sees("SELECT code FROM a ORDER BY n", "code", "6", "9", "X")
}
