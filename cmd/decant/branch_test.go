package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/testenv/servers"
)

func TestThreeBranchesAndAHeadOfficeAgree(t *testing.T) {
	t.Parallel()
	certificate, err := servers.NewCertificate()
	must(t, err)
	sftp := newPlace(t, "sftp")
	c := newCompany(t, fmt.Sprintf("branches: {NAMES, connection: drop}\nconnections: {drop: {url: %q, %s}}", sftp.url, sftp.keys), "east", "west", "山区")
	c.Write(files{"ca.pem": certificate.Cert, "jobs/night.yaml": `steps:
  - {wait_branches: {day: yesterday, until: "00:00"}}
  - {check: SELECT count() > 0 FROM takings}`})
	s, link := c.servesWhenReady(), &poorLink{left: -1}
	east := c.opens("east", link.to(s, certificate, c.Dir+"/ca.pem"), "load: merge")
	west := c.opens("west", fmt.Sprintf("url: %q, %s", sftp.url, sftp.keys), "")
	hills := c.opens("山区", "", "")

	// All three use the same keys. A note that does not compress makes east's bundle one of several pieces.
	lines := []string{cardA + ",2024-01-01,1", cardB + ",2024-01-01,2", cardC + ",2024-01-02,oops", cardC + ",2024-01-02,1,1,1"}
	west.takes("1", lines...)
	hills.takes("1", lines...)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		var note strings.Builder
		for range 8192 {
			note.WriteByte(byte('a' + random.IntN(16))) // digits might be a card's, and would be hidden
		}
		lines = append(lines, fmt.Sprintf("%d,2024-01-03,x%s", 1000+i, &note))
	}
	east.takes("1", lines...)
	link.set(1, false)
	east.exits(exitFailed, "branch", "ship", "--complete", "today").has("bundle sent", "1 false")
	west.does("branch", "ship", "--complete", "today").has("bundle sent", "1 true")
	first := hills.carries()

	// The job goes on without east, whose link is cut, and without the disk.
	c.does("jobs", "run", "night").has("status", "succeeded", "succeeded").says("is incomplete, without east, 山区")
	c.exits(exitFailed, "status").says("it is incomplete, without east, 山区")
	c.sees("SELECT DISTINCT branch FROM takings", "branch", "west")
	link.set(-1, false)
	east.does("branch", "ship").has("bundle sent", "1 true")
	if passed := link.set(-1, true); len(passed) == 0 || !strings.HasPrefix(passed[0], "2-of-") {
		t.Errorf("the transfer went on with %q", passed)
	}

	// One of two keys that look alike changes, in a bundle that the line damages once.
	east.takes("2", cardB+",2024-02-01,20", cardA+",2024-01-01,1")
	east.exits(exitFailed, "branch", "ship").says("it is damaged")
	link.set(-1, false)
	east.does("branch", "ship").has("bundle sent", "2 true")
	west.does("branch", "ship").has("bundle")
	s.stop()
	c.does("branch", "receive")

	// Disks arrive in the wrong order, twice, and damaged.
	mistake := hills.takes("2", cardC+",2024-01-05,500", "1,2024-01-05,bad")
	second := hills.carries()
	c.refuses(second, "it waits for bundle 1")
	c.receives(first).has("loaded rejected", "2 2", "1 1")
	c.receives(first).has("loaded").says("1 left out as repeats")
	c.sees("SELECT sum(amount) AS total FROM takings WHERE branch = '山区'", "total", "503.00")
	hills.does("undo", mistake)
	third := hills.carries("--complete", "today")
	flipAByte(t, piecesIn(t, third)[0])
	c.refuses(third, "it is damaged")
	c.exits(exitFailed, "status").says("bundle 3 of takings from 山区: it is damaged", "it is incomplete, without 山区")
	c.receives(hills.carries("--again")).has("loaded deleted", "0 1")

	c.agrees()
	c.does("kpi", "query", "income", "--by", "branch").has("branch total largest", "east 21.00 20.00", "west 3.00 2.00", "山区 3.00 2.00")
	c.does("kpi", "query", "income").has("total largest", "27.00 20.00")
	c.does("kpi", "test")
	c.does("doctor")
	c.types("status").hides("incomplete", "damaged")
	c.edits("jobs/night.yaml", "00:00", "23:59")
	c.does("jobs", "run", "night").says("every branch has called")
	c.exits(exitUsage, "undo", "1").says("make the change there")

	// Not even head office's ODS has a clear value.
	_, stores := c.Open()
	rejects := c.Name + "_ods.rejects WHERE position(toString(received), '%s') > 0"
	for text, wanted := range map[string]bool{cardC: false, "622202******5678": true} {
		if rows, err := stores.Warehouse.Count(t.Context(), fmt.Sprintf(rejects, text)); err != nil || rows > 0 != wanted {
			t.Errorf("%d rejects have %s: %v", rows, text, err)
		}
	}
}

func TestEveryKindOfChangeReachesHeadOffice(t *testing.T) {
	t.Parallel()
	for mode, story := range map[string]func(*company, *operator){
		"replace": func(c *company, u *operator) {
			swap := u.takes("1", cardC+",2024-02-01,5", cardA+",2024-01-01,worse")
			c.receives(u.carries()).has("loaded deleted", "1 2")
			u.does("undo", swap)
		},
		"sync": func(c *company, u *operator) {
			loss := u.takes("1", cardB+",2024-03-01,7")
			c.receives(u.carries()).has("loaded deleted", "1 2")
			u.does("undo", loss)
		},
		"merge": func(c *company, u *operator) {
			u.Write(files{"checks/cents.yaml": "periods: [{name: open, from: 2024-01-01, changes: true}]\n" +
				"rules: [{name: tenfold, feed: takings, find: amount = 2, fix: {amount: amount * 10}}]"})
			u.does("check")
			c.receives(u.carries()).has("loaded deleted", "1 1")
			u.does("rejects", "dismiss", "takings", "--class", "invalid", "--note", "a test card")
		},
		"append": func(c *company, u *operator) {
			for _, office := range []*operator{c.operator, u} {
				office.edits("feeds/takings.yaml", "scale: 2", "scale: 1")
				office.does("rebuild", "takings").has("unchanged", "2")
			}
		},
		"append\nresent: replace": func(c *company, u *operator) {
			u.takes("1", cardA+",2024-01-01,10", cardC+",2024-01-01,0.005")
			c.receives(u.carries()).has("loaded rejected deleted", "1 1 2")
			u.edits("feeds/takings.yaml", "scale: 2", "scale: 2, round: true")
			u.does("rejects", "replay", "takings")
			u.edits("feeds/takings.yaml", "key: card", "key: card\nfilter: amount < 10")
			u.does("reprocess", "takings", "--from", "2024-01-01", "--to", "2024-01-01")
		},
	} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			c := newCompany(t, "branches: {NAMES}", "east")
			u := c.opens("east", "", "load: "+mode)
			u.takes("1", cardA+",2024-01-01,1", cardB+",2024-01-01,2", cardC+",2024-01-01,bad")
			c.receives(u.carries())
			story(c, u)
			c.receives(u.carries())
			c.agrees()
		})
	}
}

func TestHeadOfficeTakesABranchsFeedsAsTheyAre(t *testing.T) {
	t.Parallel()
	// Neither feed has a time, and the detail has no key.
	feeds := map[string]string{
		"orders": "columns: [{name: id, type: int}, {name: note, type: string}]\nkey: id\nsurrogate: order_key",
		"items": "columns: [{name: id, type: int}, {name: price, type: decimal, scale: 2}]\nrules: [{name: positive, check: price > 0}]\n" +
			"lookups: [{feed: orders, match: id, take: [order_key]}]\nderive: [{name: twice, type: decimal, scale: 2, sql: price * 2}]",
	}
	c := newCompany(t, "branches: {NAMES}", "east")
	u := c.opens("east", "", "")
	for name, text := range feeds {
		c.Write(files{"feeds/" + name + ".yaml": "source: {branches: all}\n" + strings.Replace(text, "price, type: decimal, scale: 2", "price, type: decimal, scale: 1", 1)})
		u.Write(files{"feeds/" + name + ".yaml": "source: {files: " + name + ".csv}\n" + text})
	}
	// The orders fill more than one chunk.
	var orders strings.Builder
	for id := range 600 {
		fmt.Fprintf(&orders, "%d,%010000d\n", id, id)
	}
	u.Write(files{"orders.csv": "id,note\n" + orders.String(), "items.csv": "id,price\n7,1.25\n7,1.25\n"})
	u.does("run")
	c.does("validate")
	c.refuses(u.carries(), `has "price" as decimal(18, 2), which head office's decimal(18, 1) cannot hold`)
	c.sees("SELECT count() AS n, countIf(toInt64(note) = id) AS whole FROM orders", "n whole", "600 600")
	c.edits("feeds/items.yaml", "scale: 1", "scale: 2")
	c.does("branch", "receive").has("feed loaded", "items 2")
	const joined = "SELECT orders.id AS id, twice, items._loaded_at AS at FROM items JOIN orders USING (order_key)"
	c.sees(joined, "id twice at", u.does("sql", joined).has("id twice", "7 2.50", "7 2.50").rows("id twice at")...)
	c.does("run").has("id")
	c.Write(files{"own.csv": "id,note\n1,x\n"})
	c.exits(exitUsage, "load", "orders", "own.csv").says("make the change there")
}

func TestABranchCanNeitherPassForAnotherNorFork(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east", "west")
	east, west := c.opens("east", "", ""), c.opens("west", "", "")
	east.takes("1", cardA+",2024-01-01,1")
	c.receives(east.carries())

	// West calls itself east, and then hands the same bundle in from its own folder.
	west.Write(files{"decant.yaml": branchSettings("east", c.tokens["west"], "")})
	west.takes("1", cardA+",2024-01-01,666")
	disk := west.carries("--anew")
	c.refuses(disk, "not sealed with a valid token of this branch")
	must(t, os.Rename(disk+"/east", disk+"/west"))
	c.refuses(disk, `it says that it is from "east", and has the token of west`)
	west.Write(files{"decant.yaml": branchSettings("west", c.tokens["west"], "")})
	c.receives(west.carries("--anew"))

	// A backup of east's control store knows nothing of bundle 2.
	east.rewrites("CREATE TABLE earlier AS SELECT snapshot->'shipped' AS shipped FROM feeds")
	east.takes("2", cardB+",2024-01-02,2")
	c.receives(east.carries())
	east.rewrites("UPDATE feeds SET snapshot = jsonb_set(snapshot, '{shipped}', (SELECT shipped FROM earlier))")
	east.takes("3", cardC+",2024-01-03,4")
	c.refuses(east.carries(), "it does not continue bundle 2")
	c.receives(east.carries("--anew")).has("loaded deleted", "3 2")
	c.agrees()

	// A branch with nothing new can still call its day complete.
	c.receives(west.carries("--complete", "2024-01-03")).has("id").says("1 bundle(s) applied")
	c.types("branch", "receive", "--from", east.carries("--complete", "2024-01-03")).says("1 bundle(s) applied").hides("Nothing new")
	c.does("branch", "list").has("branch bundle complete_through waiting", "east 2 2024-01-03 0", "west 2 2024-01-03 0")
}

func TestRetentionWaitsForTheNextBundle(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east")
	u := c.opens("east", "", "load: merge\nretention: {dw: 100y}\n")
	u.takes("1", cardA+",2024-01-01,1")
	mistake := u.takes("2", cardB+",2024-01-01,2")
	c.receives(u.carries())
	u.does("undo", mistake)
	u.takes("3", cardA+",2024-01-01,3", cardC+",2024-02-01,4")
	u.rewrites("UPDATE batches SET started_at = now() - interval '3 months'")
	u.edits("feeds/takings.yaml", "dw: 100y", "dw: 1mo")
	u.exits(exitFailed, "archive", "run").says("have not been packed for head office")
	c.receives(u.carries()).has("loaded deleted", "2 2")
	c.agrees()

	// What the branch has archived stays at head office, also through a new series.
	u.does("archive", "run")
	u.sees("SELECT count() AS n FROM takings", "n", "0")
	c.receives(u.carries("--anew"))
	c.sees("SELECT amount FROM takings ORDER BY amount", "amount", "3.00", "4.00")
}
