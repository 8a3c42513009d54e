// Package status takes the morning's look: what ran, what is late, held or failing, and what to do.
package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/stores"
	"github.com/decant-etl/decant/layers"
)

// State is how something stands.
type State string

// The states, gravest first. Those up to Warning need a person.
const (
	Failing State = "failing"
	Held    State = "held"
	Late    State = "late"
	Warning State = "warning"
	Running State = "running"
	Paused  State = "paused"
	Idle    State = "idle"
	OK      State = "ok"
)

var states = []State{Failing, Held, Late, Warning, Running, Paused, Idle, OK}

// NeedsCare tells whether a person should look.
func (s State) NeedsCare() bool { return slices.Index(states, s) <= slices.Index(states, Warning) }

// Finding is how one job, feed, batch or store stands.
type Finding struct {
	// Kind is job, feed, batch, branch, day, store or server.
	Kind, Name string
	// Feed and Batch are set where it is about one.
	Feed  string
	Batch int64
	State State
	// At is when it last ran, or since when it is so. It may be zero.
	At     time.Time
	Detail string
	// Advice says what to do, if anything.
	Advice string
	// Topic tells apart the findings on one subject. Occasion changes when the trouble has happened anew.
	Topic, Occasion string
	// Used and Size are the bytes of a disk.
	Used, Size int64
}

// Subject names what the finding is about.
func (f Finding) Subject() string { return f.Kind + " " + f.Name }

const (
	// patience is how long after its due time a job that has not started is late.
	patience = 10 * time.Minute
	// alertsFor is how long a stream's alert is shown.
	alertsFor = 24 * time.Hour
	minute    = "2006-01-02 15:04"
)

// Survey looks at one project.
type Survey struct {
	Project *project.Project
	Stores  *stores.Stores
	Loader  *layers.Loader
}

// Findings gives the gravest first. Whole is false if a store could not be asked, which is a finding too.
func (s Survey) Findings(ctx context.Context, now time.Time) (findings []Finding, whole bool) {
	findings, whole = s.ofStores(ctx), true
	for _, look := range []func(context.Context, time.Time) ([]Finding, error){s.ofJobs, s.ofFeeds, s.ofBatches, s.ofBranches, s.ofServer, s.ofRejects} {
		found, err := look(ctx, now)
		if findings = append(findings, found...); err == nil {
			continue
		}
		if whole = false; !slices.ContainsFunc(findings, func(f Finding) bool { return f.Kind == "store" && f.State == Failing }) {
			findings = append(findings, Unreachable(err))
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return slices.Index(states, a.State) - slices.Index(states, b.State) })
	return findings, whole
}

// Unreachable is the finding that the stores do not answer.
func Unreachable(err error) Finding {
	return Finding{Kind: "store", Name: "connection", State: Failing, Detail: err.Error(), Advice: "decant doctor"}
}

func (s Survey) ofStores(ctx context.Context) (findings []Finding) {
	for _, check := range s.Stores.Examine(ctx) {
		f := Finding{Kind: "store", Name: check.Check, State: OK, Detail: check.Detail, Used: check.Used, Size: check.Size}
		if check.Err != nil {
			f.State, f.Detail, f.Advice = Failing, check.Err.Error(), "decant doctor"
		}
		if check.Err != nil && check.Room {
			f.State, f.Advice = Warning, "free some room, or shorten `retention` and run: decant archive run"
		}
		findings = append(findings, f)
	}
	return findings
}

func (s Survey) ofJobs(ctx context.Context, now time.Time) (findings []Finding, err error) {
	schedules, err := s.Stores.Control.JobSchedules(ctx)
	if err != nil {
		return nil, err
	}
	for _, job := range s.Project.Jobs {
		runs, err := s.Stores.Control.JobRuns(ctx, job.Name, 2)
		if err != nil {
			return nil, err
		}
		schedule, last := schedules[job.Name], Finding{Kind: "job", Name: job.Name, State: Idle, Detail: "it has not run yet"}
		going := len(runs) > 0 && runs[0].EndedAt == nil
		if going {
			f, err := s.ofOpenRun(ctx, runs[0], now)
			if err != nil {
				return nil, err
			}
			findings, runs = append(findings, f), runs[1:]
		}
		if len(runs) > 0 && runs[0].EndedAt != nil {
			last = s.ofEndedRun(runs[0])
		}
		switch due := schedule.Due; {
		case schedule.Paused && !last.State.NeedsCare():
			last.State, last.Advice = Paused, "decant jobs resume "+job.Name
		case job.Schedule == nil || schedule.Paused:
		case due == nil:
			last.Advice = cmp.Or(last.Advice, "decant serve keeps its schedule")
		case now.Sub(*due) > patience && (!going || job.Schedule.Next(*due).Before(now)):
			findings = append(findings, Finding{Kind: "job", Name: job.Name, Topic: "due", State: Late, At: *due, Detail: "it was due, and has not started",
				Advice: map[bool]string{true: "its last run has not ended: decant jobs show " + job.Name, false: "start decant serve"}[going]})
		case !last.State.NeedsCare():
			last.Detail += "; next at " + due.In(s.Project.Zone).Format(minute)
		}
		// A failure stands until a run has succeeded.
		if !going || last.State.NeedsCare() {
			findings = append(findings, last)
		}
	}
	return findings, nil
}

func (s Survey) ofOpenRun(ctx context.Context, run *control.JobRun, now time.Time) (Finding, error) {
	f := Finding{Kind: "job", Name: run.Job, Topic: "open", State: Running, At: run.StartedAt, Detail: fmt.Sprintf("run %d is %s", run.ID, run.Status)}
	attended, err := s.Stores.Control.JobAttended(ctx, run.Job)
	if !attended && now.Sub(run.StartedAt) > patience {
		f.State, f.Detail = Late, fmt.Sprintf("run %d has not ended, and no process is working on it", run.ID)
		f.Advice = "start decant serve, or: decant jobs resume " + run.Job
	}
	return f, err
}

func (s Survey) ofEndedRun(run *control.JobRun) Finding {
	f := Finding{Kind: "job", Name: run.Job, State: OK, At: *run.EndedAt}
	f.Detail = fmt.Sprintf("run %d succeeded in %s", run.ID, run.EndedAt.Sub(run.StartedAt).Round(time.Second))
	if run.Status != control.Succeeded {
		f.State, f.Detail, f.Occasion = Failing, fmt.Sprintf("run %d %s: %s", run.ID, run.Status, run.Reason), s.dayOf(f.At)
		f.Advice = fmt.Sprintf("decant jobs logs %s; mend the cause; decant jobs resume %[1]s", run.Job)
	}
	if run.Status == control.Cancelled {
		f.State = Warning
	}
	return f
}

// dayOf keeps what fails every minute to one notice a day.
func (s Survey) dayOf(t time.Time) string { return t.In(s.Project.Zone).Format(time.DateOnly) }

func (s Survey) ofFeeds(ctx context.Context, now time.Time) (findings []Finding, err error) {
	warnings, err := s.Loader.Warnings(ctx, now)
	if err != nil {
		return nil, err
	}
	for _, w := range warnings {
		findings = append(findings, Finding{Kind: "feed", Name: w.Feed, Feed: w.Feed, Topic: "expect", State: Late, Detail: w.Message, Advice: "ask its sender; decant connections test"})
	}
	for _, feed := range s.Project.Feeds {
		last, err := s.Stores.Control.LastLoad(ctx, feed.Name)
		if err != nil {
			return nil, err
		}
		f := Finding{Kind: "feed", Name: feed.Name, Feed: feed.Name, State: Idle, Detail: "nothing is loaded yet"}
		if last != nil {
			f.State, f.At, f.Batch = OK, *last.EndedAt, last.ID
			f.Detail = fmt.Sprintf("batch %d: %s read, %s loaded, %s rejected", last.ID, humanize.Comma(last.Counts.Read), humanize.Comma(last.Counts.Loaded), humanize.Comma(last.Counts.Rejected))
		}
		if last != nil && last.Status == control.Failed {
			f.State, f.Detail, f.Occasion = Failing, fmt.Sprintf("batch %d failed: %s", last.ID, last.Reason), s.dayOf(f.At)
			f.Advice = "mend the cause; decant run " + feed.Name
		}
		if f.State == Failing || !feed.Dictionary && !slices.ContainsFunc(warnings, func(w layers.Warning) bool { return w.Feed == feed.Name }) {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func (s Survey) ofBatches(ctx context.Context, now time.Time) (findings []Finding, err error) {
	held, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Status: control.Held})
	if err != nil {
		return nil, err
	}
	for _, b := range held {
		findings = append(findings, Finding{Kind: "batch", Name: fmt.Sprintf("%d of %s", b.ID, b.Feed), Feed: b.Feed, Batch: b.ID, State: Held, At: b.StartedAt, Detail: b.Reason,
			Advice: fmt.Sprintf("decant batches show %d; then mend and run again, or release or discard it", b.ID)})
	}
	alerts, err := s.Stores.Control.Alerts(ctx, now.Add(-alertsFor))
	for _, a := range alerts {
		findings = append(findings, Finding{Kind: "feed", Name: a.Feed, Feed: a.Feed, Batch: a.Batch, Topic: "alert", State: Warning, At: a.At,
			Detail: strings.TrimPrefix(a.Notice, control.Alert), Advice: fmt.Sprintf("decant batches show %d", a.Batch)})
	}
	return findings, err
}

func (s Survey) ofServer(ctx context.Context, _ time.Time) (findings []Finding, err error) {
	troubles, err := s.Stores.Control.Troubles(ctx)
	for _, t := range troubles {
		findings = append(findings, Finding{Kind: "server", Name: "cannot " + t.What, State: Failing, At: t.Since, Detail: t.Error, Advice: "mend the cause; it is tried again by itself"})
	}
	return findings, err
}

func (s Survey) ofRejects(ctx context.Context, now time.Time) (findings []Finding, err error) {
	for _, feed := range s.Project.Feeds {
		w, err := s.Loader.PurgeWarning(ctx, feed, now)
		if err != nil {
			return nil, err
		} else if w != nil {
			findings = append(findings, Finding{Kind: "feed", Name: feed.Name, Feed: feed.Name, Topic: "purge", State: Warning, Detail: w.String(),
				Advice: fmt.Sprintf("decant rejects export %s --out fix.xlsx", feed.Name)})
		}
	}
	return findings, nil
}
