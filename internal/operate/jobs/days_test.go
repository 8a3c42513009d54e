package jobs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

const holidays = "columns: [{name: day, type: date}, {name: working, type: bool}]\nkey: day\n"

func TestFaultsInCalendarsAndWaitsAreNamed(t *testing.T) {
	const dated = "source: {files: '{date}/{branch}.csv'}\ncolumns: [{name: id, type: int}]\n"
	const undated = "source: {files: '*.csv'}\ncolumns: [{name: id, type: int}]\n"
	for want, files := range map[string]testenv.Files{
		"unknown dictionary":        {project.File: "calendar: f", "feeds/f.yaml": dated},
		"the bool column `working`": {project.File: "calendar: d", "dictionaries/d.yaml": "columns: [{name: day, type: date}]\nkey: day\nrows: []"},
		`did you mean "working"`:    {"feeds/f.yaml": dated + "expect: {days: workng}"},
		"either `every`":            {"feeds/f.yaml": undated + "expect: {days: working}"},
		"are for a dated feed":      {"feeds/f.yaml": undated + "expect: {by: '06:00', since: 2024-03-01}"},
		"{branch: [a, b]}":          {"feeds/f.yaml": dated + "expect: {captures: {city: [hz]}}"},
		"f has no business dates":   {"feeds/f.yaml": undated, "jobs/j.yaml": "steps: [{wait_days: f}]"},
		"no feed is dated":          {"feeds/f.yaml": undated, "jobs/j.yaml": "steps: [{wait_days: all}]"},
		"is for a `wait_days`":      {"feeds/f.yaml": dated, "jobs/j.yaml": "steps: [{load: f, until: '06:00'}]"},
	} {
		_, err := project.Load(testenv.New(t, files).Dir)
		assert.Check(t, strings.Contains(fmt.Sprint(err), want), "%v, want %s", err, want)
	}
}

func TestWhatReadsAFeedGoesAfterTheWaitForIt(t *testing.T) {
	p := testenv.New(t, testenv.Files{
		project.File: "calendar: holidays", "dictionaries/holidays.yaml": holidays + "rows: [[2024-01-01, false]]",
		"feeds/f.yaml": "source: {files: '{date}.csv'}\ncolumns: [{name: id, type: int}]\nexpect: {days: working}",
		"jobs/j.yaml":  "steps: [{check: 'SELECT count() > 0 FROM f'}, {load: f}, {wait_days: f}, {name: other, check: SELECT 1}]",
	}).Load()
	var order []string
	for _, task := range p.Jobs[0].Tasks {
		order = append(order, fmt.Sprint(task.Name, task.AfterNames()))
	}
	slices.Sort(order)
	assert.DeepEqual(t, order, []string{"check[load:f wait_days]", "load:f[wait_days]", "load:holidays[]", "other[]", "wait_days[]"})
}

func TestAScheduleFollowsTheCalendarByTheJobsDay(t *testing.T) {
	b := newBranch(t)
	b.Write(testenv.Files{
		project.File: "timezone: America/New_York\ncalendar: holidays", "dictionaries/holidays.yaml": holidays + "source: {files: holidays.csv}",
		"jobs/night.yaml": "schedule: '30 2 * * *'\ndays: working\nsteps: [{check: \"SELECT yesterday() = '{yesterday}'\"}]",
	})
	b.open(time.Date(2031, 2, 19, 12, 0, 0, 0, b.now().Location())) // a Wednesday
	nights := func(count int) {
		b.clock.Advance(time.Duration(count) * 24 * time.Hour)
		b.tick()
	}
	b.tick()
	nights(1)
	b.Write(testenv.Files{"holidays.csv": "day,working\n2031-02-21,false\n2031-02-23,true\n"})
	for range 6 {
		nights(1)
	}
	nights(5) // no server is up from Thursday to Monday
	runs, err := b.Stores.Control.JobRuns(t.Context(), "night", 100)
	b.must(err)
	var ran []string
	for _, run := range slices.Backward(runs) {
		ran = append(ran, fmt.Sprint(run.Day[5:], " ", run.Status))
	}
	assert.DeepEqual(t, ran, []string{"02-19 failed", "02-20 succeeded", "02-23 succeeded", "02-24 succeeded", "02-25 succeeded", "02-28 succeeded"})
	assert.Assert(t, strings.Contains(runs[len(runs)-1].Reason, "the calendar has no entries"))
}
