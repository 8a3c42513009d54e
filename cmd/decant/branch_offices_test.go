package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	// takingsFeed has a masked key, of which two values may look alike.
	takingsFeed = `
columns:
  - {name: card, type: string, mask: card}
  - {name: day, type: date}
  - {name: amount, type: decimal, scale: 2}
key: card
time: day
max_rejects: 100%
max_deletes: 100%
`
	takingsHeader = "card,day,amount\n"
	// cardA and cardB are both 622202******1234 once they are masked.
	cardA, cardB, cardC = "6222020000001234", "6222021111111234", "6222020000005678"
	branchAccounts      = "read loaded unchanged duplicate filtered rejected deleted"
)

// company is a head office with its branches, which all have the feed takings.
type company struct {
	*operator
	branches map[string]*operator
	tokens   map[string]string
}

func newCompany(t *testing.T, settings string, names ...string) *company {
	t.Helper()
	hq := newOperator(t, files{
		"decant.yaml":        strings.ReplaceAll(settings, "NAMES", "names: ["+strings.Join(names, ", ")+"]"),
		"feeds/takings.yaml": "source: {branches: all}" + takingsFeed,
		"kpis/income.yaml":   "feed: takings\ndimensions: [branch]\nmeasures: [{name: total, sum: amount}, {name: largest, max: amount}]",
	})
	return &company{hq, map[string]*operator{}, map[string]string{}}
}

// opens a branch with a token of its own. The connection may be empty.
func (c *company) opens(name, connection, feed string) *operator {
	c.t.Helper()
	c.tokens[name] = c.does("token", "create", "--role", "sender", "--scope", "branch="+name).rows("token")[0]
	c.branches[name] = newOperator(c.t, files{
		"decant.yaml": branchSettings(name, c.tokens[name], connection), "feeds/takings.yaml": "source: {files: inbox/*.csv}" + takingsFeed + feed,
	})
	return c.branches[name]
}

func branchSettings(name, token, connection string) string {
	if connection == "" {
		return fmt.Sprintf("branch: %s\nhead_office: {token: %s}", name, token)
	}
	return fmt.Sprintf("branch: %s\nhead_office: {token: %s, connection: hq}\nconnections: {hq: {%s}}", name, token, connection)
}

// takes loads one file, and gives the id of its batch.
func (u *operator) takes(file string, lines ...string) string {
	u.t.Helper()
	u.Write(files{"inbox/" + file + ".csv": takingsHeader + strings.Join(lines, "\n") + "\n"})
	return u.does("run", "takings").rows("id")[0]
}

// carries ships to a disk of its own.
func (u *operator) carries(flags ...string) (disk string) {
	u.t.Helper()
	disk = u.t.TempDir()
	u.does(append([]string{"branch", "ship", "--to", disk}, flags...)...)
	return disk
}

func (c *company) receives(disk string) outcome {
	c.t.Helper()
	return c.does("branch", "receive", "--from", disk)
}

func (c *company) refuses(disk, reason string) {
	c.t.Helper()
	c.exits(exitFailed, "branch", "receive", "--from", disk).says(reason)
}

// agrees demands that head office has exactly the rows and open rejects of each branch, and the sum of their ledgers.
func (c *company) agrees() {
	c.t.Helper()
	var rows, rejects []string
	var sum [7]int
	const reject = "line class values.card values.amount values._raw"
	for name, u := range c.branches {
		rows = append(rows, u.does("sql", "SELECT *, '"+name+"' AS branch FROM takings").rows("branch card day amount")...)
		for _, row := range u.does("rejects", "list", "takings").rows("source " + reject) {
			rejects = append(rejects, name+": "+row)
		}
		for _, batch := range u.does("batches", "list").rows("feed status " + branchAccounts) {
			var counts [7]int
			_, _ = fmt.Sscanf(batch, "takings published %d %d %d %d %d %d %d", &counts[0], &counts[1], &counts[2], &counts[3], &counts[4], &counts[5], &counts[6])
			for i := range sum {
				sum[i] += counts[i]
			}
		}
	}
	same := func(what string, got, want []string) {
		c.t.Helper()
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			c.t.Fatalf("head office has %d %s, and the branches %d:\n%.900s\n%.900s", len(got), what, len(want), fmt.Sprint(got), fmt.Sprint(want))
		}
	}
	same("rows", c.does("sql", "SELECT * FROM takings").rows("branch card day amount"), rows)
	same("rejects", c.does("rejects", "list", "takings").rows("source "+reject), rejects)
	gathered := c.does("branch", "accounts").rows("branch " + branchAccounts)
	same("accounts", gathered[len(gathered)-1:], []string{"null " + strings.Trim(fmt.Sprint(sum), "[]")})
}

func piecesIn(t *testing.T, folder string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(folder, "*", "*-of-*"))
	if err != nil || len(names) == 0 {
		t.Fatalf("%s has no piece: %v", folder, err)
	}
	return names
}
