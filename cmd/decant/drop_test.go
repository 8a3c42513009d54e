package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAnUploadThatPausesAtALineEndIsNotTaken(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "local")
	u := p.operator(`files: "$*", settle: 10m`, "")
	for _, name := range []string{"a.csv.part", ".a.csv.Xf3k", "b.CSV.TMP", "paused.csv"} {
		p.put(name, sums+"1,1\n")
	}
	must(t, os.Chtimes(filepath.Join(p.dir, "paused.csv"), time.Now(), time.Now()))
	u.does("run").has(outcomes).says("paused.csv waits", "settles for 10m")
	p.put("paused.csv", sums+"1,1\n2,1\n")
	u.does("run").has(outcomes, "published 2").hides("skipped")
}

func TestASyncWaitsUntilAllItsFilesAreMarked(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "ftp")
	u := p.operator(`files: "*", marker: _SUCCESS`, "key: id\nload: sync")
	p.put("a.csv", sums+"1,1\n")
	p.put("b.csv", sums+"2,1\n3,1\n")
	u.does("run").has(outcomes).says("its marker, _SUCCESS, is not there")
	p.put("_SUCCESS", "")
	u.does("run").has(outcomes, "published 3")
	p.put("b.csv", sums+"2,1\n")
	u.does("run").has(outcomes).says("newer than its marker")
	p.put("b.csv", sums+"2,1\n4,1\n")
	p.put("_SUCCESS", "")
	u.does("run").has("loaded unchanged deleted", "1 2 1")
	u.does("reconcile", "f")
}

func TestControlFilesAreChecked(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "local")
	u := p.operator(`files: "$*", control: "{name}.ctl", after: delete`, "max_rejects: 100%")
	for name, text := range map[string]string{
		"1.csv": sums + "1,0.10\nx,0.20\n", "1.csv.ctl": "\ufeffsender: east\r\nROWS = 2\r\nAmount: 0.3\r\n",
		"2.csv": sums + "2,1\n",
		"3.csv": sums + "3,9.99\n", "3.csv.ctl": "rows=1\namount=10.00",
		"4.csv": sums + "4,1000\n", "4.csv.ctl": "amount=1,000",
	} {
		p.put(name, text)
	}
	run := u.exits(exitFailed, "run").has(outcomes, "published 1", "held 1", "held 1").
		says("is 9.99, and 3.csv.ctl states 10", "no plain number for amount", "its control file, 2.csv.ctl, is not there")
	p.holds(".", "2.csv", "3.csv", "3.csv.ctl", "4.csv", "4.csv.ctl")
	p.put("2.csv.ctl", "rows=1")
	u.does("batches", "release", run.rows("id")[1])
	p.put("4.csv.ctl", "amount=1000")
	u.does("run").has(outcomes, "published 2")
	p.holds(".")

	u = p.operator(`files: "$a.csv", control: total.txt, control_pattern: '^T\|(?P<rows>\d+)', after: delete`, "load: replace")
	p.put("a.csv", sums+"1,1\n")
	p.put("total.txt", "T|0002|east")
	u.exits(exitFailed, "run").says("the row count", "states 2")
	p.put("total.txt", "T|0001|east")
	u.does("run").has(outcomes, "published 1")
	p.holds(".")
	u.does("run").has(outcomes)
	u.sees(everyID, "id", "1")
}

func TestAGrowingFileIsFollowedThroughUndoAndRotation(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "local")
	u := p.operator(`files: "$*.csv", grows: true`, "max_rejects: 100%")
	text := ""
	grows := func(more string) outcome {
		text += more
		p.put("today.csv", text)
		return u.does("run")
	}
	grows("id,am").has(outcomes).says("waits for its end")
	grows("ount,note\r\n1,1,\r\n2,1,\"two\r\n").has(outcomes, "published 1")
	grows("lines\"\r\n\r\nx,1,\r\n3,1").has("read loaded rejected", "2 1 1")
	u.does("rejects", "list").has("line", "6")
	u.does("undo", grows("5,\r\n").has(outcomes, "published 1").rows("id")[0])
	grows("4,1,\r\n").has(outcomes, "published 1")
	u.sees(everyID, "id", "1", "2", "4")
	u.does("load", "f", filepath.Join(p.dir, "today.csv")).has(outcomes, "published 1")

	p.put("yesterday.csv", text+"5,1,\r\n")
	text = ""
	grows("id,amount,note\r\n6,1,\r\n").has(outcomes, "published 2")
	u.sees("SELECT count() AS n, sum(id) AS ids, sum(amount) AS total FROM f", "n ids total", "6 21 20.00")

	for _, altered := range []string{"6,2,\r\n", "6,2,\r\n7,1,\r\n"} {
		p.put("today.csv", "id,amount,note\r\n"+altered)
		u.exits(exitFailed, "run").has("status", "held")
	}
	u.Write(files{"feeds/f.yaml": u.read("feeds/f.yaml") + "\nresent: replace"})
	u.does("run").has("status loaded deleted", "published 2 1")
	u.sees(everyID, "id", "1", "2", "3", "4", "5", "6", "7")
}

func TestAPolledServerIsLoadedAndCleared(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "ftp")
	u := p.operator("files: in/*.csv, every: 1s, after: delete", "expect: {every: 1h}")
	u.serves()
	p.put("in/a.part", sums+"1,1\n")
	must(t, os.Rename(filepath.Join(p.dir, "in/a.part"), filepath.Join(p.dir, "in/a.csv")))
	eventually(t, "the file is gone", func() bool {
		_, err := os.Stat(filepath.Join(p.dir, "in/a.csv"))
		return err != nil
	})
	u.sees(everyID, "id", "1")
}

func TestValidateRefusesADropThatWouldLoseRows(t *testing.T) {
	t.Parallel()
	const columns = "\ncolumns: [{name: id, type: int}]\nkey: id\n"
	for _, c := range []struct{ source, more, other, says string }{
		{source: "files: in/*.csv, after: delete", more: "load: sync", says: "would be deleted by the next load"},
		{source: "files: [a.csv, b.csv], after: move, move_to: done", more: "load: replace", says: "would be deleted by the next load"},
		{source: "files: in/*.csv, pick: latest, after: delete", more: "load: replace", says: "load an older one"},
		{source: "files: in/a.csv, after: delete", other: "files: in/*.csv", says: "would miss or lose their rows"},
		{source: "files: in/*.csv, after: move, move_to: in", says: "a folder other than"},
		{source: "files: in/*.csv, after: move", says: "go together"},
		{source: "files: a.csv, grows: true, after: delete", says: "never known to be complete"},
		{source: "files: a.csv, grows: true", more: "load: sync", says: "`load: append` or `merge`"},
		{source: "files: in/*, marker: '{stem}'", says: "beside the data file"},
		{source: "files: a.csv, control: a.ctl, control_pattern: '(?P<row>.)'", says: `"rows"`},
		{source: "files: a.csv", more: "expect: {by: 6am}", says: "a time of day"},
		{source: "files: a.csv", more: "expect: {every: 1h, days: [monday]}", says: "weekday"},
	} {
		project := files{"feeds/f.yaml": "source: {" + c.source + "}" + columns + c.more}
		if c.other != "" {
			project["feeds/z.yaml"] = "source: {" + c.other + "}" + columns + "load: sync"
		}
		newOperator(t, project).exits(exitUsage, "validate").says(c.says, ".yaml:")
	}
}

func TestValidateWarnsOfDeletingWhatMayBeHalfWritten(t *testing.T) {
	t.Parallel()
	const warning = "upload that only pauses"
	p := newPlace(t, "local")
	p.operator("files: in/*, after: delete", "").does("validate").says(warning)
	p.operator("files: in/*, after: delete, settle: 1m", "").does("validate").hides(warning)
}
