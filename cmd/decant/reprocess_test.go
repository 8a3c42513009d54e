package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReprocessTakesARangeThroughTodaysDefinitions(t *testing.T) {
	t.Parallel()
	u := newOperator(t, atm("rules: [{name: small, check: amount < 50}]"))
	const content = atmHeader +
		"T1,05/03/2024 23:59,6200001111110001,D1,1.00,\n" +
		"T2,05/03/2024 10:00,6200002222220002,D2,2.00,\n" +
		"T3,05/03/2024 10:00,6200003333330003,D1,60.00,\n" +
		"T4,05/03/2024 10:00,6200004444440004,D1,4.00,test\n" +
		"T5,06/03/2024 00:00,6200005555550005,D2,5.00,test\n"
	u.Write(files{"inbox/a.csv": content})
	u.does("run")
	before := u.does("sql", atmRows).rows(atmCells)
	u.Write(atm("rules: [{name: real, check: \"memo != 'test'\"}]"))
	u.edits("devices.csv", "Binjiang", "Xiaoshan")

	day := []string{"reprocess", "atm", "--from", "2024-03-05", "--to", "2024-03-05"}
	dry := u.does(append(day, "--dry-run")...).has("feed "+accounts, "devices dry-run 2 1 1 0 0 0 0", "atm dry-run 4 2 1 0 0 1 1")
	dry.has("sample_changes.0.before.org sample_changes.0.after.org sample_changes.1.before sample_changes.2.after sample_rejects.0.values.id",
		"absent absent absent absent absent", "Binjiang Xiaoshan null null T4")
	u.types(append(day, "--dry-run")...).says("org Binjiang → Xiaoshan", "nothing was stored")
	u.sees(atmRows, atmCells, before...)
	u.does("batches").has("id", "1", "2")

	u.does(day...).has("id loaded unchanged rejected deleted", "3 1 1 0 0", "4 2 1 1 1")
	u.sees(atmRows, atmCells,
		"T1 620000******0001 1.00 Xihu", "T2 620000******0002 2.00 Xiaoshan", "T3 620000******0003 60.00 Xihu", "T5 620000******0005 5.00 Binjiang")
	u.does("rejects", "list", "atm").has("values.id values.card problems.0.rule", "T4 620000******0004 real")
	u.does(day...).has("loaded unchanged rejected deleted", "0 3 1 0")

	// The row that left DW comes back with its masked card, and the source's rows are still known as the same.
	u.Write(atm(""))
	u.edits("devices.csv", "Binjiang", "Xiaoshan")
	u.does("rejects", "replay", "atm").has("loaded", "1")
	u.sees("SELECT card FROM atm WHERE id = 'T4'", "card", "620000******0004")
	u.Write(files{"inbox/b.csv": content + "\n"})
	u.does("run").has("duplicate rejected", "5 0")

	for _, batch := range []string{"7", "6", "5", "4"} {
		u.does("undo", batch)
	}
	u.sees(atmRows, atmCells, before...)
	u.does("rejects", "list", "atm").has("values.id", "T3")
	u.does("doctor")
}

func TestReprocessKeepsMaskedKeysAndExactValues(t *testing.T) {
	t.Parallel()
	const feed = `source: {files: inbox/*.csv, decimal: ","}
columns:
  - {name: card, type: string, mask: hash}
  - {name: at, type: datetime}
  - {name: share, type: float}
  - {name: amount, type: decimal, scale: 3}
  - {name: ok, type: bool}
key: card
time: at
`
	const rows = "card;at;share;amount;ok\n1;2024-10-27T02:30:00.000001+02:00;0,1;1,234;yes\n2;2024-10-27T02:30:00+01:00;1e-7;-0,5;\n"
	u := newOperator(t, files{"decant.yaml": "timezone: Europe/Berlin", "feeds/f.yaml": feed, "inbox/a.csv": rows})
	u.does("run")
	const query, cells = "SELECT * FROM f ORDER BY at", "card at share amount ok"
	before := u.does("sql", query).rows(cells)
	day := []string{"reprocess", "f", "--from", "2024-10-27", "--to", "2024-10-27"}
	u.does(day...).has("read unchanged", "2 2")

	u.Write(files{"feeds/f.yaml": feed + "derive: [{name: twice, type: decimal, scale: 3, sql: amount * 2}]"})
	u.does(day...).has("loaded deleted", "2 0")
	u.does("sql", query).has(cells, before...).has("twice", "2.468", "-1.000")
	u.Write(files{"inbox/b.csv": rows + "\n"})
	u.does("run").has("duplicate", "2")

	u.Write(files{"feeds/f.yaml": feed + "derive: [{name: twice, type: decimal, scale: 3, sql: length(card)}]"})
	u.exits(exitFailed, day...).says("only masked", "keep_input")
}

func TestReprocessReadsKeptInputAgainAndSparesWhatPeopleDecided(t *testing.T) {
	t.Parallel()
	u := newOperator(t, atm("keep_input: true"))
	u.Write(files{"inbox/a.csv": faultyATM})
	u.does("run")
	u.Remove("inbox/a.csv")
	kept, _ := filepath.Glob(filepath.Join(u.Dir, ".decant/input/atm/*"))
	if len(kept) != 1 {
		t.Fatalf("kept files = %q, want one", kept)
	}
	if sealed, _ := os.ReadFile(kept[0]); !strings.HasPrefix(string(sealed), "age-encryption") {
		t.Fatal("the kept file is not encrypted")
	}
	u.does("rejects", "export", "atm", "--out", "fix.csv", "--class", "invalid")
	u.edits("fix.csv", "2.0O", "2.00")
	u.does("rejects", "replay", "atm", "fix.csv").has("loaded", "1")
	u.does("rejects", "dismiss", "atm", "--class", "conflict")

	// The dates were month first all along, and the new column needs the card in clear.
	u.Write(atm("keep_input: true\nderive: [{name: middle, type: string, mask: none, sql: 'substring(card, 7, 2)'}]"))
	u.edits("feeds/atm.yaml", "%d/%m/%Y", "%m/%d/%Y")
	u.does("reprocess", "atm", "--from", "2024-03-01", "--to", "2024-03-31").has(accounts, "published 6 1 2 0 0 3 1").says("1 row(s) stay")
	u.sees("SELECT id, toDate(at) AS day, middle FROM atm ORDER BY id", "id day middle", "T1 2024-05-03 11", "T2 2024-03-05 null")
	u.does("rejects", "list", "atm").has("source line", "inbox/a.csv 4", "inbox/a.csv 5", "inbox/a.csv 8")
	u.does("reprocess", "atm", "--from", "2024-05-01", "--to", "2024-05-31").has(accounts, "published 6 1 2 0 0 3 1")
	u.sees("SELECT id FROM atm ORDER BY id", "id", "T1", "T2")

	must(t, os.Truncate(kept[0], 250))
	u.exits(exitFailed, "reprocess", "atm", "--from", "2024-05-01", "--to", "2024-05-31").says("kept copy of inbox/a.csv")
	u.does("undo", "6")
	u.does("undo", "5")
	u.sees("SELECT id, toDate(at) AS day FROM atm ORDER BY id", "id day", "T1 2024-03-05", "T2 2024-03-05")
}
