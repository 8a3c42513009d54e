package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

const (
	// scheduleActor is who the ledger says made the batches of a scheduled run.
	scheduleActor = "schedule"
	// maxKills gives up on a run that may itself be what kills its process.
	maxKills = 3
)

// Due lists the jobs for which RunDue has something to do now.
func (r *Runner) Due(ctx context.Context) (due []*project.Job, err error) {
	schedules, err := r.Stores.Control.JobSchedules(ctx)
	if err != nil {
		return nil, err
	}
	for _, job := range r.Project.Jobs {
		s := schedules[job.Name]
		if s.Open || !s.Paused && (s.Schedule != identityOf(job) || s.Due != nil && !s.Due.After(r.Clock.Now())) {
			due = append(due, job)
		}
	}
	return due, nil
}

func identityOf(job *project.Job) string {
	if job.Schedule == nil {
		return ""
	}
	return job.Schedule.Identity()
}

// RunDue goes on with the runs that are queued or were cut off, and then
// runs the slot that is due. Slots that were missed are caught up as one. It does nothing while another process has the job.
func (r *Runner) RunDue(ctx context.Context, job *project.Job) error {
	lock, err := r.Stores.Control.LockJob(ctx, job.Name, nil)
	if errors.Is(err, control.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Unlock(ctx)
	for ctx.Err() == nil {
		run, err := r.nextRun(ctx, lock, job)
		if err != nil || run == nil {
			return err
		}
		if run.Status == control.Running {
			run.Kills++
		}
		if run.Kills > maxKills {
			err = r.end(ctx, lock, run.ID, control.Failed, message.Text("job.interrupted_too_often", "count", run.Kills))
		} else {
			_, err = r.executeRun(ctx, lock, job, run, control.Queued)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) nextRun(ctx context.Context, lock *control.JobLock, job *project.Job) (*control.JobRun, error) {
	s, open, err := lock.State(ctx)
	if err != nil {
		return nil, err
	}
	for _, run := range open {
		// A run within another job's is resumed by that one.
		if run.Parent == 0 {
			return r.Stores.Control.JobRun(ctx, run.ID)
		}
	}
	now := r.Clock.Now()
	missed := s.Due != nil && !s.Due.After(now)
	switch {
	case s.Paused || s.Schedule == identityOf(job) && !missed:
		return nil, nil
	case job.Schedule == nil:
		return nil, lock.Advance(ctx, "", nil, nil)
	case !missed:
		return nil, lock.Advance(ctx, identityOf(job), new(job.Schedule.Next(now)), nil)
	}
	run, err := r.runOfSlot(ctx, job, *s.Due, now.In(r.Project.Zone))
	if err != nil {
		return nil, err
	} else if err := lock.Advance(ctx, identityOf(job), new(job.Schedule.Next(now)), run); err != nil || run == nil || run.ID == 0 || run.EndedAt != nil {
		return nil, err
	}
	return run, nil
}

// runOfSlot is nil if no slot since due is for one of the job's days. If the calendar cannot say, the run has failed already.
func (r *Runner) runOfSlot(ctx context.Context, job *project.Job, due, now time.Time) (*control.JobRun, error) {
	run := &control.JobRun{Job: job.Name, Actor: scheduleActor, Status: control.Queued, StartedAt: now}
	calendar, err := r.loadCalendar(ctx, job.Days, scheduleActor)
	if _, unknown := errors.AsType[days.CalendarFault](err); unknown {
		run.Slot, run.Status, run.Reason, run.EndedAt = new(job.Schedule.Latest(due, now)), control.Failed, err.Error(), &now
	} else if run.Slot = latestSlot(job, calendar, due, now); err != nil || run.Slot == nil {
		return nil, err
	}
	if job.Days != nil {
		run.Day = dayBefore(run.Slot.In(now.Location()))
	}
	return run, nil
}
