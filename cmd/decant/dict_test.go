package main

import (
	"fmt"
	"strings"
	"testing"
)

const (
	tariffs = `source: {files: tariffs.csv}
columns: [{name: code, type: string}, {name: since, type: date}, {name: until, type: date}, {name: rate, type: int}]
key: code
valid_from: since
valid_to: until
`
	tariffHeader = "code,since,until,rate\n"
	calls        = `source: {files: inbox/*.csv}
columns: [{name: id, type: int}, {name: at, type: datetime}, {name: code, type: string}]
time: at
max_rejects: 100%
lookups: [{dictionary: tariffs, match: code, take: rate}]
`
)

func TestARowTakesTheEntryThatHoldsAtItsOwnTime(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"decant.yaml": "timezone: Asia/Shanghai", "dictionaries/tariffs.yaml": tariffs, "feeds/calls.yaml": calls,
		"tariffs.csv": tariffHeader + "A,,2024-01-31,1\nA,2024-02-01,2024-03-01,2\nA,2024-03-01,9999-12-31,3\nB,2024-02-01,2024-02-29,7\n",
		"inbox/a.csv": "id,at,code\n1,1999-01-01 00:00,A\n2,2024-01-31 23:59:59.9,A\n3,2024-02-01 00:00,A\n4,2024-03-01 00:00,A\n" +
			"5,2024-02-29 23:59,B\n6,2024-03-01 00:00,B\n7,2024-01-31 23:59,B\n8,never,A\n",
	})
	u.does("run").has("feed loaded rejected", "tariffs 4 0", "calls 5 3")
	u.sees("SELECT id, rate FROM calls ORDER BY id", "id rate", "1 1", "2 1", "3 2", "4 3", "5 7")
	u.does("rejects", "list", "calls").has("values.id class found.rate problems.1", "6 unmatched absent absent", "7 unmatched absent absent", "8 invalid 3 absent").
		says("that holds at the time in")

	u.Write(files{"tariffs.csv": tariffHeader + "A,2024-01-01,2024-06-30,1\nA,2024-06-01,,2\n"})
	u.exits(exitFailed, "run").has("status", "held").says("an entry of A overlaps the next")
	u.exits(exitFailed, "batches", "release", "3").says("overlaps")
	u.Write(files{"tariffs.csv": tariffHeader + "A,2024-06-01,2024-01-01,1\n"})
	u.exits(exitFailed, "run").says("ends before it begins")
	u.does("dict", "show", "tariffs", "code=A").has("since until rate", "null 2024-01-31 1", "2024-02-01 2024-03-01 2", "2024-03-01 null 3")
}

func TestEntriesMayBeDatedByOneEndAlone(t *testing.T) {
	t.Parallel()
	for dropped, want := range map[string]string{"valid_to: until\n": "1 2 2", "valid_from: since\n": "1 1 2"} {
		u := newOperator(t, files{
			"dictionaries/tariffs.yaml": strings.Replace(tariffs, dropped, "", 1), "feeds/calls.yaml": calls,
			"tariffs.csv": tariffHeader + "A,2024-01-01,2024-03-31,1\nA,2024-03-01,,2\n",
			"inbox/a.csv": "id,at,code\n1,2024-02-01 00:00,A\n2,2024-03-31 12:00,A\n3,2024-04-01 00:00,A\n",
		})
		u.does("run")
		u.sees("SELECT rate FROM calls ORDER BY id", "rate", strings.Fields(want)...)
	}
}

func TestAHierarchyWithACircleIsRefused(t *testing.T) {
	t.Parallel()
	const orgs = "source: {files: orgs.csv}\ncolumns: [{name: org, type: string}, {name: up, type: string}, {name: since, type: date}]\nkey: org\nparent: up\n"
	u := newOperator(t, files{"dictionaries/orgs.yaml": orgs, "orgs.csv": "org,up,since\nA,,\nB,A,\nC,B,\n"})
	u.does("run")
	u.exits(exitFailed, "dict", "set", "orgs", "org=A", "up=C").says("A → C → B → A")
	u.Write(files{"orgs.csv": "org,up,since\nA,A,\nB,A,\n"})
	u.exits(exitFailed, "run").has("status", "held").says("A → A", "at the top has none")
	u.exits(exitFailed, "batches", "release", "3").says("circle")
	u.sees("SELECT up FROM orgs ORDER BY org", "up", "null", "A", "B")

	// Two that trade places over the years are no circle.
	swapped := "org,up,since\nA,,\nB,A,\nB,,2024-01-01\nA,B,2024-01-01\n"
	u.Write(files{"dictionaries/orgs.yaml": orgs + "valid_from: since", "orgs.csv": swapped})
	u.does("run").has("loaded", "4")
	u.Write(files{"orgs.csv": strings.Replace(swapped, "B,,2024-01-01", "B,,2024-01-02", 1)})
	u.exits(exitFailed, "run").says("circle")
}

func TestAnEditMakesNoOrphan(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/orgs.yaml": "source: {files: orgs.csv}\ncolumns: [{name: org, type: string}, {name: up, type: string}, {name: name, type: string}]\nkey: org\nparent: up",
		"orgs.csv":               "org,up,name\nA,,\nB,A,\nC,B,\nD,B,\nX,gone,\n",
	})
	u.does("run").has("status loaded", "published 5")
	u.exits(exitFailed, "dict", "set", "orgs", "org=C", "up=Z").says(`leave C under "Z"`)
	u.exits(exitFailed, "dict", "remove", "orgs", "org=B").says(`leave C, D under "B"`)
	u.exits(exitFailed, "dict", "set", "orgs", "org=Y", "up=gone").says(`leave Y under "gone"`)
	u.does("dict", "set", "orgs", "org=X", "name=stray")
	u.does("dict", "set", "orgs", "org=C", "up=A")
	u.does("dict", "remove", "orgs", "org=D")
	u.does("dict", "remove", "orgs", "org=B")
	u.sees("SELECT org, up FROM orgs ORDER BY org", "org up", "A null", "C A", "X gone")
}

func TestChannelCodesAndJoinedDictionaries(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/codes.yaml": `columns: [{name: channel, type: string}, {name: code, type: string}, {name: standard, type: int}]
key: [channel, code]
rows: [[atm, W, 32], [pos, W, 10], [pos, "01", 32]]`,
		"dictionaries/kinds.yaml": "columns: [{name: standard, type: int}, {name: name, type: string}]\nkey: standard\nrows: [[32, withdrawal], [10, purchase]]",
		"dictionaries/named.yaml": "from: codes\nlookups: [{dictionary: kinds, match: standard, take: name}]",
		"feeds/txns.yaml": `source: {files: inbox/*.csv}
columns: [{name: channel, type: string}, {name: code, type: string}]
lookups: [{dictionary: named, match: [channel, code], take: [standard, name]}]`,
		"inbox/a.csv": "channel,code\natm,W\npos,W\npos,01\n",
	})
	u.does("run", "txns").has("feed loaded", "codes 3", "kinds 2", "named 3", "txns 3")
	u.sees("SELECT standard, name FROM txns ORDER BY channel, code", "standard name", "32 withdrawal", "32 withdrawal", "10 purchase")
	u.does("dict", "set", "kinds", "standard=10", "name=sale")
	u.does("dict", "remove", "codes", "channel=atm", "code=W")
	u.does("run").has("feed loaded unchanged deleted", "named 1 1 1")
	u.does("dict", "show", "named").has("code name", "01 withdrawal", "W sale")
	u.does("run").has("id")
}

func TestEditsOutlastTheSourceAndEveryChangeIsKept(t *testing.T) {
	t.Parallel()
	u := newOperator(t, atm(""))
	u.does("dict", "set", "devices", "device= D1", "org=Gongshu").has(accounts, "published 2 2 0 0 0 0 0", "published 1 1 0 0 0 0 0")
	u.does("dict", "set", "devices", "device=D9", "org=Xiaoshan")
	u.does("dict", "remove", "devices", "device=D2")
	u.exits(exitFailed, "undo", "3").says("batch 4")
	u.edits("devices.csv", "D2,", "D3,Yuhang,North\nD2,")
	u.does("run", "devices").has("loaded deleted filtered", "1 0 2")
	u.does("dict", "show", "devices").has("device org region", "D1 Gongshu West", "D3 Yuhang North", "D9 Xiaoshan null")
	u.does("dict", "list").has("name entries version edits held_batch", "devices 3 5 3 null")
	u.does("dict", "edits", "devices").has("edit values.org", "set Gongshu", "set Xiaoshan", "remove Binjiang")

	u.does("dict", "reset", "devices", "device=D1")
	u.does("undo", "6")
	u.does("run", "devices").has("id")
	u.does("dict", "history", "devices", "D1").has("version event before.org after.org by",
		"1 published absent Xihu "+actor(), "2 published Xihu Gongshu "+actor(), "6 published Gongshu Xihu "+actor(), "7 undone Xihu Gongshu "+actor())
	u.does("dict", "reset", "devices")
	u.sees("SELECT org FROM devices ORDER BY device", "org", "Xihu", "Binjiang", "Yuhang")

	u.exits(exitUsage, "dict", "set", "devices", "org=X").says("device is empty")
	u.exits(exitUsage, "dict", "set", "devices", "device=D1", "orgs=X").says(`"org"`)
	u.exits(exitUsage, "dict", "remove", "devices", "device=D7").says("no such entry")
	u.exits(exitUsage, "dict", "reset", "devices", "device=D1").says("has no edit")
	u.exits(exitUsage, "dict", "show", "atm").says("is a feed")

	u.edits("devices.csv", "Yuhang", "a mistake")
	u.does("undo", u.does("run", "devices").rows("id")[0])
	u.exits(exitFailed, "dict", "set", "devices", "device=D1", "org=X").says("would load it too")
}

func TestAnEditThatBreaksARuleIsRefused(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"dictionaries/tariffs.yaml": tariffs + "rules: [{name: positive, check: rate > 0}]", "tariffs.csv": tariffHeader + "A,2024-01-01,,1\n"})
	u.exits(exitUsage, "dict", "set", "tariffs", "code=A", "rate=one").says("rate: ")
	u.exits(exitFailed, "dict", "set", "tariffs", "code=A", "since=2024/1/1", "rate=0").says("rate > 0")
	u.does("dict", "set", "tariffs", "code=A", "since=2024/1/1", "rate=2")
	u.does("dict", "show", "tariffs").has("since rate", "2024-01-01 2")
}

func TestAHeldDictionaryShowsItsDifferenceAndFeedsWait(t *testing.T) {
	t.Parallel()
	devices := func(org string) string {
		text := "device,org,region\n"
		for i := range 12 {
			text += fmt.Sprintf("D%d,%s,West\n", i, org)
		}
		return text
	}
	u := newOperator(t, atm(""))
	u.Write(files{"devices.csv": devices("Xihu")})
	u.does("run")
	u.Write(files{"devices.csv": devices("Gongshu"), "inbox/a.csv": faultyATM})
	u.exits(exitFailed, "run").has("feed status", "devices held").says("12 of the dictionary's 12 rows", "waits for dictionary devices")
	if rows := u.does("dict", "diff", "devices").rows("change before.org after.org"); len(rows) != 12 || rows[0] != "changed Xihu Gongshu" {
		t.Errorf("the difference is %q", rows)
	}
	u.types("batches", "show", "2").says("org Xihu → Gongshu", "dict diff devices")
	u.does("dict", "history", "devices", "D1").has("after.org", "Xihu")
	u.does("batches", "release", "2")
	u.does("dict", "history", "devices", "D1").has("after.org", "Xihu", "Gongshu")
	u.does("run").has("feed", "atm")

	u.Write(files{"devices.csv": devices("Gongshu") + "D1,Gongshu,West\n"})
	u.does("run").has("duplicate", "1")
	u.Write(files{"devices.csv": devices("Gongshu") + "D1,Other,West\n"})
	u.exits(exitFailed, "run").says("two different rows have one key")
}
