package service

import (
	"context"
	"path"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
)

// draft is the project as it would be with a file changed. Its error joins a *project.Error for each fault.
func (v *Visit) draft(ctx context.Context, path string, text *string) (*project.Project, error) {
	p, err := v.Project.With(path, text)
	if err != nil {
		return nil, err
	} else if p.Name != v.Project.Name || p.Timezone != v.Project.Timezone {
		return nil, &project.Error{At: project.Position{File: path}, Message: "`name` and `timezone` cannot be changed while the project is served"}
	}
	runner := *v.engines.Jobs
	runner.Project = p
	if runner.KPIs, runner.Loader, err = kpi.Open(ctx, p, runner.Stores, layers.Options{Actor: v.Who.Name}); err != nil {
		return nil, err
	}
	return p, runner.Validate(ctx)
}

// nameAt is the name of what a file defines.
func nameAt(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// DraftSteps lays out a job as it would be with this text. names are those of the steps as they are written.
func (v *Visit) DraftSteps(file, text string) (steps []Step, names []string, err error) {
	var job *project.Job
	if err := v.mayEdit(file); err != nil {
		return nil, nil, err
	} else if p, err := v.Project.With(file, &text); err != nil {
		return nil, nil, err
	} else if job, err = p.Job(nameAt(file)); err != nil {
		return nil, nil, err
	}
	for _, step := range job.Steps {
		names = append(names, step.Name)
	}
	return stepsOf(job), names, nil
}
