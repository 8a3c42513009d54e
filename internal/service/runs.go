package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/jobs"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Run is one run of a job. Lists leave its steps out.
type Run struct {
	ID        int64      `json:"id"`
	Job       string     `json:"job"`
	Status    string     `json:"status"`
	Slot      *time.Time `json:"slot"`
	Actor     string     `json:"actor"`
	StartedAt *time.Time `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
	Reason    string     `json:"reason"`
	Day       string     `json:"day,omitempty" doc:"Its business date, unless that is just the day before it began."`
	From      string     `json:"from,omitempty" doc:"The first day of the range that it is part of."`
	To        string     `json:"to,omitempty" doc:"The last day of that range."`
	Steps     []Step     `json:"steps,omitempty"`
}

func (a Jobs) runOf(r *control.JobRun) *Run {
	run := &Run{r.ID, r.Job, string(r.Status), a.r.local(r.Slot), r.Actor, a.r.local(&r.StartedAt), a.r.local(r.EndedAt), r.Reason, r.Day, "", "", nil}
	if r.FirstDay != r.LastDay {
		run.From, run.To = r.FirstDay, r.LastDay
	}
	planned := map[string]Step{}
	if job, err := a.r.Project.Job(r.Job); err == nil {
		for _, step := range stepsOf(job) {
			planned[step.Name] = step
		}
	}
	for _, t := range r.Tasks {
		step := Step{t.Name, planned[t.Name].Kind, planned[t.Name].After, string(t.Status), t.Tries,
			a.r.local(t.StartedAt), a.r.local(t.EndedAt), t.Result.Seconds, t.Detail, t.Result.Batches, t.Result.Run, planned[t.Name].Feed, t.Result.Unpublished}
		// The ledger keeps a step that was cut short as pending, for a resume to take up.
		if r.Status == control.Cancelled && t.Status == control.Pending {
			step.Status = string(control.Cancelled)
		}
		if t.StartedAt != nil {
			step.EndedAt = cmp.Or(step.EndedAt, run.EndedAt)
		}
		run.Steps = append(run.Steps, step)
	}
	return run
}

// Runs lists a job's runs, newest first.
func (a Jobs) Runs(ctx context.Context, q *Named) (*List[Run], error) {
	if _, err := a.job(q.Name); err != nil {
		return nil, err
	}
	found, err := a.r.control.JobRuns(ctx, q.Name, MaxLimit)
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(found))
	for i, r := range found {
		runs[i] = *a.runOf(r)
	}
	return pageOf(runs, &q.Page)
}

func (a Jobs) jobRun(ctx context.Context, id int64) (*control.JobRun, error) {
	if err := a.r.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	run, err := a.r.control.JobRun(ctx, id)
	if _, unknown := errors.AsType[project.UsageError](err); unknown {
		return nil, notFound("request.run_not_found", "run", id)
	}
	return run, err
}

// Run gives a run with its steps.
func (a Jobs) Run(ctx context.Context, id int64) (*Run, error) {
	run, err := a.jobRun(ctx, id)
	if err != nil {
		return nil, err
	}
	return a.runOf(run), nil
}

// LogLine is an entry of a run's log.
type LogLine struct {
	At      *time.Time `json:"at"`
	Step    string     `json:"step"`
	Message string     `json:"message"`
}

// Log lists a run's log.
func (a Jobs) Log(ctx context.Context, q *Numbered) (*List[LogLine], error) {
	if _, err := a.jobRun(ctx, q.ID); err != nil {
		return nil, err
	}
	found, err := a.r.control.JobLog(ctx, q.ID)
	if err != nil {
		return nil, err
	}
	lines := make([]LogLine, len(found))
	for i, line := range found {
		lines[i] = LogLine{a.r.local(&line.At), line.Task, line.Message}
	}
	return pageOf(lines, &q.Page)
}

// RunDates are the business dates that a job is to run for. Without any, it takes all that is new.
type RunDates struct {
	Date string `query:"date" doc:"Takes only this business date."`
	From string `query:"from" doc:"With to, runs for each day in turn. A range that has stopped goes on where it did."`
	To   string `query:"to" doc:"The last day, included."`
}

// Start queues a run, which a server takes up within a second. Of a range it is the first, and each success queues the next.
func (a Jobs) Start(ctx context.Context, name string, asked RunDates) (*Run, error) {
	job, err := a.job(name)
	if err != nil {
		return nil, err
	}
	dates, err := jobs.ParseDates(asked.Date, asked.From, asked.To)
	if err != nil {
		return nil, err
	}
	run, err := a.r.app.Jobs.FirstRun(ctx, job, a.r.Who.Name, dates)
	if fault, is := errors.AsType[days.CalendarFault](err); is {
		return nil, Refused{fault}
	} else if err != nil {
		return nil, err
	}
	run.StartedAt = cmp.Or(run.StartedAt, time.Now())
	return a.queue(ctx, "run job", run)
}

// Resume queues a run that has failed or was cancelled. The steps that succeeded are not repeated.
func (a Jobs) Resume(ctx context.Context, id int64) (*Run, error) {
	run, err := a.jobRun(ctx, id)
	if err != nil {
		return nil, err
	} else if run.Status != control.Failed && run.Status != control.Cancelled {
		return nil, Refused{message.Error("job.cannot_resume", "run", id, "status", run.Status)}
	} else if _, err := a.job(run.Job); err != nil {
		return nil, err
	}
	return a.queue(ctx, "resume job", run)
}

func (a Jobs) queue(ctx context.Context, action string, run *control.JobRun) (*Run, error) {
	err := a.r.change(ctx, action, run.Job, strings.Join(slices.Compact([]string{run.FirstDay, run.LastDay}), " to "), func(ctx context.Context) error {
		schedules, err := a.r.control.JobSchedules(ctx)
		if err != nil || schedules[run.Job].Open {
			return cmp.Or(err, message.Error("job.run_not_ended", "job", run.Job))
		}
		return a.r.control.QueueRun(ctx, run)
	})
	return a.runOf(run), err
}

// Cancel asks a run to end, which it does within a moment.
func (a Jobs) Cancel(ctx context.Context, id int64) (*Run, error) {
	run, err := a.jobRun(ctx, id)
	if err == nil {
		err = a.r.change(ctx, "cancel job", run.Job, fmt.Sprint("run ", id), func(ctx context.Context) error { return a.r.app.Jobs.Cancel(ctx, run) })
	}
	if err != nil {
		return nil, err
	}
	return a.Run(ctx, id)
}
