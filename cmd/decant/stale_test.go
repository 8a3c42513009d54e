package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

const staleSales = `source: {files: inbox/*.csv}
columns: [{name: day, type: date}, {name: card, type: string}]
time: day
lookups: [{dictionary: cards, match: card, take: tier}]
`

// newCardShop has loaded its sales. The masks are those of their card and of the dictionary's.
func newCardShop(t *testing.T, ours, theirs, more string) *operator {
	t.Helper()
	masked := func(text, mask string) string {
		if mask == "" {
			return text
		}
		return strings.Replace(text, "card, type: string", "card, type: string, mask: "+mask, 1)
	}
	u := newOperator(t, files{
		"dictionaries/cards.yaml": masked("columns: [{name: card, type: string}, {name: tier, type: string}]\nkey: card\n", theirs) +
			`rows: [["6222020000001111", gold], ["6222020000002222", plain]]`,
		"feeds/sales.yaml": masked(staleSales, ours) + more,
		"inbox/1.csv":      "day,card\n2024-02-29,6222020000001111\n2024-03-01,6222020000001111\n2024-03-09,6222020000002222\n",
	})
	u.does("run")
	return u
}

// findsStale demands a piece of each such finding. Status may fail for other reasons, such as a missing day.
func (u *operator) findsStale(want ...string) {
	u.t.Helper()
	got := slices.DeleteFunc(u.types("status", "--json").rows("state detail advice"), func(row string) bool { return !strings.HasPrefix(row, "stale ") })
	if !slices.EqualFunc(got, want, strings.Contains) {
		u.t.Fatalf("status finds %q, want %q", got, want)
	}
}

const twoStale = "2 row(s) of 2024-02-29 to 2024-03-01 differ from what cards gives now"

func TestStatusNamesStaleDaysAndOneCommandMendsThem(t *testing.T) {
	t.Parallel()
	u := newCardShop(t, "", "", "")
	u.findsStale()
	u.edits("dictionaries/cards.yaml", "gold", "silver")
	u.does("reprocess", "sales", "--stale", "--dry-run").has("feed read", "cards 2", "sales 2")
	u.does("run").has("feed", "cards")
	u.findsStale(twoStale + " decant reprocess sales --stale")
	u.does("status")
	u.types("status").says("stale: feed sales", twoStale).hides("Nothing needs care")
	u.does("reprocess", "--stale").has("id kind "+accounts, "4 reprocess published 2 2 0 0 0 0 0")
	u.sees("SELECT tier FROM sales ORDER BY day", "tier", "silver", "silver", "plain")
	u.findsStale()
	u.does("reprocess", "--stale").has("id")
	for _, args := range []string{"", "sales", "sales --from 2024-03-01", "--stale --dry-run", "cards --stale", "sales --stale --from 2024-03-01 --to 2024-03-01"} {
		u.exits(exitUsage, append([]string{"reprocess"}, strings.Fields(args)...)...)
	}

	s := u.servesWhenReady()
	u.does("undo", "4")
	u.clientOf(s, "--role operator").calls("POST /feeds/sales/reprocess/stale", "").is(http.StatusOK).data().has("id loaded", "5 2")
	u.does("undo", "5")
	v := u.logsIn(s, "me", "--role operator")
	v.opens("/").says(twoStale, ">Mend<")
	v.posts("/mend", "feed", "sales")
	u.findsStale()
	u.does("audit", "--actor", "me", "--action", "reprocess").has("subject detail", "sales stale")
}

func TestAMovedEndMendsStaleRowsHoweverTheEntriesAreDated(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ ends, time string }{
		"both ends":       {"valid_from: since\nvalid_to: until", "time: at"},
		"only the end":    {"valid_to: until", "time: at"},
		"by another time": {"valid_from: since\nvalid_to: until", "time: sent"},
		"by their load":   {"valid_from: since\nvalid_to: until", ""},
	} {
		t.Run(name, func(t *testing.T) {
			u := newOperator(t, files{
				"decant.yaml": "timezone: Asia/Shanghai\n",
				"dictionaries/limits.yaml": `columns: [{name: zone, type: string}, {name: since, type: date}, {name: until, type: date}, {name: mg, type: decimal, scale: 1}]
rows: [[A, 2020-01-01, 2024-06-30, 1.5]]
key: zone
` + c.ends,
				"feeds/samples.yaml": `source: {files: samples.csv}
columns: [{name: zone, type: string}, {name: at, type: datetime}, {name: sent, type: date}]
lookups: [{dictionary: limits, match: zone, take: mg, at: at, missing: keep}]
` + c.time,
				"samples.csv": "zone,at,sent\nA,2024-06-29 23:59,2024-01-01\nA,2024-06-30 00:00,2024-01-02\nA,2024-07-01 00:00,2024-01-03\n",
			})
			u.does("run")
			u.edits("dictionaries/limits.yaml", "06-30", "06-29")
			u.does("run", "limits").has("feed read", "limits 1", "samples 1")
			u.sees("SELECT mg FROM samples ORDER BY at", "mg", "1.5", "null", "null")
			u.edits("dictionaries/limits.yaml", "2024-06-29", "9999-12-31")
			u.does("run").has("feed read", "limits 1", "samples 2")
			u.sees("SELECT mg FROM samples ORDER BY at", "mg", "1.5", "1.5", "1.5")
			u.findsStale()
		})
	}
}

func TestAHistoryMendsStaleRowsAndCanHaveThem(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/orgs.yaml": "columns: [{name: org, type: string}, {name: city, type: string}]\nkey: org\nrows: [[a, Wuxi], [b, Hefei], [c, Dali]]",
		"feeds/accounts.yaml": `source: {files: "in/{yyyymmdd}.csv"}
columns: [{name: id, type: int}, {name: org, type: string}]
key: id
load: scd2
lookups: [{dictionary: orgs, match: org, take: city}]`,
		"feeds/txns.yaml": `source: {files: txns.csv}
columns: [{name: id, type: int}, {name: day, type: date}]
time: day
lookups: [{feed: accounts, match: id, take: city}]`,
		"in/20240301.csv": "id,org\n1,a\n2,c\n", "in/20240305.csv": "id,org\n1,a\n2,c\n",
		"txns.csv": "id,day\n1,2024-03-02\n1,2024-03-03\n1,2024-03-05\n2,2024-03-03\n",
	})
	cities := func(want ...string) { u.sees("SELECT city FROM txns ORDER BY id, day", "city", want...) }
	u.does("run")
	u.does("dict", "set", "orgs", "org=a", "city=Suzhou")
	u.findsStale("1 row(s) of 2024-03-01 differ from what orgs")

	t.Log("a late day splits the stale version, and the account that it lacks loses its posting")
	u.Write(files{"in/20240303.csv": "id,org\n1,b\n"})
	u.does("run", "accounts").has("feed kind", "accounts load", "txns reprocess")
	cities("Wuxi", "Hefei", "Wuxi")
	u.findsStale("2 row(s) of 2024-03-01, 2024-03-05 differ")

	u.does("dict", "remove", "orgs", "org=c")
	u.does("reprocess", "--stale").has("feed loaded", "accounts 2", "txns 2").says("stays as it is")
	cities("Suzhou", "Hefei", "Suzhou")
	u.findsStale("2 row(s) of 2024-03-01, 2024-03-05 differ")
	u.sees("SELECT valid_from FROM accounts WHERE id = 1 ORDER BY 1", "valid_from", "2024-03-01", "2024-03-03", "2024-03-05")
}

func TestARevisionThatBringsAStaleRowBackIsSeen(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/orgs.yaml": "columns: [{name: org, type: string}, {name: city, type: string}]\nkey: org\nrows: [[a, Wuxi], [b, Hefei]]",
		"feeds/accounts.yaml": `source: {files: "in/{yyyymmdd}{revision}.csv"}
columns: [{name: id, type: int}, {name: org, type: string}, {name: day, from: "{date}", type: date}]
key: id
time: day
load: merge
lookups: [{dictionary: orgs, match: org, take: city}]`,
		"in/20240301.csv": "id,org\n1,a\n", "in/20240302.csv": "id,org\n1,b\n",
	})
	u.does("run")
	u.does("dict", "set", "orgs", "org=a", "city=Suzhou")
	u.findsStale()
	u.Write(files{"in/20240302_R1.csv": "id,org\n2,b\n"})
	u.does("run")
	u.findsStale("1 row(s) of 2024-03-01 differ")
	u.does("reprocess", "--stale")
	u.sees("SELECT city FROM accounts ORDER BY id", "city", "Suzhou", "Hefei")
}

func TestStaleRowsGoWithTheirDaysThroughARebuild(t *testing.T) {
	t.Parallel()
	u := newCardShop(t, "", "", "")
	u.does("dict", "set", "cards", "card=6222020000001111", "tier=silver")
	u.edits("feeds/sales.yaml", "time: day", "time: day\nkey: [day, card]")
	u.findsStale(twoStale)
	u.does("rebuild", "sales")
	u.findsStale(twoStale)
	u.does("reprocess", "--stale").has("loaded", "2")
}

func TestAStoreFromBeforeStaleRowsWereTrackedIsComparedOnce(t *testing.T) {
	t.Parallel()
	u := newCardShop(t, "", "", "")
	u.does("dict", "set", "cards", "card=6222020000001111", "tier=silver")
	u.rewrites("UPDATE feeds SET snapshot = snapshot - 'stale'; DELETE FROM changed_days")
	u.does("run")
	u.findsStale(twoStale)
}

func TestStaleRowsWithAMaskedMatchAreMendedOnlyFromKeptFiles(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ ours, theirs, more, finding string }{
		"both hashed":     {"hash", "hash", "keep_input: true", twoStale},
		"ours hashed":     {"hash", "", "", twoStale + " a step of sales reads card, which DW has only masked"},
		"theirs hashed":   {"", "hash", "", twoStale},
		"without a trace": {"card", "", "keep_input: true", "3 row(s) of 2024-02-29 to 2024-03-01, 2024-03-09 are older than a change of cards"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newCardShop(t, c.ours, c.theirs, c.more)
			u.edits("dictionaries/cards.yaml", "gold", "silver")
			u.does("run")
			u.findsStale(c.finding)
			if mend := u.does("reprocess", "--stale"); c.ours != "" && c.more == "" {
				mend.has("id").says("only masked")
				u.findsStale(c.finding)
				return
			}
			u.sees("SELECT tier FROM sales ORDER BY day", "tier", "silver", "silver", "plain")
			u.findsStale()
		})
	}
}

func TestStaleRowsOfArchivedMonthsWaitForARestore(t *testing.T) {
	t.Parallel()
	u := newCardShop(t, "", "", "retention: {dw: 1mo}")
	u.does("archive", "run")
	u.findsStale()
	u.does("dict", "set", "cards", "card=6222020000001111", "tier=silver")
	u.findsStale("2024-02 to 2024-03 may have stale rows")
	u.does("reprocess", "--stale").has("id").says("decant archive restore sales --from 2024-02-01 --to 2024-03-01")
	u.does("archive", "restore", "sales", "--from", "2024-02-01", "--to", "2024-03-01")
	u.findsStale(twoStale)
	u.does("reprocess", "--stale").has("loaded", "2")
	u.findsStale()
}
