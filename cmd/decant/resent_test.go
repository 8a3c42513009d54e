package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const allValues = "SELECT id, v FROM f ORDER BY id"

// valuesFeed is a project of one feed, f, whose files are in the folder in.
func valuesFeed(t *testing.T, source, settings string) *operator {
	return newOperator(t, files{"feeds/f.yaml": "source: {files: in/*.csv" + source + "}\ncolumns: [{name: id, type: string}, {name: v, type: int}]\nkey: id\n" + settings})
}

// sends writes a file, dated after all others, with rows such as "A1 B2".
func (u *operator) sends(name, rows string) *operator {
	u.t.Helper()
	text := "id,v\n"
	for row := range strings.FieldsSeq(rows) {
		text += row[:1] + "," + row[1:] + "\n"
	}
	at := time.Now().Add(-time.Hour)
	others, _ := filepath.Glob(filepath.Join(u.Dir, "in", "*.csv"))
	for _, other := range others {
		if info, err := os.Stat(other); err == nil && info.ModTime().Add(time.Minute).After(at) {
			at = info.ModTime().Add(time.Minute)
		}
	}
	u.Write(files{"in/" + name + ".csv": text})
	must(u.t, os.Chtimes(filepath.Join(u.Dir, "in", name+".csv"), at, at))
	return u
}

func (u *operator) hasValues(rows string) {
	u.t.Helper()
	if got := strings.Join(u.does("sql", "SELECT concat(id, toString(v)) AS row FROM f ORDER BY row").rows("row"), " "); got != rows {
		u.t.Fatalf("DW has %s, want %s", got, rows)
	}
}

// isHeld gives the batch that a run holds for a reason.
func (u *operator) isHeld(reasons ...string) string {
	u.t.Helper()
	rows := u.exits(exitFailed, "run").says(reasons...).rows("status id")
	at := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "held ") })
	if at < 0 {
		u.t.Fatalf("none of %q is held", rows)
	}
	return strings.TrimPrefix(rows[at], "held ")
}

func TestAnOldFileDoesNotUndoWhatALaterOneMerged(t *testing.T) {
	t.Parallel()
	u := valuesFeed(t, "", "load: merge")
	u.sends("1", "A1 B1 C1").does("run")
	u.sends("2", "A2 C1").does("run")
	u.sends("1", "A2 B5 C1").does("run")
	u.hasValues("A2 B5 C1")
	u.sends("1", "A1 B6 C1").sends("3", "D3").isHeld("before in/2.csv of batch 2")
	u.hasValues("A2 B5 C1 D3")
	held := u.sends("1", "A2 B5 C9").isHeld("before in/2.csv") // that file only confirmed C
	u.exits(exitUsage, "batches", "release", held, "--replace")
	u.does("batches", "release", held)
	u.hasValues("A2 B5 C9 D3")
	u.does("run").has("id")
}

func TestSendersWithNamesOfTheirOwnDoNotHoldOneAnother(t *testing.T) {
	t.Parallel()
	u := valuesFeed(t, "", "load: merge")
	u.sends("east", "A1 B1").sends("west", "C1 D1").does("run")
	u.sends("east", "A1 B2").sends("west", "C1 D2").does("run")
	u.sends("east", "A3 B2").sends("west", "C3 D2").does("run").has("loaded", "2")
	u.sends("east", "A3 B2 C4").isHeld("before in/west.csv")
	u.edits("feeds/f.yaml", "merge", "merge\nresent: append")
	u.does("run")
	u.hasValues("A3 B2 C4 D2")
}

func TestAContentThatComesBackIsLoadedAgain(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{"merge": "load: merge", "replace": "resent: replace"} {
		t.Run(name, func(t *testing.T) {
			u := valuesFeed(t, "", settings)
			for _, rows := range []string{"A1", "A2", "A1", "A2"} {
				u.sends("rates", rows).does("run").has("loaded", "1")
				u.hasValues(rows)
			}
			u.does("run").has("id")
			u.does("undo", "4")
			u.does("run").has("id").says("was undone")
			u.hasValues("A1")
		})
	}
}

func TestAnOldContentUnderANewNameIsHeldUnlessItWasThereBefore(t *testing.T) {
	t.Parallel()
	u := valuesFeed(t, ", after: move, move_to: done", "load: merge")
	u.sends("1", "A1").sends("2", "A2").sends("3", "A1").isHeld("the feed has had in/3.csv, or its content, before in/2.csv")
	u.hasValues("A2")
	u.read("in/3.csv")

	u = valuesFeed(t, "", "load: merge")
	u.sends("1", "A1").sends("copy", "A1").does("run").says("skipped in/copy.csv")
	u.sends("2", "A2").does("run").has("loaded", "1")
	u.does("run").has("id")
	u.hasValues("A2")
}

func TestAnOldSnapshotDoesNotRollAFeedBack(t *testing.T) {
	t.Parallel()
	u := valuesFeed(t, ", pick: latest", "load: sync")
	u.sends("mon", "A1 B1").does("run")
	u.sends("tue", "A2 B2").does("run")
	u.sends("mon", "A1 B9").isHeld("in/mon.csv, or its content, is older than in/tue.csv of batch 2")
	u.sends("again", "A1 B1").isHeld("in/again.csv, or its content, is older")
	u.hasValues("A2 B2")
	u.sends("20240304", "A4 B4").does("run")
	u.sends("20240306", "A1 B1").does("run").has("status", "published")
	u.sends("20240305", "A5 B5").isHeld("is older than in/20240306.csv", "in/{yyyymmdd}.csv") // it was never loaded
	u.sends("20240307", "A7 B7").sends("20240306", "A1 B1").isHeld("in/20240307.csv has a later date", "in/{yyyymmdd}.csv")
	u.hasValues("A1 B1")
	u.edits("feeds/f.yaml", "sync", "sync\nresent: append")
	u.sends("tue", "A8 B8").does("run")
	u.hasValues("A8 B8")
}

func TestARowStaysUntilItsLastFileIsWithdrawn(t *testing.T) {
	t.Parallel()
	u := valuesFeed(t, "", "resent: replace\nkeep_input: true\nmax_rejects: 100%")
	u.Write(files{"kpis/k.yaml": "feed: f\nmeasures: [{name: total, sum: v}]"})
	u.sends("1", "A1 X7 Y8 Z9 Z9").does("run")
	u.sends("2", "B2 X7 Y8").does("run")
	u.does("rejects", "dismiss", "f", "--class", "duplicate", "--note", "seen")
	u.sends("1", "A1 Y5").does("run").has(accounts, "published 2 1 0 0 0 1 2")
	u.hasValues("A1 B2 X7 Y8")
	u.exits(exitFailed, "undo", "2").says("undo that first")
	u.does("reprocess", "f", "--from", "2000-01-01", "--to", "2200-01-01")
	u.hasValues("A1 B2 X7 Y8")
	u.sends("2", "B2 Y8").does("run")
	u.hasValues("A1 B2 Y8")
	u.sends("2", "B3").does("run")
	u.hasValues("A1 B3")
	u.does("kpi", "test")
	u.does("doctor")

	t.Log("a copy that was skipped is no longer covered")
	u.sends("copy", "B3").does("run").has("id")
	u.does("batches", "release", u.sends("2", "C4").isHeld("that file has been replaced"))
	u.hasValues("A1 B3 C4")
}

func TestAWithdrawalIsHeldOnceItsRepeatsArePurged(t *testing.T) {
	t.Parallel()
	u := valuesFeed(t, "", "resent: replace")
	u.sends("1", "A1 X7").sends("2", "X7").does("run")
	u.rewrites("UPDATE batches SET started_at = now() - interval '1 year'")
	u.does("archive", "run")
	u.sends("1", "A1").sends("3", "C3").isHeld("in/2.csv of batch 1 repeated rows")
	u.hasValues("A1 C3 X7")
}

func TestSyncDeletesNothingForWhichAnUnreadableRecordMayBeMeant(t *testing.T) {
	t.Parallel()
	const columns = "source: {files: a.csv}\ncolumns: [{name: shop, type: string}, {name: id, type: int}, {name: v, type: int}]\nload: sync\nmax_rejects: 100%\nfilter: v != 0\n"
	const kept = "shop,id,v\na,1,1\na,2,2\n"
	for name, key := range map[string]string{
		"declared": "key: [shop, id]", "derived": "key: code\nderive: [{name: code, type: string, sql: 'concat(shop, toString(ifNull(id, 0)))'}]",
	} {
		t.Run(name, func(t *testing.T) {
			u := newOperator(t, files{"feeds/f.yaml": columns + key, "a.csv": kept + "a,10,10\n"})
			u.does("run")
			var held string
			for _, line := range []string{"a,1O,10", ",10,10", "a,3,3a,10,10"} {
				u.Write(files{"a.csv": kept + line + "\n"})
				held = u.isHeld("as at line 4 of a.csv")
			}
			u.sees(allValues, "id", "1", "2", "10")
			u.does("batches", "discard", held)
			u.Write(files{"a.csv": "shop,id,v\na,2,x\na,10,11\n"})
			u.does("run").has(accounts, "published 2 1 0 0 0 1 1")
			u.sees(allValues, "id v", "2 2", "10 11")
			if name == "declared" { // a filtered row has no derived key
				u.Write(files{"a.csv": "shop,id,v\na,2,0\na,10,11\na,1O,10\n"})
				u.does("run").has(accounts, "published 3 0 1 0 1 1 1")
			}
		})
	}
}
