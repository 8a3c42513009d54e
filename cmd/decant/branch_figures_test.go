package main

import (
	"strings"
	"testing"
	"time"
)

func daysAgo(days int) string { return time.Now().UTC().AddDate(0, 0, -days).Format(time.DateOnly) }

func (u *operator) cannotComplete(day, lacking string) (disk string) {
	u.t.Helper()
	disk = u.t.TempDir()
	u.exits(exitFailed, "branch", "ship", "--to", disk, "--complete", day).says("data is due for " + lacking + ", and none has come")
	return disk
}

func TestADayIsNotCompleteUntilItsDataHasCome(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east")
	u := c.opens("east", "", `expect: {by: "23:59"}`)
	first, second, third := daysAgo(4), daysAgo(3), daysAgo(2)
	const standing = "complete_through no_rows_on"
	c.receives(u.cannotComplete(first, first))
	c.does("branch", "list").has(standing, "null "+first)
	c.exits(exitFailed, "status").says("takings brought no rows for " + first + ", and they are due")

	// The days around one do not stand for it.
	u.takes("1", cardA+","+first+",1", cardB+","+third+",2")
	c.receives(u.cannotComplete(third, second))
	c.does("branch", "list").has(standing, first+" "+second)
	c.receives(u.carries("--complete", second, "--empty"))
	c.does("status").says("takings brought no rows for " + second)
	c.receives(u.carries("--complete", third))
	c.does("branch", "list").has(standing, third+" null")
}

func TestOneLoadCompletesOneDayOfAFeedWithoutDates(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"decant.yaml":        branchSettings("east", "dct_any", ""),
		"feeds/takings.yaml": "source: {files: inbox/*.csv}\nexpect: {every: 26h}" + strings.Replace(takingsFeed, "time: day\n", "", 1),
	})
	u.takes("1", cardA+",2024-01-01,1")
	u.carries("--complete", daysAgo(2))
	u.cannotComplete(daysAgo(1), daysAgo(1))
	u.takes("2", cardB+",2024-01-01,1")
	u.carries("--complete", daysAgo(1))
}

func TestBranchesGiveOneCustomerOneHash(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east", "west")
	east, west := c.opens("east", "", ""), c.opens("west", "", "")
	for _, u := range []*operator{c.operator, east, west} {
		u.edits("feeds/takings.yaml", "mask: card", "mask: hash")
	}
	c.edits("kpis/income.yaml", "{name: largest, max: amount}", "{name: cards, distinct: card}")
	east.takes("1", cardA+",2024-01-01,1", cardB+",2024-01-01,2")
	c.receives(east.carries())

	// A token without the key loads no hash.
	west.Write(files{"decant.yaml": branchSettings("west", c.tokens["west"][:30], ""), "inbox/1.csv": takingsHeader + cardA + ",2024-01-01,4\n"})
	west.exits(exitUsage, "run").says("needs head office's key")

	// Hashes that were made before the branch had the key stay as they are, and stay out of head office.
	west.Write(files{"decant.yaml": ""})
	west.does("run")
	west.Write(files{"decant.yaml": branchSettings("west", c.tokens["west"], "")})
	c.refuses(west.carries(), "has another key than head office's")

	anew := newOperator(t, files{
		"decant.yaml":        branchSettings("west", c.tokens["west"], ""),
		"feeds/takings.yaml": "source: {files: inbox/*.csv}" + strings.Replace(takingsFeed, "mask: card", "mask: hash", 1),
	})
	anew.takes("1", cardA+",2024-01-01,4")
	c.receives(anew.carries("--anew"))
	c.does("kpi", "query", "income").has("total cards", "7.00 2")

	// Bundles of format 10 named no key.
	c.rewrites("UPDATE feeds SET snapshot = snapshot #- '{received,west,mask_key}'")
	c.exits(exitUsage, "kpi", "query", "income").says("the hashes of west have another key")
	c.does("kpi", "query", "income", "--by", "branch").has("branch cards", "east 2", "west 1")
	c.exits(exitFailed, "status").says("its hashes in takings have another key")
}

func TestHashesOfFormat10KeepTheirKey(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/takings.yaml": "source: {files: inbox/*.csv}" + strings.Replace(takingsFeed, "mask: card", "mask: hash", 1)})
	u.takes("1", cardA+",2024-01-01,1")
	u.rewrites(`DELETE FROM mask_key`)
	u.rewrites(`UPDATE secret SET key = '\x01000000000000000200000000000000'`)
	u.takes("2", cardB+",2024-01-01,2")
	u.sees("SELECT amount FROM takings WHERE card = lower(hex(sipHash128ReferenceKeyed((toUInt64(bitXor(1, 3)), toUInt64(2)), '"+cardB+"')))", "amount", "2.00")
}

func TestHeadOfficeRefusesABranchWithoutItsArchivedMonths(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east")
	u := c.opens("east", "", "retention: {dw: 1mo}")
	u.Write(files{"decant.yaml": ""})
	u.takes("1", cardA+",2024-01-01,1", cardB+","+daysAgo(0)+",2")
	u.does("archive", "run")
	u.Write(files{"decant.yaml": branchSettings("east", c.tokens["east"], "")})
	c.refuses(u.carries(), "the rows of takings in 2024-01 are archived")
	u.does("archive", "restore", "takings", "--from", "2024-01", "--to", "2024-01")
	c.receives(u.carries("--anew"))
	c.does("kpi", "query", "income").has("total", "3.00")
}
