package service

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers"
)

// draft is the project as it would be with some files changed. Its error joins a *project.Error for each fault.
// A change that needs a rebuild is none.
func (a Files) draft(ctx context.Context, edits ...Edit) (*app.App, error) {
	texts := map[string]*string{}
	for _, edit := range edits {
		texts[edit.Path] = edit.Text
	}
	p, err := a.r.Project.WithAll(texts, a.r.app.Loader.Describer(ctx))
	if err != nil {
		return nil, err
	} else if p.Name != a.r.Project.Name || p.Timezone != a.r.Project.Timezone {
		return nil, project.Fault(project.Position{File: project.File}, "serve.name_or_zone_changed")
	}
	drafted, err := app.New(ctx, p, a.r.app.Stores, feedtx.Options{Actor: a.r.Who.Name, AsRebuilt: true}, nil)
	if err != nil {
		return nil, err
	}
	return drafted, cmp.Or(drafted.Jobs.Validate(ctx), drafted.Project.CheckJobsAfter(a.r.Project))
}

// nameAt is the name of what a file defines.
func nameAt(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// DraftSteps lays out a job as it would be with this text. names are those of the steps as they are written.
func (a Files) DraftSteps(ctx context.Context, file, text string) (steps []Step, names []string, err error) {
	var job *project.Job
	if err := a.mayEdit(file); err != nil {
		return nil, nil, err
	} else if p, err := a.r.Project.With(file, &text, a.r.app.Loader.Describer(ctx)); err != nil {
		return nil, nil, err
	} else if job, err = p.Job(nameAt(file)); err != nil {
		return nil, nil, err
	}
	for _, step := range job.Steps {
		names = append(names, step.Name)
	}
	return stepsOf(job), names, nil
}

// PreviewModel gives the first rows of a model as it would be with some files changed. It stores nothing, and takes no lock.
func (a Files) PreviewModel(ctx context.Context, name string, edits ...Edit) (*Result, error) {
	if _, err := a.textsBefore(edits, false); err != nil {
		return nil, err
	} else if err := a.r.Audit(ctx, "preview model", name, ""); err != nil {
		return nil, err
	}
	drafted, err := a.draft(ctx, edits...)
	if err != nil {
		return nil, err
	}
	model, err := drafted.Project.Model(name)
	if err != nil {
		return nil, err
	}
	return a.r.SQL.firstRows(ctx, drafted.Loader, previewRows, func(ctx context.Context, loader *layers.Loader, w export.Writer) error {
		if err := loader.TellStale(ctx, model.Inputs()...); err != nil {
			return err
		}
		return loader.Models().Preview(ctx, model, previewRows+1, w)
	})
}
