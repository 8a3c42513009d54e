package jobs

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/conform"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

func (r *Runner) checker(loader *layers.Loader) conform.Checker {
	return conform.Checker{Project: r.Project, Control: r.Stores.Control, Loader: loader}
}

// conform logs each rule's result, and leaves a standard's differences in a report.
func (s *steps) conform(ctx context.Context, loader *layers.Loader, task *project.Task, result *control.TaskResult) (string, error) {
	report, err := s.checker(loader).Run(ctx, task.Step.Conform, conform.Options{})
	if report == nil {
		return "", err
	}
	result.Rows = 0
	for _, r := range report.Results {
		s.log(ctx, task.Name, message.Text("job.rule_result", "period", r.Period, "rule", r.Rule, "status", r.Status, "found", r.Found, "left", r.Left))
		result.Rows += r.Found
		if r.Batch != 0 {
			result.Batches = append(result.Batches, r.Batch)
		}
	}
	err = cmp.Or(err, report.Err())
	if len(report.Differences) > 0 {
		name := s.dated("reports/" + task.Step.Conform + "-{date}.csv")
		path := s.Project.Path(name)
		err = errors.Join(message.Error("job.differences_written", "cause", err, "file", name, "count", len(report.Differences)),
			os.MkdirAll(filepath.Dir(path), 0o755), conform.DifferenceTable(report.Differences).Save(path))
	}
	return message.Text("job.rules_passed", "count", len(report.Results)), err
}
