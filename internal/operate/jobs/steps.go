package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/reconcile"
)

// steps does the work of one run.
type steps struct {
	*Runner
	lock *control.JobLock
	run  *control.JobRun
}

func (s *steps) record(ctx context.Context, task *control.JobTask) error {
	return s.lock.SaveTask(ctx, s.run.ID, task)
}

func (s *steps) log(ctx context.Context, task, message string) {
	line := control.JobLine{Task: task, At: s.Clock.Now(), Message: message}
	s.Say(s.run, line)
	_ = s.lock.Log(ctx, s.run.ID, line) // a lost lock stops the run at its next record
}

func (s *steps) holds(ctx context.Context, step *project.JobStep, results map[*project.JobStep]stepResult) (bool, error) {
	return isTrue(ctx, s.Loader.Query, s.datedSQL(conditionQuery(step, results)))
}

func (s *steps) perform(ctx context.Context, task *project.Task, result *control.TaskResult) (detail string, err error) {
	step := task.Step
	loader := s.Loader.As(s.run.Actor, func(message string) { s.log(ctx, task.Name, message) }).On(s.businessDay())
	if step.Kind == project.CheckStep || step.Kind == project.ExportStep && step.Export.Rejects == "" {
		read := slices.Clone(step.Feeds)
		for _, k := range step.KPIs {
			read = append(read, s.Project.Consulted(k)...)
		}
		if err := loader.RefuseStuck(ctx, read...); err != nil {
			return "", err
		}
	}
	switch step.Kind {
	case project.LoadStep:
		detail, err = s.load(ctx, loader, task.Feed, result)
	case project.WaitFileStep:
		detail, err = s.awaitFile(ctx, task)
	case project.WaitUntilStep:
		detail, err = s.awaitTime(ctx, step.Clock)
	case project.WaitDaysStep:
		detail, err = s.awaitDays(ctx, task, result)
	case project.CheckStep:
		var passed bool
		if passed, err = isTrue(ctx, loader.Query, s.datedSQL(step.Check.Text)); err == nil && !passed {
			err = message.Error("job.check_false", "condition", step.Check.Text)
		}
		detail = message.Text("job.check_true")
	case project.ConformStep:
		detail, err = s.conform(ctx, loader, task, result)
	case project.KPITestStep:
		detail, err = s.testKPIs(ctx, step.KPIs)
	case project.ReconcileStep:
		detail, err = reconcileFeed(ctx, loader, task.Feed, result)
	case project.ExportStep:
		detail, err = s.export(ctx, loader, step, result)
	case project.SendRejectsStep:
		detail, err = s.sendRejects(ctx, step, result)
	case project.ReportStep:
		detail, err = s.report(ctx, loader, task, result)
	case project.ArchiveStep:
		detail, err = s.archive(ctx, loader, task, result)
	case project.BackupStep:
		detail, err = s.backUp(ctx, loader)
	case project.VerifyBackupStep:
		detail, err = s.verifyBackup(ctx, loader)
	case project.ShipStep:
		detail, err = s.ship(ctx, step)
	case project.PullStep:
		detail, err = s.pull(ctx)
	case project.WaitBranchesStep:
		detail, err = s.awaitBranches(ctx, task, result)
	case project.InnerJobStep:
		detail, err = s.runInner(ctx, task, result)
	}
	_, inFiles := errors.AsType[*project.Error](err)
	if _, inUsage := errors.AsType[project.UsageError](err); inFiles || inUsage {
		err = final{err}
	}
	return detail, err
}

func (s *steps) load(ctx context.Context, loader *layers.Loader, feed *project.Feed, result *control.TaskResult) (string, error) {
	if late, err := s.movedOn(ctx, feed); err != nil || late {
		return message.Text("days.table_moved_on", "feed", feed.Name, "day", s.businessDay().Date), err
	}
	batches, err := loader.RunAlone(ctx, feed)
	var held error
	result.Unpublished = nil
	for _, b := range batches {
		trouble := notPublished(b)
		switch {
		case b.Feed != feed.Name: // a detail feed's rows that were tried again
		case b.Status == control.Published:
			result.Counts, result.Batches = result.Counts.Plus(b.Counts), append(result.Batches, b.ID)
		case b.Status == control.Held:
			held, result.Unpublished = errors.Join(held, trouble), append(result.Unpublished, b.ID)
		default:
			err, result.Unpublished = errors.Join(err, trouble), append(result.Unpublished, b.ID)
		}
	}
	c := result.Counts
	if err != nil {
		return "", errors.Join(err, held)
	} else if held != nil {
		return "", final{held}
	} else if len(result.Batches) > 0 {
		return message.Text("job.loaded", "read", humanize.Comma(c.Read), "loaded", humanize.Comma(c.Loaded), "rejected", humanize.Comma(c.Rejected)), nil
	}
	return message.Text("job.nothing_new"), nil
}

func notPublished(b *control.Batch) error {
	return message.Error("job.batch_not_published", "batch", b.ID, "feed", b.Feed, "status", b.Status, "reason", b.Reason)
}

func (s *steps) testKPIs(ctx context.Context, kpis []*project.KPI) (string, error) {
	results, err := s.KPIs.Test(ctx, kpis...)
	var failures []string
	for _, result := range results {
		if len(result.Failures) > 0 {
			failures = append(failures, fmt.Sprintf("%s, %s: %s", result.KPI, result.Test, result.Failures[0]))
		}
	}
	if err == nil && failures != nil {
		err = final{message.Error("job.tests_failed", "failed", len(failures), "total", len(results), "failure", failures[0])}
	}
	return message.Text("job.tests_passed", "count", len(results)), err
}

func reconcileFeed(ctx context.Context, loader *layers.Loader, feed *project.Feed, result *control.TaskResult) (string, error) {
	found, err := loader.Reconcile(ctx, feed, func(*reconcile.Difference) error { return nil })
	if err != nil {
		return "", err
	}
	result.Rows = 0
	for _, rows := range found.Rows {
		result.Rows += rows
	}
	if !found.Explained() {
		return "", message.Error("job.reconcile_differs", "rows", humanize.Comma(result.Rows), "feed", feed.Name)
	}
	return message.Text("job.reconcile_explained", "rows", humanize.Comma(result.Rows)), nil
}

// runInner goes on with the inner run of an earlier try, if there was one.
func (s *steps) runInner(ctx context.Context, task *project.Task, result *control.TaskResult) (string, error) {
	job, day := task.Step.Inner, s.businessDay()
	if calendar, err := s.loadCalendar(ctx, job.Days, s.run.Actor); err != nil || !job.Days.Has(days.Parse(day.Date), calendar) {
		return message.Text("days.not_a_day_of_job", "job", job.Name, "day", day.Date), err
	}
	runs, err := s.Stores.Control.JobRuns(ctx, job.Name, 1)
	if err != nil {
		return "", err
	}
	wanted := &control.JobRun{ID: result.Run, Job: job.Name, Actor: s.run.Actor, Parent: s.run.ID, Day: s.run.Day}
	if day.Only {
		wanted.FirstDay, wanted.LastDay = day.Date, day.Date
	}
	if len(runs) > 0 && runs[0].Parent == s.run.ID && runs[0].EndedAt == nil {
		wanted.ID = runs[0].ID // a kill came before the task had recorded it
	}
	run, err := s.runHere(ctx, job, wanted, func() { s.log(ctx, task.Name, message.Text("job.waiting_for_run", "job", job.Name)) })
	if run == nil {
		return "", err
	}
	*result = control.TaskResult{Run: run.ID}
	for _, inner := range run.Tasks {
		result.Batches, result.Unpublished = append(result.Batches, inner.Result.Batches...), append(result.Unpublished, inner.Result.Unpublished...)
		result.Counts, result.Rows = result.Counts.Plus(inner.Result.Counts), result.Rows+inner.Result.Rows
	}
	detail := message.Text("job.run_outcome", "run", run.ID, "job", job.Name, "status", run.Status)
	if err == nil && run.Status != control.Succeeded {
		err = message.Error("job.inner_run_failed", "outcome", detail, "reason", run.Reason)
	}
	return detail, err
}
