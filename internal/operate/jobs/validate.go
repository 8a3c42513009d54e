package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// Validate reports, as a *project.Error each, what the stores find wrong in the feeds and KPIs and, if those are sound, in the checks, reports and jobs.
func (r *Runner) Validate(ctx context.Context) (faults error) {
	defined, err := r.Loader.As("", func(string) {}).Rows.AsDefined(ctx, r.Project.Feeds...)
	if err != nil {
		return err
	}
	for _, feed := range r.Project.Feeds {
		faults = errors.Join(faults, r.Loader.Rows.Check(defined, feed))
	}
	for _, k := range r.Project.KPIs {
		faults = errors.Join(faults, r.KPIs.Check(defined, k))
	}
	if faults == nil {
		r := r.asFiled()
		for _, name := range r.Project.CheckNames() {
			_, err := r.checker(r.Loader).Validate(ctx, name)
			faults = errors.Join(faults, err)
		}
		for _, report := range r.Project.Reports {
			faults = errors.Join(faults, r.Reports().Check(ctx, report))
		}
		for _, job := range r.Project.Jobs {
			faults = errors.Join(faults, r.check(ctx, job))
		}
	}
	return faults
}

// asFiled gives a silent Runner whose SQL finds each KPI as its file describes it.
func (r *Runner) asFiled() *Runner {
	other := *r
	other.Loader = r.Loader.As("", func(string) {})
	other.Loader.Rows.AsFiled = true
	return &other
}

func (r *Runner) check(ctx context.Context, job *project.Job) error {
	var faults []error
	for i, step := range job.Steps {
		fault := func(key string, err error) {
			if err != nil {
				faults = append(faults, &project.Error{At: job.At(fmt.Sprintf("steps.%d.%s", i, key)), Cause: err})
			}
		}
		plan := func(query project.Expression) error {
			return r.Loader.Rows.Select(ctx, "SELECT * FROM ("+strings.TrimSuffix(fillDays(r.Clock.Now(), query.Text), ";")+"\n) LIMIT 0", &export.Table{})
		}
		if !step.If.Empty() {
			_, err := isTrue(ctx, r.Loader.Rows.Select, fillDays(r.Clock.Now(), conditionQuery(step, nil)))
			fault("if", err)
		}
		switch report := step.Export; {
		case step.Kind == project.CheckStep:
			fault("check", plan(step.Check))
		case report != nil && !report.SQL.Empty():
			fault("export.sql", plan(report.SQL))
		case report != nil && report.KPI != "":
			_, err := r.KPIs.Query(ctx, step.KPIs[0], requestOn(r.Clock.Now(), report))
			fault("export", err)
		}
	}
	return errors.Join(faults...)
}
