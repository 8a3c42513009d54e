package jobs

import (
	"context"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

// followPulls executes a run. Whenever a pull has changed the definitions, it goes on with the job as it is then defined.
// If there is no such job, the run ends under the definitions that it has.
func (s *steps) followPulls(ctx context.Context, e *execution, durations map[string]time.Duration) error {
	for {
		if err := e.execute(ctx, durations); err != nil || !e.stale || ctx.Err() != nil {
			return err
		}
		runner, job, err := s.reread(ctx, e.job.Name)
		if err != nil {
			s.log(ctx, "", message.Text("job.not_renewed", "cause", err))
			e.stale, e.outdated = false, nil
			continue
		}
		s = &steps{runner, s.lock, s.run}
		e = &execution{job: job, states: carryOver(job, s.run), work: s, clock: s.Clock, outdated: runner.Project.PulledSince}
		if err := s.lock.SaveRun(ctx, s.run, nil); err != nil {
			return err
		}
		s.log(ctx, "", message.Text("job.renewed"))
	}
}

// reread gives a Runner for the project's files as they are now, and one of its jobs.
func (r *Runner) reread(ctx context.Context, name string) (*Runner, *project.Job, error) {
	p, err := project.LoadWith(r.Project.Dir, r.Loader.Describer(ctx))
	if err != nil {
		return nil, nil, err
	} else if p.Name != r.Project.Name || p.Timezone != r.Project.Timezone { // the open stores go by those
		return nil, nil, message.Error("serve.needs_restart")
	}
	job, err := p.Job(name)
	if err != nil {
		return nil, nil, err
	}
	other, options := *r, r.Loader.Feeds.Options
	other.Project, options.Participants = p, nil // Open adds the new KPIs' own
	other.KPIs, other.Loader, err = kpi.Open(ctx, p, r.Stores, options)
	return &other, job, err
}

// carryOver is reopen, but for the tasks that have failed in this run: they have had their tries.
func carryOver(job *project.Job, run *control.JobRun) map[*project.Task]*control.JobTask {
	failed := map[*control.JobTask]control.JobTask{}
	for _, state := range run.Tasks {
		if state.Status == control.Failed {
			failed[state] = *state
		}
	}
	states := reopen(job, run)
	for state, was := range failed {
		was.Position = state.Position
		*state = was
	}
	return states
}
