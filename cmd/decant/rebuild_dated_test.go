package main

import (
	"strings"
	"testing"
)

const datedGuess = `source: {files: "in/{yyyymmdd}{revision}.csv"}
columns:
  - {name: id, type: int}
  - {name: card, type: string, mask: card}
  - {name: v, type: int}
`

// deliversValues writes and loads one file of rows, each an id and its value.
func (u *operator) deliversValues(name string, rows ...string) outcome {
	u.t.Helper()
	text := "id,v,card\n"
	for _, row := range rows {
		text += row + ",6222020000001234\n"
	}
	u.Write(files{"in/" + name + ".csv": text})
	return u.does("run")
}

func TestACorrectionAfterARebuildBringsBackAnOvertakenRow(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"a new type": "key: id\nload: merge\n", "a first key": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newOperator(t, files{"feeds/a.yaml": datedGuess + before, "kpis/k.yaml": "feed: a\nmeasures: [{name: n, count: '*'}]"})
			u.deliversValues("20240303", "1,30", "2,30", "3,30")
			u.deliversValues("20240301", "1,10", "4,10")
			u.Write(files{"feeds/a.yaml": strings.Replace(datedGuess, "v, type: int", "v, type: string", 1) + "key: id\nload: merge\n"})
			u.does("rebuild", "a")
			const all = "SELECT id, v FROM a ORDER BY id"
			u.sees(all, "id v", "1 30", "2 30", "3 30", "4 10")
			u.deliversValues("20240302", "2,20").has("loaded duplicate", "0 1")
			u.deliversValues("20240303_R1", "3,31")
			u.sees(all, "id v", "1 10", "2 20", "3 31", "4 10")
			u.does("doctor")
			u.does("kpi", "test")
		})
	}
}

func TestADayThatChangedNothingStillWinsUnderANewKey(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/a.yaml": datedGuess + "key: [id, v]\nload: merge\n"})
	u.deliversValues("20240301", "1,10", "2,10")
	u.deliversValues("20240302", "1,20")
	u.deliversValues("20240303", "1,10").has("unchanged", "1")
	u.edits("feeds/a.yaml", "[id, v]", "id")
	u.does("rebuild", "a").has("unchanged duplicate", "2 1")
	u.sees("SELECT id, v FROM a ORDER BY id", "id v", "1 10", "2 10")
	u.deliversValues("20240303_R1", "2,10")
	u.sees("SELECT id, v FROM a ORDER BY id", "id v", "1 20", "2 10")
}

func TestRebuildKeepsEveryVersionOfAHistory(t *testing.T) {
	t.Parallel()
	definition := datedGuess + "  - {name: day, from: '{date}', type: date}\nderive: [{name: year, type: int, sql: toYear(day)}]\nkey: id\nload: scd2\n"
	u := newOperator(t, files{"feeds/a.yaml": definition})
	u.deliversValues("20240301", "1,1", "2,2")
	u.deliversValues("20240305", "1,5", "2,2")
	for change, cause := range map[[2]string]string{{"key: id", "key: [id, v]"}: "old key", {"v, type: int", "v, type: bool"}: "versions of its history do not fit"} {
		u.Write(files{"feeds/a.yaml": strings.Replace(definition, change[0], change[1], 1)})
		u.exits(exitFailed, "rebuild", "a").says(cause)
	}
	u.Write(files{"feeds/a.yaml": strings.Replace(definition, "type: int}", "type: string}", 2)})
	u.does("rebuild", "a").has("read unchanged", "3 3")
	u.deliversValues("20240303", "1,3", "2,2").has("loaded unchanged", "1 1")
	u.deliversValues("20240305_R1", "1,3", "2,2")
	u.sees("SELECT * FROM a ORDER BY id, valid_from", "id v valid_from valid_to", "1 1 2024-03-01 2024-03-02", "1 3 2024-03-03 2299-12-31", "2 2 2024-03-01 2299-12-31")
	u.does("doctor")
}

func TestACorrectionAfterARebuildReplacesItsDay(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"append", "replace", "sync"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			u := newOperator(t, files{"feeds/a.yaml": datedGuess + "key: id\nload: " + mode + "\n"})
			u.deliversValues("20240301", "1,1", "2,0", "3,7")
			u.edits("feeds/a.yaml", "v, type: int", "v, type: bool")
			u.does("rebuild", "a").has("unchanged rejected", "2 1")
			u.does("run").has("id")
			u.deliversValues("20240301_R1", "1,1", "4,0")
			u.sees("SELECT id FROM a ORDER BY id", "id", "1", "4")
			u.does("rejects", "list", "a", "--class", "rejected").has("id")
			u.does("doctor")
		})
	}
}
