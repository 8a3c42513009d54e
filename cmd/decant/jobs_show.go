package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func (a *cli) jobsListCommand() *cobra.Command {
	var last uint16
	cmd := &cobra.Command{
		Use: "list [JOB]", Short: "List the jobs, or one job's runs", Args: cobra.MaximumNArgs(1),
		RunE: a.opened(func(ctx context.Context, names []string) error {
			if len(names) == 0 {
				return a.listJobs(ctx, a.project.Jobs...)
			}
			if _, err := a.project.Job(names[0]); err != nil {
				return err
			}
			return a.listRuns(ctx, names[0], int(last))
		}),
	}
	cmd.Flags().Uint16Var(&last, "last", 20, "list the last `N` runs")
	return cmd
}

func (a *cli) listJobs(ctx context.Context, listed ...*project.Job) error {
	schedules, err := a.stores.Control.JobSchedules(ctx)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("job", "schedule", "paused", "next", "last_run", "status", "started_at", "description")}
	for _, job := range listed {
		runs, err := a.stores.Control.JobRuns(ctx, job.Name, 1)
		if err != nil {
			return err
		}
		var schedule, next, id, status, started export.Value
		state := schedules[job.Name]
		if job.Schedule != nil {
			schedule = export.Text(job.Schedule.String())
			if state.Schedule == job.Schedule.Identity() {
				next = a.moment(state.Due)
			} else if !state.Paused {
				next = a.moment(new(job.Schedule.Next(time.Now())))
			}
		}
		if len(runs) > 0 {
			id, status, started = export.Int(runs[0].ID), export.Text(string(runs[0].Status)), a.moment(&runs[0].StartedAt)
		}
		table.Add(export.Text(job.Name), schedule, export.Bool(state.Paused), next, id, status, started, export.TextOrNull(job.Description))
	}
	return a.show(table)
}

func (a *cli) listRuns(ctx context.Context, job string, last int) error {
	runs, err := a.stores.Control.JobRuns(ctx, job, last)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("run", "job", "status", "slot", "day", "actor", "started_at", "ended_at", "reason")}
	for _, r := range slices.Backward(runs) {
		table.Add(export.Int(r.ID), export.Text(r.Job), export.Text(string(r.Status)), a.moment(r.Slot), export.TextOrNull(r.Day), export.Text(r.Actor),
			a.moment(&r.StartedAt), a.moment(r.EndedAt), export.TextOrNull(r.Reason))
	}
	return a.show(table)
}

// showRun shows just the graph of a job that has not run.
func (a *cli) showRun(_ context.Context, job *project.Job, run *control.JobRun) error {
	after := map[string][]string{}
	planned := &control.JobRun{}
	for _, task := range job.Tasks {
		planned.Tasks = append(planned.Tasks, &control.JobTask{Name: task.Name, Status: control.Pending})
		after[task.Name] = task.AfterNames()
	}
	id := export.Value{}
	if run == nil {
		a.print("job.not_run_yet", "job", job.Name)
	} else {
		a.print("job.run_heading", "run", run.ID, "job", run.Job, "time", a.moment(&run.StartedAt).Text, "actor", run.Actor, "status", run.Status)
		id = export.Int(run.ID)
	}
	if run == nil || len(run.Tasks) == 0 {
		run = planned
	}
	table := &export.Table{Columns: export.Columns("step", "status", "tries", "seconds", "detail", "after", "run", "started_at", "ended_at", "batches")}
	for _, t := range run.Tasks {
		table.Add(export.Text(t.Name), export.Text(string(t.Status)), export.Int(t.Tries), export.Number(fmt.Sprintf("%.1f", t.Result.Seconds)),
			export.TextOrNull(t.Detail), export.List(after[t.Name]), id, a.moment(t.StartedAt), a.moment(t.EndedAt), export.List(t.Result.Batches))
	}
	if !a.json {
		keepColumns(table, map[bool]int{true: 6, false: 5}[run == planned])
	}
	return a.show(table)
}

func (a *cli) showLog(ctx context.Context, job *project.Job, run *control.JobRun) error {
	if run == nil {
		return project.Usage("job.never_run", "job", job.Name)
	}
	lines, err := a.stores.Control.JobLog(ctx, run.ID)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("at", "step", "message")}
	for _, line := range lines {
		a.printf("%s %s: %s", a.moment(&line.At).Text, cmp.Or(line.Task, job.Name), a.reword(line.Message))
		table.Add(a.moment(&line.At), export.TextOrNull(line.Task), export.Text(line.Message))
	}
	if !a.json {
		return nil
	}
	return a.show(table)
}
