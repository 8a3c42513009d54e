package status

import (
	"cmp"
	"context"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// patience is how long after its due time a job that has not started is late.
const patience = 10 * time.Minute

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
		schedule, last := schedules[job.Name], Finding{Kind: "job", Name: job.Name, State: Idle, Detail: message.Text("status.job_never_ran")}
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
		case schedule.Paused && !last.State.NeedsAttention():
			last.State, last.Advice = Paused, "decant jobs resume "+job.Name
		case job.Schedule == nil || schedule.Paused:
		case due == nil:
			last.Advice = cmp.Or(last.Advice, message.Text("status.advice_schedule"))
		case now.Sub(*due) > patience && (!going || job.Schedule.Next(*due).Before(now)):
			findings = append(findings, Finding{Kind: "job", Name: job.Name, Topic: "due", State: Late, At: *due, Detail: message.Text("status.job_overdue"),
				Advice: map[bool]string{true: message.Text("status.job_still_running", "job", job.Name), false: message.Text("status.advice_serve")}[going]})
		case !last.State.NeedsAttention():
			last.Detail += "; " + message.Text("status.next_run", "time", due.In(s.Project.Zone).Format("2006-01-02 15:04"))
		}
		// A failure stands until a run has succeeded.
		if !going || last.State.NeedsAttention() {
			findings = append(findings, last)
		}
	}
	return findings, nil
}

func (s Survey) ofOpenRun(ctx context.Context, run *control.JobRun, now time.Time) (Finding, error) {
	f := Finding{Kind: "job", Name: run.Job, Topic: "open", State: Running, At: run.StartedAt, Detail: message.Text("status.run_state", "run", run.ID, "status", run.Status)}
	attended, err := s.Stores.Control.JobAttended(ctx, run.Job)
	if !attended && now.Sub(run.StartedAt) > patience {
		f.State, f.Detail = Late, message.Text("status.run_abandoned", "run", run.ID)
		f.Advice = message.Text("status.advice_resume", "job", run.Job)
	}
	return f, err
}

func (s Survey) ofEndedRun(run *control.JobRun) Finding {
	f := Finding{Kind: "job", Name: run.Job, State: OK, At: *run.EndedAt}
	f.Detail = message.Text("status.run_succeeded", "run", run.ID, "duration", run.EndedAt.Sub(run.StartedAt).Round(time.Second))
	if run.Status != control.Succeeded {
		f.State, f.Detail, f.Occasion = Failing, message.Text("status.run_failed", "run", run.ID, "status", run.Status, "reason", run.Reason), s.dayOf(f.At)
		f.Advice = message.Text("status.advice_job_logs", "job", run.Job)
	}
	if run.Status == control.Cancelled {
		f.State, f.Advice = Warning, message.Text("status.advice_job_cancelled", "job", run.Job)
	}
	return f
}
