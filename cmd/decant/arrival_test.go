package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

const arrivals = "source: {files: inbox/*}\ncolumns: [{name: id, type: int}, {name: amount, type: int}]\n"

func TestAFileDatedBeforeTheLastLoadIsStillTaken(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/f.yaml": arrivals, "inbox/quick.csv": "id,amount\n2,20\n"})
	u.does("run")
	u.Write(files{"inbox/a-slow.csv": "id,amount\n1,10\n"})
	begun := time.Now().AddDate(0, 0, -1)
	must(t, os.Chtimes(filepath.Join(u.Dir, "inbox/a-slow.csv"), begun, begun))
	u.does("run").has(accounts, "published 1 1 0 0 0 0 0")
	u.sees("SELECT id FROM f ORDER BY id", "id", "1", "2")
}

func TestACutFileStoresNothingAndLoadsOnceItIsWhole(t *testing.T) {
	t.Parallel()
	const whole = `[{"id": 1, "amount": 10}, {"id": 2, "amount": 20}]`
	u := newOperator(t, files{"feeds/f.yaml": arrivals, "inbox/a.json": whole[:len(whole)-1]})
	u.exits(exitFailed, "run").has("status", "failed").says("cut")
	u.sees("SELECT id FROM f", "id")
	u.Write(files{"inbox/a.json": whole})
	u.does("run").has(accounts, "published 2 2 0 0 0 0 0")
}
