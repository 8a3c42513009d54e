package main

import (
	"strings"
	"testing"
)

func TestRetryLoadsWhatAMendedDictionaryNowMatches(t *testing.T) {
	t.Parallel()
	u := newATM(t, "")
	open := u.does("rejects", "list", "atm").rows("id line class")
	u.does("rejects", "replay", "atm").has(accounts, "published 4 0 0 0 0 4 0").says("1 malformed row(s)")
	u.does("rejects", "list", "atm").has("id line class", open...)

	u.edits("devices.csv", "D2,", "D9,Xiaoshan,East\nD2,")
	u.does("rejects", "replay", "atm").has("feed loaded rejected", "devices 1 0", "atm 1 3")
	u.does("rejects", "replay", "atm").has("loaded", "0")
	u.sees(atmRows, atmCells, "T1 620000******0001 1.00 Xihu", "T3 620000******0003 3.00 Xiaoshan")
	u.does("rejects", "list", "atm", "--state", "fixed").has("line state values.device", "4 fixed D9")

	u.exits(exitFailed, "undo", "2").says("undo that first")
	u.exits(exitFailed, "undo", "3").says("of batch 5")
	u.does("undo", "6")
	u.does("undo", "5")
	u.does("rejects", "list", "atm").has("id line class", open...)
	u.does("undo", "2") // the replay that changed nothing does not stand in its way
	u.does("rejects", "list", "atm", "--state", "all").has("id")
}

func TestCorrectedExportLoadsOnceAndKeepsItsHistory(t *testing.T) {
	t.Parallel()
	u := newATM(t, "")
	u.does("rejects", "export", "atm", "--out", "fix.csv", "--due", "2030-01-31").has("file rejects", "fix.csv 5")
	for _, piece := range []string{"'=1+1", "'000123456789012345678", "2030-01-31", "in DW,", "620000******0002"} {
		if !strings.Contains(u.read("fix.csv"), piece) {
			t.Errorf("the export lacks %q:\n%s", piece, u.read("fix.csv"))
		}
	}
	if strings.Contains(u.read("fix.csv"), "222222") {
		t.Error("the export has a card number in clear")
	}
	u.edits("fix.csv", "2.0O", "2.00", "0004,D1,,", "0004,D1,-4,", ",,,,,,,malformed", ",T6,2024-03-05 10:05,6200006666660006,D2,6,,malformed")
	u.does("rejects", "replay", "atm", "fix.csv").has(accounts, "published 5 2 0 0 0 3 0")
	u.does("rejects", "replay", "atm", "fix.csv").has("loaded rejected", "0 3").says("skipped 2 row(s)")
	u.does("rejects", "list", "atm").has("line class values.amount", "4 unmatched 3.00", "5 invalid -4", "7 conflict 5.00")

	u.edits("fix.csv", "D1,-4,", "D1,4,")
	u.does("rejects", "replay", "atm", "fix.csv").has("loaded", "1")
	u.sees("SELECT id, card, amount, memo FROM atm ORDER BY id", "id card amount memo",
		"T1 620000******0001 1.00 null", "T2 620000******0002 2.00 =1+1", "T4 620000******0004 4.00 two\nlines", "T6 620000******0006 6.00 null")
	u.does("rejects", "history", "atm", "2-4").has("state values.amount corrected.amount closed_by", "retried  -4 "+actor(), "fixed -4 4 "+actor())
	u.types("rejects", "history", "atm", "2-4").says("amount -4 → 4")
	u.does("rejects", "corrections", "atm").has("org region corrected_rows corrected_cells fixed_rows", "Binjiang South 2 6 2", "Xihu West 1 1 1")
	u.does("rejects", "list", "atm", "--state", "all").hides("222222", "666666")

	// The key of the untouched masked cell was its stored value, so the source's own correction is a duplicate.
	u.Write(files{"inbox/b.csv": atmHeader + "T2,05/03/2024 10:01,6200002222220002,D2,2.00,=1+1\n"})
	u.does("run").has("duplicate", "1")
}

func TestADamagedOrForeignExportIsRefusedWhole(t *testing.T) {
	t.Parallel()
	u := newATM(t, "")
	for message, edit := range map[string][]string{
		"type the whole value":        {"620000******0002", "620000******0009"},
		`become "1.23457E+17"`:        {"'000123456789012345678", "1.23457E+17"},
		`become "123456789012345678"`: {"'000123456789012345678", "123456789012345678"},
		"has no reject 9-9":           {"2-3,", "9-9,"},
		"into a date":                 {"2-3,", "2月3日,"},
		"in the file twice":           {"2-3,", "2-2,"},
		"it has no _id":               {"2-3,", ","},
		"keep its headings":           {",amount,", ",sum,"},
		"save it as XLSX or as":       {"=1+1", "\xb0\xa1"},
	} {
		u.does("rejects", "export", "atm", "--out", "fix.csv")
		u.edits("fix.csv", append(edit, "2.0O", "2.00")...)
		u.exits(exitFailed, "rejects", "replay", "atm", "fix.csv").says(message, "fix.csv").hides("`source`", "`from`", "Batch", "a.csv")
	}
	u.sees(atmRows, "id", "T1")
	u.does("rejects", "list", "atm").has("line", "3", "4", "5", "7", "8")
}

func TestExportSplitsByOrganisationOrMissingField(t *testing.T) {
	t.Parallel()
	u := newATM(t, "")
	u.does("rejects", "export", "atm", "--out", "fix.csv", "--split-by", "org").has("file rejects", "fix-other.csv 2", "fix-Binjiang.csv 1", "fix-Xihu.csv 2")
	u.does("rejects", "export", "atm", "--out", "fix.xlsx", "--split-by", "missing").has("file rejects", "fix-other.xlsx 4", "fix-amount.xlsx 1")
	u.exits(exitUsage, "rejects", "export", "atm", "--out", "fix.csv", "--split-by", "orgs").says(`"org"`)
	u.exits(exitUsage, "rejects", "export", "atm", "--out", "fix.xls").says(".xlsx or .csv")
}

func TestDismissedRejectsAreNotRetriedUntilUndone(t *testing.T) {
	t.Parallel()
	u := newATM(t, "")
	u.exits(exitUsage, "rejects", "dismiss", "atm").says("say which")
	u.exits(exitUsage, "rejects", "dismiss", "atm", "2-99").says("no open reject")
	u.does("rejects", "dismiss", "atm", "--class", "unmatched", "--note", "a test device").has("batch dismissed", "3 1")
	u.does("rejects", "list", "atm", "--state", "dismissed").has("line note closed_by", "4 a test device "+actor())
	u.does("rejects", "replay", "atm", "--class", "unmatched").has("id")
	u.does("undo", "3")
	u.does("rejects", "list", "atm", "--class", "unmatched").has("line state", "4 open")
}

func TestAReplayNeverOverwritesANewerVersion(t *testing.T) {
	t.Parallel()
	feed := orders + "key: id\nload: merge\nmax_rejects: 100%\n"
	u := newOperator(t, files{
		"feeds/orders.yaml": feed + "rules: [{name: small, check: amount < 100}]",
		"inbox/1.csv":       header + "1,2024-01-01,1\n2,2024-01-01,2\n3,2024-01-01,3\n4,2024-01-01,4\n5,2024-01-01,5\n",
	})
	u.does("run")
	u.Write(files{"inbox/2.csv": header + "1,2024-01-01,101\n2,2024-01-01,102\n3,2024-01-01,103\n" +
		"4,2024-01-01,104\n4,2024-01-01,4\n5,2024-01-01,55\n5,2024-01-01,5\n"})
	u.does("run")
	u.Write(files{"inbox/3.csv": header + "1,2024-01-01,11\n2,2024-01-01,2\n", "feeds/orders.yaml": feed})
	u.does("run")
	u.does("rejects", "replay", "orders").has(accounts, "published 2 1 0 1 0 0 0")
	u.sees(allOrders, orderCells, "1 11.00", "2 2.00", "3 103.00", "4 4.00", "5 5.00")
	u.does("rejects", "list", "orders", "--state", "superseded").has("values.amount", "102", "104")
}

func TestAResentFileWithdrawsItsReplayedRowsToo(t *testing.T) {
	t.Parallel()
	feed := orders + "resent: replace\nmax_rejects: 100%\n"
	u := newOperator(t, files{
		"feeds/orders.yaml": feed + "rules: [{name: small, check: amount < 100}]",
		"inbox/a.csv":       header + "1,2024-01-01,1\n2,2024-01-01,200\n",
	})
	u.does("run")
	u.Write(files{"feeds/orders.yaml": feed})
	u.does("rejects", "replay", "orders").has("loaded", "1")
	u.Write(files{"inbox/a.csv": header + "1,2024-01-01,1\n2,2024-01-01,20\n"})
	u.does("run").has("loaded deleted", "2 2")
	u.sees(allOrders, orderCells, "1 1.00", "2 20.00")
	u.exits(exitFailed, "undo", "2").says("of batch 3")
}
