package main

import (
	"net/http"
	"path/filepath"
	"testing"
)

func TestQualityIsStatedWithinTheAskersScope(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/orgs.yaml": "columns: [{name: org, type: string}, {name: name, type: string}]\nkey: org\nlabel_column: name\nrows: [[O1, 东湖支行], [O2, 西湖支行]]",
		"feeds/txns.yaml":        "source: {files: txns.csv}\ntime: day\nmax_rejects: 50%\ncolumns: [{name: day, type: date}, {name: org, type: string}, {name: amount, type: int}]",
		"txns.csv":               "day,org,amount\n2024-03-02,O1,5\n2024-03-02,O2,5\n2024-03-02,O2,x\n",
	})
	u.does("run")
	u.does("quality", "--from", "2024-03-01", "--to", "2024-03-31", "--by", "org").has("org rejected_share", "O1 0", "O2 0.5")
	u.exits(exitUsage, "quality", "--from", "2024-03-01", "--to", "2024-03-31", "--by", "orgs").says("orgs")
	u.exits(exitUsage, "quality", "txns").says("first and the last day")

	s := u.servesWhenReady()
	const march = "/quality?to=2024-03-31&by=org"
	u.clientOf(s, "--role regulator").gets(march).data().has("org read rejected_share open", "O1 1 0 0", "O2 2 0.5 1")
	own := u.clientOf(s, "--role regulator --scope org=O1")
	own.gets(march).data().has("org read", "O1 1")
	own.gets(march + "&format=csv").is(http.StatusOK).says("O1").hides("O2")
	own.gets(march + "&grain=hour").is(http.StatusBadRequest)

	v := u.logsIn(s, "li", "--role regulator --scope org=O2")
	v.opens(march).says("西湖支行", "50%").hides("O1", "东湖支行")
	v.opens(march+"&format=csv").says("Name of org", "西湖支行").hides("O1")
	v.opens(march+"&lang=zh").says("数据质量", "异常率")
}

func TestAHeldBatchsRejectsAreExportedOnlyForReadingAndSentOnceItIsReleased(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/txns.yaml": "source: {files: txns.csv}\ncolumns: [{name: org, type: string}, {name: amount, type: int}]",
		"jobs/j.yaml":     "steps: [{send_rejects: {feed: txns, for_each: org, send: [{folder: out}]}}]",
		"jobs/x.yaml":     "steps: [{export: {rejects: txns, out: x.csv}}]",
		"txns.csv":        "org,amount\n../O1,wrong\n,worse\n",
	})
	u.exits(exitFailed, "run", "txns")
	u.does("rejects", "export", "txns", "--out", "none.csv").says("Batch 1 is held", "--batch 1")
	u.does("rejects", "export", "txns", "--batch", "1", "--out", "held.csv").says("only for reading").has("rejects", "2")
	u.does("jobs", "run", "x").says("Batch 1 is held")
	u.clientOf(u.servesWhenReady(), "--role regulator").gets("/rejects/worksheet?feed=txns").is(http.StatusConflict).says("Batch 1 is held")

	u.does("batches", "release", "1")
	u.does("jobs", "run", "j").says("workbooks sent: 2")
	u.does("jobs", "run", "j").says("workbooks sent: 0")
	sent, err := filepath.Glob(filepath.Join(u.Dir, "out", "txns_*.xlsx"))
	must(t, err)
	if len(sent) != 2 {
		t.Errorf("the folder has %q, want a workbook for the organisation and one for the rest", sent)
	}
}

func TestHeadOfficeStatesQualityByBranch(t *testing.T) {
	t.Parallel()
	c := newCompany(t, "branches: {NAMES}", "east", "west")
	east, west := c.opens("east", "", "load: merge"), c.opens("west", "", "")
	east.takes("1", cardA+",2024-01-05,1", cardB+",2024-01-05,bad", "torn")
	west.takes("1", cardA+",2024-01-05,1")
	c.receives(east.carries())
	c.receives(west.carries())
	east.takes("2", cardA+",2024-01-05,2")
	c.receives(east.carries())
	c.does("quality", "--from", "2024-01-01", "--to", "2024-01-31", "--by", "branch").has("branch read loaded rejected open fixed", "east 3 1 2 2 null", "west 1 1 0 0 null")
}
