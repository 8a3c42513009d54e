package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
)

const (
	tillColumns = `
columns: [{name: id, type: int}, {name: day, type: date}, {name: org, type: string}, {name: amount, type: int}]
key: id
time: day
`
	standardTill = `source: {files: "${inbox}/*.csv"}` + tillColumns + "filter: org IN ${orgs}\nlookups: [{dictionary: kinds, match: org, take: kind}]\nderive: [{name: fee, type: int, sql: amount * 2}]\n"
	standardFees = "feed: till\nmeasures: [{name: fees, sum: fee}, {name: n, count: '*'}]\n"
)

// TestBranchesRunHeadOfficesStandard has east on HTTP and west on a disk.
func TestBranchesRunHeadOfficesStandard(t *testing.T) {
	t.Parallel()
	hq := newOperator(t, files{
		"decant.yaml":                      "timezone: Asia/Shanghai\nbranches: {names: [east, west]}",
		"feeds/till.yaml":                  "source: {branches: all}" + strings.Replace(tillColumns, "}]", "}, {name: kind, type: string}, {name: fee, type: int}]", 1),
		"standard/dictionaries/kinds.yaml": "columns: [{name: org, type: string}, {name: kind, type: string}]\nkey: org\nrows: [[001, town], [002, town]]",
		"kpis/fees.yaml":                   standardFees + "dimensions: [branch]\nalerts: [{name: high, measure: fees, max: 1}]",
		"reports/all.yaml":                 "sections: [{title: Fees, kpi: fees, from: 2024-01-01, to: 2024-02-28}]",
		"standard/values.yaml":             "inbox: {default: inbox}\norgs: {description: the codes of the outlets}\nat: {default: 0 2 * * *}",
		"standard/feeds/till.yaml":         standardTill,
		"standard/kpis/fees.yaml":          standardFees,
		"standard/models/daily.sql":        "SELECT day, sum(fee) AS fees FROM till WHERE org IN ${orgs} GROUP BY day",
		"standard/reports/daily.yaml":      "sections: [{title: Fees, kpi: fees}]",
		"standard/jobs/night.yaml":         "schedule: ${at}\nsteps: [{pull: true}, {load: all}]",
	})
	s, disk := hq.servesWhenReady(), t.TempDir()
	settings := map[*operator]string{}
	opens := func(name, connection string) *operator {
		token := hq.does("token", "create", "--role", "sender", "--scope", "branch="+name).rows("token")[0]
		u := newOperator(t, files{"decant.yaml": branchSettings(name, token, connection)})
		settings[u] = branchSettings(name, token, connection)
		return u
	}
	setsZone := func(u *operator, zone string) { u.Write(files{"decant.yaml": settings[u] + "\ntimezone: " + zone}) }
	east, west := opens("east", fmt.Sprintf("url: %q", s.url)), opens("west", "")
	gathers := func() {
		east.does("branch", "ship")
		west.does("branch", "ship", "--to", disk)
		hq.does("branch", "receive", "--from", disk)
	}
	const header, monthly = "id,day,org,amount\n", "kpi query fees --grain month --measures fees"

	t.Log("a branch takes a version only with a time zone and its own values")
	hq.does("standard", "publish", "--to", disk, "--note", "first").has("version new", "1 true").says("standard/values.yaml")
	hq.does("standard", "publish").has("version new", "1 false")
	east.exits(exitFailed, "branch", "pull").says("add `timezone: Asia/Shanghai`")
	setsZone(east, "Asia/Shanghai")
	setsZone(west, "PRC")
	east.exits(exitFailed, "branch", "pull").says("version 1 of the standard was not taken", "orgs (the codes of the outlets)")
	hq.does("standard", "status").has("branch version state", "east null refused", "west null unknown").says("the codes of the outlets")
	east.Write(files{"values.yaml": "orgs: [001, \"it's\"]", "inbox/1.csv": header + "1,2024-01-10,001,10\n2,2024-01-10,002,1000\n"})
	west.Write(files{"values.yaml": "\uFEFForgs: [002]\r\ninbox: 收件\r\n", "收件/1.csv": header + "1,2024-01-10,002,20\n"})
	east.does("branch", "pull").has("kind name", "standard 1")
	west.pullsAsADrill(disk)
	west.Write(files{"feeds/till.yaml": "\uFEFF# seen\r\n" + strings.NewReplacer("\n", "\r\n", "amount * 2", "amount*2 /* twice */").Replace(standardTill)})
	east.does("run")
	west.does("run")
	east.sees("SELECT fees FROM daily", "fees", "20")
	gathers()
	hq.does("standard", "status").has("branch version state changed", "east 1 current []", "west 1 current []")
	hq.does(strings.Fields(monthly)...).has("period fees", "2024-01-01 60").hides("differently")

	t.Log("a local edit shows, for the days that were loaded under it")
	east.edits("feeds/till.yaml", "amount * 2", "amount * 3")
	east.Write(files{"inbox/2.csv": header + "3,2024-02-10,001,10\n4,2024-02-10,001,0\n"})
	west.Write(files{"收件/2.csv": header + "2,2024-02-10,002,20\n"})
	east.does("run", "till")
	west.does("run", "till")
	gathers()
	const difference = "the branches computed till differently on 2024-02-10: east ≠ west"
	hq.does("standard", "definitions", "east").says("derive")
	hq.does(strings.Fields(monthly)...).has("period fees computed_differently", "2024-01-01 60 false", "2024-02-01 70 true").says(difference)
	hq.does("sql", "SELECT sum(fee) FROM till").says(difference)
	hq.does("alerts", "--from", "2024-01-01", "--to", "2024-02-28").has("period computed_differently", "2024-02-10 true", "2024-01-10 false")
	api, v := hq.clientOf(s, "--role admin"), hq.logsIn(s, "me", "--role admin")
	api.gets("/kpis/fees").says(difference, `"branches":[["east"],["west"]]`)
	api.gets("/kpis/fees?to=2024-01-31").hides("differently")
	api.gets("/kpis/fees?format=csv").says("computed_differently")
	hq.clientOf(s, "--role analyst --scope branch=west").gets("/kpis/fees").is(http.StatusOK).hides("east", "differently")
	v.opens("/kpis/fees?from=2024-01-01&to=2024-02-28").says(difference)
	v.opens("/reports/all").says("Computed differently", difference)
	v.opens("/standard?branch=east&version=1").says("feeds/till.yaml", "derive", "first", "amount * 2")

	t.Log("the edit is overwritten only with consent, and stored data is lost only with consent")
	hq.Write(files{"standard/feeds/till.yaml": standardTill + "description: Tills", "standard/kpis/more.yaml": standardFees})
	v.posts("/standard/publish", "note", "second").says("Version 2 is published")
	east.exits(exitFailed, "jobs", "run", "night").says("feeds/till.yaml was changed both at the branch and at head office")
	if _, err := os.Stat(filepath.Join(east.Dir, "kpis/more.yaml")); err == nil {
		t.Error("a part of the refused version was taken")
	}
	hq.types("status").says("version 2 of the standard was not taken")
	_, place, _ := strings.Cut(east.does("branch", "pull", "--replace").stderr, "its copy is ")
	kept, err := os.ReadFile(filepath.Join(east.Dir, strings.TrimSpace(place)))
	if err != nil || !strings.Contains(string(kept), "amount * 3") {
		t.Errorf("the copy has %q: %v", kept, err)
	}
	hq.Write(files{"standard/feeds/till.yaml": strings.Replace(standardTill, "{name: fee, type: int", "{name: fee, type: string", 1), "standard/kpis/fees.yaml": "feed: till\nmeasures: [{name: n, count: '*'}]"})
	hq.Remove("standard/kpis/more.yaml")
	hq.Remove("standard/models/daily.sql")
	api.calls("POST /standard/versions", "{}").is(http.StatusOK).says(`"version":3`)
	east.exits(exitFailed, "branch", "pull").says("stored data of till could be lost")
	api.gets("/standard/branches").data().has("branch version state", "east 2 refused", "west 1 behind")
	hq.does("standard", "show", "1").says("amount * 2").hides("Tills")

	t.Log("reprocessing ends the difference, and a changed KPI is one for all days")
	east.does("reprocess", "till", "--from", "2024-02-01", "--to", "2024-02-28").has("unchanged", "1")
	west.edits("kpis/fees.yaml", "sum: fee", "sum: amount")
	gathers()
	hq.does("kpi", "query", "fees", "--measures", "n").hides("differently")
	hq.does(strings.Fields(monthly)...).has("fees computed_differently", "60 true", "60 true").says("computed fees.fees differently from 2024-01-10 to 2024-02-10").hides("computed till")

	t.Log("a filter that leaves no row of a day is a difference too")
	west.edits("feeds/till.yaml", "filter: org", "filter: amount > 99 AND org")
	east.Write(files{"inbox/3.csv": header + "5,2024-03-10,001,10\n"})
	west.Write(files{"收件/3.csv": header + "3,2024-03-10,002,20\n"})
	east.does("run", "till")
	west.does("run", "till")
	gathers()
	hq.does("kpi", "query", "fees", "--measures", "n").says("computed till differently on 2024-03-10")

	t.Log("days that only one branch has are marked too, where the notice names them")
	west.edits("feeds/till.yaml", "amount > 99", "amount > 98")
	east.Write(files{"inbox/3b.csv": header + "950,2024-03-20,001,10\n"})
	west.Write(files{"收件/3b.csv": header + "930,2024-03-21,002,200\n"})
	east.does("run", "till")
	west.does("run", "till")
	gathers()
	hq.does(strings.Fields("kpi query fees --measures n --grain day --from 2024-03-20 --to 2024-03-21")...).has("n computed_differently", "1 true", "1 true").says("from 2024-03-20 to 2024-03-21")

	t.Log("so are an edited entry of the standard's dictionary, and another time zone")
	west.edits("feeds/till.yaml", "amount > 98 AND ", "")
	loadsBoth := func(month string) {
		east.Write(files{"inbox/" + month + ".csv": header + month + "0,2024-0" + month + "-10,001,10\n"})
		west.Write(files{"收件/" + month + ".csv": header + month + "0,2024-0" + month + "-10,002,20\n"})
		east.does("run", "till")
		west.does("run", "till")
		gathers()
	}
	east.does("dict", "set", "kinds", "org=001", "kind=county")
	loadsBoth("4")
	hq.does("sql", "SELECT kind FROM till WHERE id = 40 ORDER BY branch").has("kind", "county", "town").says("computed till differently on 2024-04-10")
	hq.does("standard", "definitions", "east").says("entries")
	east.does("dict", "reset", "kinds", "org=001")
	setsZone(west, "UTC")
	west.does("rebuild", "till")
	loadsBoth("5")
	hq.does("kpi", "query", "fees", "--measures", "n", "--from", "2024-05-01", "--to", "2024-05-31").says("computed till differently on 2024-05-10")
	hq.does("standard", "definitions", "west").says("decant.yaml", "timezone")
	hq.does("standard", "definitions", "east").hides("entries", "timezone")
	hq.types("status").says("another time zone or calendar")

	t.Log("an earlier version is published again")
	folder := filepath.Join(hq.Dir, "standard")
	hq.exits(exitUsage, "standard", "show", "1", "--to", folder).says("is not empty")
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	hq.does("standard", "show", "1", "--to", folder).has("version files", "1 7")
	hq.does("standard", "publish")
	if digests := hq.does("standard", "list").rows("digest"); len(digests) != 4 || digests[0] != digests[3] {
		t.Errorf("the versions have the digests %v, want the first again as the fourth", digests)
	}
}

// pullsAsADrill pulls as a restored copy of the branch, whose definitions head office must not take for the branch's.
func (u *operator) pullsAsADrill(disk string) {
	_, stores := u.Open()
	must(u.t, stores.Control.RecordBackup(u.t.Context(), control.BackupRecord{Task: control.ShippingPause}))
	u.does("branch", "pull", "--from", disk)
	if sent, _ := filepath.Glob(filepath.Join(disk, "*", "inventory")); sent != nil {
		u.t.Errorf("the drill has reported its definitions in %v", sent)
	}
	must(u.t, stores.Control.ResumeShipping(u.t.Context()))
}
