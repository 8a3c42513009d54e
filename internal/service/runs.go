package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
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
	Steps     []Step     `json:"steps,omitempty"`
}

func (v *Visit) runOf(r *control.JobRun) *Run {
	run := &Run{r.ID, r.Job, string(r.Status), v.local(r.Slot), r.Actor, v.local(&r.StartedAt), v.local(r.EndedAt), r.Reason, nil}
	planned := map[string]Step{}
	if job, err := v.Project.Job(r.Job); err == nil {
		for _, step := range stepsOf(job) {
			planned[step.Name] = step
		}
	}
	for _, t := range r.Tasks {
		run.Steps = append(run.Steps, Step{t.Name, planned[t.Name].Kind, planned[t.Name].After, string(t.Status), t.Tries,
			v.local(t.StartedAt), v.local(t.EndedAt), t.Result.Seconds, t.Detail, t.Result.Batches, t.Result.Run})
	}
	return run
}

// Runs lists a job's runs, newest first.
func (v *Visit) Runs(ctx context.Context, q *Named) (*List[Run], error) {
	if _, err := v.job(q.Name); err != nil {
		return nil, err
	}
	found, err := v.control.JobRuns(ctx, q.Name, MaxLimit)
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(found))
	for i, r := range found {
		runs[i] = *v.runOf(r)
	}
	return pageOf(runs, &q.Page)
}

func (v *Visit) jobRun(ctx context.Context, id int64) (*control.JobRun, error) {
	if err := v.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	run, err := v.control.JobRun(ctx, id)
	if _, unknown := errors.AsType[project.UsageError](err); unknown {
		return nil, NotFound(fmt.Sprint("there is no run ", id))
	}
	return run, err
}

// JobRun gives a run with its steps.
func (v *Visit) JobRun(ctx context.Context, id int64) (*Run, error) {
	run, err := v.jobRun(ctx, id)
	if err != nil {
		return nil, err
	}
	return v.runOf(run), nil
}

// LogLine is an entry of a run's log.
type LogLine struct {
	At      *time.Time `json:"at"`
	Step    string     `json:"step"`
	Message string     `json:"message"`
}

// Log lists a run's log.
func (v *Visit) Log(ctx context.Context, q *Numbered) (*List[LogLine], error) {
	if _, err := v.jobRun(ctx, q.ID); err != nil {
		return nil, err
	}
	found, err := v.control.JobLog(ctx, q.ID)
	if err != nil {
		return nil, err
	}
	lines := make([]LogLine, len(found))
	for i, line := range found {
		lines[i] = LogLine{v.local(&line.At), line.Task, line.Message}
	}
	return pageOf(lines, &q.Page)
}

// StartJob queues a run, which a server takes up within a second.
func (v *Visit) StartJob(ctx context.Context, name string) (*Run, error) {
	if _, err := v.job(name); err != nil {
		return nil, err
	}
	return v.queue(ctx, "run job", &control.JobRun{Job: name, Actor: v.Who.Name, StartedAt: time.Now()})
}

// Resume queues a run that has failed or was cancelled. The steps that succeeded are not repeated.
func (v *Visit) Resume(ctx context.Context, id int64) (*Run, error) {
	run, err := v.jobRun(ctx, id)
	if err != nil {
		return nil, err
	} else if run.Status != control.Failed && run.Status != control.Cancelled {
		return nil, Refused{fmt.Errorf("run %d cannot be resumed, since its status is %s", id, run.Status)}
	} else if _, err := v.job(run.Job); err != nil {
		return nil, err
	}
	return v.queue(ctx, "resume job", run)
}

func (v *Visit) queue(ctx context.Context, action string, run *control.JobRun) (*Run, error) {
	err := v.change(ctx, action, run.Job, "", func(ctx context.Context) error {
		schedules, err := v.control.JobSchedules(ctx)
		if err != nil || schedules[run.Job].Open {
			return cmp.Or(err, fmt.Errorf("%s has a run that has not ended", run.Job))
		}
		return v.control.QueueRun(ctx, run)
	})
	return v.runOf(run), err
}

// Cancel asks a run to end, which it does within a moment.
func (v *Visit) Cancel(ctx context.Context, id int64) (*Run, error) {
	run, err := v.jobRun(ctx, id)
	if err == nil {
		err = v.change(ctx, "cancel job", run.Job, fmt.Sprint("run ", id), func(ctx context.Context) error { return v.engines.Jobs.Cancel(ctx, run) })
	}
	if err != nil {
		return nil, err
	}
	return v.JobRun(ctx, id)
}
