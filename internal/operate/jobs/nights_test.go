package jobs

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/kpi"
)

// office is a project with two servers, on a clock that the ledger follows too.
type office struct {
	*testenv.Project
	*Runner
	t     *testing.T
	clock *clockwork.FakeClock
	job   *project.Job
}

func newBranch(t *testing.T) *office {
	b := &office{t: t, Project: testenv.New(t, testenv.Files{
		"decant.yaml": "timezone: America/New_York\nretention: {stg: 1d, dw: 1mo}",
		"feeds/sales.yaml": `source: {files: inbox/*.csv}
columns: [{name: id, type: int}, {name: day, type: date}]
time: day
max_rejects: 50%`,
		"jobs/night.yaml": `schedule: "30 2 * * *"
steps: [{load: all}, {archive: all}]`,
	})}
	b.open(time.Date(2031, 2, 20, 12, 0, 0, 0, b.Load().Zone))
	return b
}

// open reads the project, and sets the clock.
func (b *office) open(now time.Time) {
	p, stores := b.Open()
	kpis, loader, err := kpi.Open(b.t.Context(), p, stores, feedtx.Options{Now: b.now})
	b.must(err)
	b.clock, b.job = clockwork.NewFakeClockAt(now), p.Jobs[0]
	b.Runner = &Runner{Project: p, Stores: stores, Loader: loader, KPIs: kpis, Clock: b.clock, Say: func(*control.JobRun, control.JobLine) {}}
}

func (b *office) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *office) now() time.Time { return b.clock.Now().In(b.Runner.Project.Zone) }

// tick has both servers do what is due.
func (b *office) tick() {
	due, err := b.Due(b.t.Context())
	b.must(err)
	if len(due) == 0 {
		return
	}
	var servers sync.WaitGroup
	for range 2 {
		servers.Go(func() {
			if err := b.RunDue(b.t.Context(), b.job); err != nil {
				b.t.Error(err)
			}
		})
	}
	servers.Wait()
}

func (b *office) counts(what, from string, want int) {
	b.t.Helper()
	if got, err := b.Stores.Warehouse.Count(b.t.Context(), from); err != nil || got != int64(want) {
		b.t.Fatalf("at %s there are %d %s, want %d: %v", b.now(), got, what, want, err)
	}
}

func TestFortyNights(t *testing.T) {
	const failure, outageFrom, outageTo, held = "02-25", "03-03", "03-05", "03-14"
	b := newBranch(t)
	name, ctx := b.Name, t.Context()
	scratch := fmt.Sprintf(`(SELECT DISTINCT 1 FROM system.tables WHERE startsWith(database, '%s_') AND match(name, '@\\d+@'))`, name)
	b.Write(testenv.Files{"inbox/old.csv": "id,day\n0,2031-01-15\n"})
	var slots []string
	// rejected has when each night's one reject was loaded, and inDW counts the rows of each month.
	var rejected []time.Time
	inDW, waiting := map[time.Month]int{time.January: 1}, 0
	for range 40 {
		night := b.now().AddDate(0, 0, 1)
		day, file := night.Format("01-02"), "inbox/"+night.Format("01-02")+".csv"
		good, down := fmt.Sprintf("id,day\n1,%s\n2,%[1]s\nbad,%[1]s\n", night.Format(time.DateOnly)), day >= outageFrom && day <= outageTo
		b.Write(testenv.Files{file: map[string]string{failure: "wrong,header\n", held: "id,day\nbad,bad\n"}[day]})
		if day != failure && day != held {
			b.Write(testenv.Files{file: good})
		}
		for b.now().Day() != night.Day() || b.now().Hour() < 12 {
			if !down {
				b.tick()
			}
			b.clock.Advance(30 * time.Minute)
		}
		if day != held {
			inDW[night.Month()], waiting = inDW[night.Month()]+2, waiting+1
		}
		switch day {
		case failure:
			b.Write(testenv.Files{file: good})
			runs, err := b.Stores.Control.JobRuns(ctx, "night", 1)
			b.must(err)
			if runs[0].Status != control.Failed {
				t.Fatalf("the run is %s", runs[0].Status)
			}
			b.must(b.Stores.Control.QueueRun(ctx, runs[0]))
			b.tick()
		case outageTo:
			b.tick()
		case held:
			b.Remove(file)
			b.must(b.Expire(ctx))
		}
		if down && day != outageTo {
			continue
		}
		slots = append(slots, day+map[bool]string{true: " 03:00 ", false: " 02:30 "}[day == "03-09"]+map[bool]string{true: "failed", false: "succeeded"}[day == held || day == "03-15"])
		ranAt := map[bool]time.Time{true: b.now(), false: b.job.Schedule.Next(b.now().Add(-12 * time.Hour))}[day == failure || day == outageTo]
		rejected, waiting = append(rejected, slices.Repeat([]time.Time{ranAt}, waiting)...), 0
		// The night's run has purged what was a month old by its start, and archived each month that has been over for one.
		rejected = slices.DeleteFunc(rejected, func(at time.Time) bool { return !at.AddDate(0, 1, 0).After(ranAt) })
		delete(inDW, night.Month()-2)
		b.counts("rejects", name+"_ods.rejects", len(rejected))
		b.counts("rows in DW", name+"_dw.sales", inDW[1]+inDW[2]+inDW[3]+inDW[4])
		b.counts("batches in ODS_TMP or STG", scratch, map[bool]int{true: 1}[day == held])
	}
	runs, err := b.Stores.Control.JobRuns(ctx, "night", 100)
	b.must(err)
	var ran []string
	for _, run := range slices.Backward(runs) {
		ran = append(ran, fmt.Sprint(run.Slot.In(b.now().Location()).Format("01-02 15:04 "), run.Status))
	}
	if !slices.Equal(ran, slots) || len(ran) != 38 {
		t.Errorf("the runs were\n%q, want\n%q", ran, slots)
	}
	if files, err := archive.New(b.Runner.Project, b.Stores, b.Loader.Feeds).List(ctx); err != nil || len(files) != 2 || files[0].Rows+files[1].Rows != 1+2*8 {
		t.Errorf("the archive has %+v: %v", files, err)
	}
}
