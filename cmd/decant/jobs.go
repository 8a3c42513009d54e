package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/jobs"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).jobsCommand) }

func (a *cli) jobsCommand() *cobra.Command {
	onRun := func(use, short string, do func(context.Context, *project.Job, *control.JobRun) error) *cobra.Command {
		return &cobra.Command{Use: use + " JOB|RUN", Short: short, Args: cobra.ExactArgs(1), RunE: a.opened(func(ctx context.Context, args []string) error {
			job, run, err := a.jobAndRun(ctx, args[0])
			if err != nil {
				return err
			}
			return do(ctx, job, run)
		})}
	}
	onJob := func(use, short string, do func(context.Context, *project.Job) error) *cobra.Command {
		return &cobra.Command{Use: use + " JOB", Short: short, Args: cobra.ExactArgs(1), RunE: a.opened(func(ctx context.Context, args []string) error {
			job, err := a.project.Job(args[0])
			if err != nil {
				return err
			}
			return do(ctx, job)
		})}
	}
	return group("jobs", "Run the jobs, and see how they went", a.jobsListCommand(),
		onRun("show", "Show the steps of a run, or of a job's last", a.showRun),
		onRun("logs", "Show the log of a run, or of a job's last", a.showLog),
		onJob("run", "Run a job now, in this process", func(ctx context.Context, job *project.Job) error {
			run, err := a.app.Jobs.Run(ctx, job, actor())
			return a.reportRun(ctx, job, run, err)
		}),
		onRun("resume", "Go on with a run at the step that failed, or with the schedule of a paused job", a.resume),
		onRun("cancel", "End a run that is going on", a.cancel),
		onJob("pause", "Leave out a job's slots until it is resumed", func(ctx context.Context, job *project.Job) error {
			a.hint("jobs resume "+job.Name, "hint.next_slot")
			return errors.Join(a.stores.Control.PauseJob(ctx, job.Name, true), a.listJobs(ctx, job))
		}))
}

func (a *cli) logJob(run *control.JobRun, line control.JobLine) {
	if line.Task != "" || run.FirstDay != run.LastDay {
		a.notice(fmt.Sprintf("%s %s: %s", line.At.In(a.project.Zone).Format(time.TimeOnly), strings.TrimSpace(run.Job+" "+line.Task), line.Message))
	}
}

// jobAndRun takes a run's number, or a job's name for its last run, which is nil if it has had none.
func (a *cli) jobAndRun(ctx context.Context, name string) (job *project.Job, run *control.JobRun, err error) {
	id, numberErr := strconv.ParseInt(name, 10, 64)
	if numberErr != nil {
		if job, err = a.project.Job(name); err != nil {
			return nil, nil, err
		}
		runs, err := a.stores.Control.JobRuns(ctx, name, 1)
		if len(runs) == 0 {
			return job, nil, err
		}
		id = runs[0].ID
	}
	if run, err = a.stores.Control.JobRun(ctx, id); err == nil && job == nil {
		job, err = a.project.Job(run.Job)
	}
	return job, run, err
}

func (a *cli) resume(ctx context.Context, job *project.Job, run *control.JobRun) error {
	schedules, err := a.stores.Control.JobSchedules(ctx)
	switch {
	case err != nil:
		return err
	case schedules[job.Name].Paused:
		a.say("job.unpaused", "job", job.Name)
		if run != nil && run.Status != control.Succeeded {
			a.hint(fmt.Sprint("jobs resume ", run.ID), "hint.resume_run")
		}
		return errors.Join(a.stores.Control.PauseJob(ctx, job.Name, false), a.listJobs(ctx, job))
	case run == nil || run.Status == control.Succeeded:
		return project.Usage("job.nothing_to_resume", "job", job.Name)
	}
	run, err = a.app.Jobs.Resume(ctx, run)
	return a.reportRun(ctx, job, run, err)
}

func (a *cli) cancel(ctx context.Context, job *project.Job, run *control.JobRun) (err error) {
	if run == nil {
		return project.Usage("job.never_run", "job", job.Name)
	}
	for err = a.app.Jobs.Cancel(ctx, run); err == nil && run.EndedAt == nil; {
		time.Sleep(100 * time.Millisecond)
		if run, err = a.stores.Control.JobRun(ctx, run.ID); err == nil && run.Status == control.Queued {
			a.say("job.will_not_start", "run", run.ID)
			break
		}
	}
	if err != nil {
		return err
	}
	return a.showRun(ctx, job, run)
}

// reportRun shows a run that this process has made, sends the news, and fails the command unless the run succeeded.
func (a *cli) reportRun(ctx context.Context, job *project.Job, run *control.JobRun, err error) error {
	if err != nil {
		return err
	}
	return errors.Join(a.showRun(ctx, job, run), a.reportEnd(ctx, run))
}

func (a *cli) reportEnd(ctx context.Context, run *control.JobRun) error {
	if len(a.project.Notify) > 0 && ctx.Err() == nil {
		findings, whole := a.app.Status.Findings(ctx, time.Now())
		if err := a.tell(ctx, findings, whole); err != nil {
			a.say("command.warning", "cause", err)
		}
	}
	if err := a.app.AlertTeller().Tell(ctx); err != nil && ctx.Err() == nil {
		a.say("command.warning", "cause", err)
	}
	if run.Status == control.Succeeded {
		return nil
	}
	if run.FirstDay != run.LastDay {
		a.say("days.range_stopped", "day", run.Day)
	}
	if job, err := a.project.Job(run.Job); err == nil && proofFailed(job, run) {
		a.hint("backup", "hint.back_up_first")
	}
	a.hint(fmt.Sprint("jobs resume ", run.ID), "hint.resume_step")
	return message.Error("job.run_failed", "run", run.ID, "job", run.Job, "status", run.Status, "reason", run.Reason)
}

// runJobs is `decant run` for jobs. Its result is the batches that they made.
func (a *cli) runJobs(ctx context.Context, named []*project.Job, dates jobs.Dates) (batches []*control.Batch, err error) {
	for _, job := range named {
		runs, runErr := a.app.Jobs.RunDates(ctx, job, actor(), dates)
		if runErr != nil {
			return batches, errors.Join(err, runErr)
		}
		var tasks []*control.JobTask
		for _, run := range runs {
			tasks = append(tasks, run.Tasks...)
		}
		for _, task := range tasks {
			for _, id := range task.Result.Batches {
				batch, err := a.stores.Control.Batch(context.WithoutCancel(ctx), id)
				if err != nil {
					return batches, err
				}
				batches = append(batches, batch)
			}
		}
		err = errors.Join(err, a.reportEnd(ctx, runs[len(runs)-1]))
	}
	return batches, err
}
