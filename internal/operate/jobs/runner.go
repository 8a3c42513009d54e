// Package jobs runs a project's jobs. A job's lock in PostgreSQL lets one process at a time work on
// it, and every task's state is recorded there, so that another process can go on where one stopped.
package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
)

// cancelPoll is how soon a run learns that it is cancelled, or that its lock is lost.
const cancelPoll = 500 * time.Millisecond

// Runner runs the jobs of one project. It may be used from several goroutines.
type Runner struct {
	Project *project.Project
	Stores  *stores.Stores
	Loader  *layers.Loader
	KPIs    *kpi.Engine
	Clock   clockwork.Clock
	// Say is told each line of a run's log.
	Say func(run *control.JobRun, line control.JobLine)
}

var errCancelled = message.Error("job.cancelled")

// Run runs a job now, outside its schedule. The run says how that went; an error means that it could not be recorded.
func (r *Runner) Run(ctx context.Context, job *project.Job, actor string) (*control.JobRun, error) {
	return r.runHere(ctx, job, &control.JobRun{Job: job.Name, Actor: actor}, nil)
}

// Resume goes on with a run that failed, was cancelled or was killed. The tasks that succeeded are not repeated.
func (r *Runner) Resume(ctx context.Context, run *control.JobRun) (*control.JobRun, error) {
	job, err := r.Project.Job(run.Job)
	if err != nil {
		return nil, err
	}
	run.Parent = 0
	return r.runHere(ctx, job, run, nil)
}

// runHere gives the last run of runAllHere.
func (r *Runner) runHere(ctx context.Context, job *project.Job, wanted *control.JobRun, waiting func()) (*control.JobRun, error) {
	runs, err := r.runAllHere(ctx, job, wanted, waiting)
	if len(runs) == 0 {
		return nil, err
	}
	return runs[len(runs)-1], err
}

// runAllHere executes a run and the rest of its range in this process, which nothing takes over from if it is stopped.
func (r *Runner) runAllHere(ctx context.Context, job *project.Job, wanted *control.JobRun, waiting func()) (runs []*control.JobRun, err error) {
	lock, err := r.Stores.Control.LockJob(ctx, job.Name, waiting)
	if errors.Is(err, control.ErrBusy) {
		return nil, message.Error("job.already_running", "job", job.Name)
	} else if err != nil {
		return nil, err
	}
	defer lock.Unlock(ctx)
	_, open, err := lock.State(ctx)
	if err != nil {
		return nil, err
	}
	for _, left := range open {
		if left.ID != wanted.ID && left.Status == control.Running {
			if err := r.end(ctx, lock, left.ID, control.Failed, message.Text("job.killed")); err != nil {
				return nil, err
			}
		}
	}
	run := wanted
	if wanted.ID != 0 {
		if run, err = r.Stores.Control.JobRun(ctx, wanted.ID); err != nil {
			return nil, err
		} else if run.Status == control.Succeeded {
			return []*control.JobRun{run}, nil
		}
		run.Parent, run.Kills = wanted.Parent, 0
	}
	for run != nil && err == nil {
		if runs = append(runs, run); len(runs) > 1 && run.EndedAt != nil {
			break
		}
		run, err = r.executeRun(ctx, lock, job, run, control.Cancelled)
	}
	return runs, err
}

// Cancel ends a run that is queued or running. One that a process is working on ends within a moment.
func (r *Runner) Cancel(ctx context.Context, run *control.JobRun) error {
	if run.EndedAt != nil {
		return project.Usage("job.run_ended", "run", run.ID, "job", run.Job, "status", run.Status)
	}
	lock, err := r.Stores.Control.LockJob(ctx, run.Job, nil)
	if errors.Is(err, control.ErrBusy) {
		return r.Stores.Control.CancelRun(ctx, run.ID)
	} else if err != nil {
		return err
	}
	defer lock.Unlock(ctx)
	return r.end(ctx, lock, run.ID, control.Cancelled, errCancelled.Error())
}

// end closes a run that nobody is working on.
func (r *Runner) end(ctx context.Context, lock *control.JobLock, id int64, status control.Status, reason string) error {
	run, err := r.Stores.Control.JobRun(ctx, id)
	if err != nil || run.EndedAt != nil {
		return err
	}
	for _, task := range run.Tasks {
		if task.Status == control.Running {
			task.Status, task.Detail = status, reason
		}
	}
	run.Status, run.Reason, run.EndedAt = status, reason, new(r.Clock.Now())
	return lock.SaveRun(ctx, run, nil)
}

// executeRun executes what has not succeeded of a run, under its job's lock. If the context ends first, the run is left as stopped says.
// Within a range, a success also records the next day's run.
func (r *Runner) executeRun(ctx context.Context, lock *control.JobLock, job *project.Job, run *control.JobRun, stopped control.Status) (next *control.JobRun, err error) {
	durations, err := r.Stores.Control.TaskDurations(context.WithoutCancel(ctx), job.Name)
	if err != nil {
		return nil, err
	}
	work, resumed := &steps{r, lock, run}, len(run.Tasks) > 0
	e := &execution{job: job, states: reopen(job, run), work: work, clock: r.Clock, outdated: r.Project.PulledSince}
	run.Status, run.Reason, run.EndedAt = control.Running, "", nil
	if run.StartedAt.IsZero() {
		run.StartedAt = r.Clock.Now()
	}
	if err := lock.SaveRun(ctx, run, nil); err != nil {
		return nil, err
	}
	if run.FirstDay != run.LastDay {
		work.log(ctx, "", progress(run))
	}
	work.log(ctx, "", map[bool]string{false: "started", true: "resumed"}[resumed])
	working, stop := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		stop(awaitCancel(working, lock, run.ID))
	}()
	err = work.followPulls(working, e, durations)
	cause := context.Cause(working)
	stop(nil)
	<-watched
	if err == nil && cause != nil && ctx.Err() == nil && !errors.Is(cause, errCancelled) {
		err = cause
	}
	if err != nil {
		return nil, message.Error("job.record_failed", "run", run.ID, "job", job.Name, "cause", err)
	}
	if errors.Is(cause, errCancelled) {
		stopped = control.Cancelled
	}
	if run.Status, run.Reason = sumUp(run, stopped); run.Status == control.Succeeded {
		if next, err = r.following(context.WithoutCancel(ctx), job, run); err != nil {
			run.Status, run.Reason = control.Failed, err.Error()
		}
	}
	if run.Status != control.Queued {
		run.EndedAt = new(r.Clock.Now())
	}
	work.log(ctx, "", strings.TrimSuffix(fmt.Sprintf("%s: %s", run.Status, run.Reason), ": "))
	return next, lock.SaveRun(ctx, run, next)
}

// reopen gives a run the job's present tasks, all pending but for those that it has done.
func reopen(job *project.Job, run *control.JobRun) map[*project.Task]*control.JobTask {
	earlier, states := map[string]*control.JobTask{}, map[*project.Task]*control.JobTask{}
	for _, state := range run.Tasks {
		earlier[state.Name] = state
	}
	run.Tasks = nil
	for i, task := range job.Tasks {
		state := cmp.Or(earlier[task.Name], &control.JobTask{Name: task.Name})
		state.Position = i
		if state.Status != control.Succeeded {
			state.Status, state.Detail, state.StartedAt, state.EndedAt = control.Pending, "", nil, nil
		}
		states[task], run.Tasks = state, append(run.Tasks, state)
	}
	return states
}

func awaitCancel(ctx context.Context, lock *control.JobLock, run int64) error {
	for {
		if asked, err := lock.Cancelling(ctx, run); err != nil || asked {
			return cmp.Or(err, errCancelled)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(cancelPoll):
		}
	}
}

func sumUp(run *control.JobRun, stopped control.Status) (control.Status, string) {
	var failures []string
	for _, task := range run.Tasks {
		switch task.Status {
		case control.Pending:
			return stopped, message.Text("job.stopped_before", "step", task.Name)
		case control.Failed:
			failures = append(failures, task.Name+": "+task.Detail)
		}
	}
	if failures != nil {
		return control.Failed, strings.Join(failures, "; ")
	}
	return control.Succeeded, ""
}
