package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAProjectWithoutAJobGetsASoundNight(t *testing.T) {
	t.Parallel()
	u := newStall(t, files{"inbox/1.csv": header + "1,2024-01-01,5\n"})
	u.does("jobs", "list").has("job schedule status", "nightly 0 2 * * * null")
	u.does("jobs", "show", "nightly").has("step after", "load:shops []", `load:sales ["load:shops"]`, `kpi_test ["load:sales"]`, `archive ["load:shops","load:sales"]`)
	u.does("run", "nightly").has("feed status loaded", "shops published 1", "sales published 1")
	u.does("jobs", "show", "nightly").has("status", slices.Repeat([]string{"succeeded"}, 4)...)
	u.does("status").says("run 1 succeeded", "batch 2: 1 read, 1 loaded")

	t.Log("a held dictionary blocks its feed, and is not tried again")
	u.Write(files{"shops.csv": "shop,city\n1,Ningbo\n1,Wuxi\n", "inbox/2.csv": header + "2,2024-01-01,5\n"})
	u.exits(exitFailed, "jobs", "run", "nightly").has("status tries", "failed 1", "blocked 0", "succeeded 1", "succeeded 1")
	if got := u.exits(exitFailed, "status").says("decant jobs resume nightly").rows("state kind name"); got[0] != "failing job nightly" || got[1] != "held batch 3 of shops" {
		t.Errorf("status: %q", got)
	}
	u.Write(files{"shops.csv": "shop,city\n1,Wuxi\n"})
	u.does("jobs", "resume", "nightly").has("run status tries", "2 succeeded 2", "2 succeeded 1", "2 succeeded 1", "2 succeeded 1")
	u.does("status")
	u.exits(exitUsage, "jobs", "resume", "nightly").says("nothing to resume")
	u.does("jobs", "logs", "2").says("is held", "resumed")
}

func TestEachKindOfStepDoesItsWork(t *testing.T) {
	t.Parallel()
	u := newStall(t, files{"inbox/1.csv": header + "1,2024-01-01,5\n2,2024-01-01,x\n3,2024-01-02,1\n", "ready.flag": "",
		"jobs/reports.yaml": `steps:
  - export: {kpi: takings, by: city, out: out/takings.csv}
  - export: {sql: "SELECT '=1' AS text, count() AS n FROM sales", out: out/n.json}
  - export: {rejects: sales, out: "out/rejects-{date}.csv"}`,
		"jobs/night.yaml": `steps:
  - {name: sane, check: "SELECT sum(amount) = 6 FROM sales"}
  - {name: ready, wait_file: "*.flag"}
  - {name: dawn, wait_until: "00:00"}
  - {load: sales, after: [ready, dawn]}
  - {reconcile: sales}
  - {job: reports, if: "load.loaded = 2 AND load.rejected_share > 0.3 AND load.status = 'succeeded'"}
  - {name: quiet, kpi_test: all, if: load.rejected = 0}`})
	u.does("validate")
	u.does("jobs", "run", "night").has("step status", "ready succeeded", "dawn succeeded", "load:shops succeeded", "load:sales succeeded",
		"sane succeeded", "reconcile succeeded", "job succeeded", "quiet skipped")
	if got := u.read("out/takings.csv") + u.read("out/n.json"); !strings.Contains(got, "Ningbo,5.00") || !strings.Contains(got, `"n":2`) {
		t.Errorf("the reports are %s", got)
	}
	u.does("jobs", "show", "reports").says("1 row(s) for out/rejects-20")
	u.does("jobs", "list").has("job status", "night succeeded", "reports succeeded", "archive null")

	u.Write(files{"jobs/night.yaml": "steps: [{check: SELECT count() = 9 FROM sales}, {check: SELECT id FROM sales}, {wait_file: never, timeout: 1s}]"})
	u.exits(exitFailed, "jobs", "run", "night").says("this is not true: SELECT count() = 9", "must give one value", "within its timeout of 1s")
}

func TestValidateRefusesAJobThatCannotRun(t *testing.T) {
	t.Parallel()
	u := newStall(t, nil)
	for job, want := range map[string]string{
		"steps: [{name: a, load: all, after: b}, {name: b, backup: true, after_end: a}]": "in a circle: a → b → a",
		"steps: [{job: j}]":                                      "in a circle: j → j",
		"steps: [{load: sale}]":                                  `did you mean "sales"`,
		"steps: [{load: all, after: lod}]":                       `unknown step "lod"`,
		"steps: [{load: all, backup: true}]":                     "a step does one thing",
		"schedule: 0 2 30 2 *\nsteps: [{load: all}]":             "jobs/j.yaml:1: write a schedule",
		"steps:\n- load: all\n- {backup: true, if: load.laoded}": "jobs/j.yaml:3:",
		"steps: [{check: SELECT nope FROM sales}]":               "nope",
		"steps: [{check: SELECT file('x') = ''}]":                "file",
		"steps: [{export: {kpi: takings, by: x, out: a.csv}}]":   `choose from "city"`,
		"steps: [{export: {kpi: takings, out: a.pdf}}]":          "ends in .csv",
	} {
		u.Write(files{"jobs/j.yaml": job})
		u.exits(exitUsage, "validate").says(want)
	}
	u.Write(files{"jobs/j.yaml": "steps: [{backup: true}]"})
	u.does("validate").says("no job loads this feed")
}

func TestTwoServersShareTheSlotsAndTakeOrders(t *testing.T) {
	t.Parallel()
	u := newStall(t, files{"jobs/tick.yaml": "every: 1s\nsteps: [{check: SELECT true}]", "jobs/stuck.yaml": "every: 1s\nsteps: [{wait_file: never}]"})
	first, second := u.serves(), u.serves()
	eventually(t, "three slots have run", func() bool { return len(u.does("jobs", "list", "tick").rows("run")) >= 3 })
	u.does("jobs", "pause", "stuck").has("paused", "true")
	u.exits(exitFailed, "jobs", "run", "stuck").says("job stuck is running")
	u.does("jobs", "cancel", "stuck")
	u.does("jobs", "list", "stuck").has("status", "cancelled")
	u.does("jobs", "resume", "stuck").has("paused", "false")
	eventually(t, "the job goes on", func() bool { return len(u.does("jobs", "list", "stuck").rows("run")) == 2 })
	first.stop()
	second.stop()
	u.does("jobs", "list", "stuck").has("status", "cancelled", "queued")
	slots := u.does("jobs", "list", "tick", "--last", "1000").rows("slot")
	if started := strings.Count(first.String()+second.String(), `msg=started job=tick`); started == 0 || started > 2*len(slots) || len(slices.Compact(slices.Clone(slots))) != len(slots) {
		t.Errorf("%d starts of runs and steps for the slots %q", started, slots)
	}
}

func TestAKilledRunGoesOnAtItsStep(t *testing.T) {
	t.Parallel()
	s := siteOf(t, files{"feeds/orders.yaml": orders, "jobs/outer.yaml": "steps: [{job: inner}]",
		"jobs/inner.yaml": "steps: [{load: orders}, {wait_file: go, after: load}]"})
	s.Write(files{"inbox/1.csv": header + "1,2024-01-01,1\n"})
	run := s.start("jobs", "run", "outer")
	s.await("EXISTS (SELECT FROM job_tasks WHERE name = 'wait_file' AND status = 'running')")
	run.kill()
	s.Write(files{"go": "", "inbox/2.csv": header + "2,2024-01-01,1\n"})
	server := s.start("serve", "--listen", "0")
	s.await("(SELECT bool_and(status = 'succeeded') AND count(*) = 2 FROM job_runs WHERE job != 'archive')")
	_ = server.Process.Signal(os.Interrupt)
	server.ends(exitDone)
	s.start("jobs", "show", "inner").ends(exitDone).has("step tries", "load 1", "wait_file 2")
	s.start("sql", "SELECT id FROM orders").ends(exitDone).has("id", "1")
}
