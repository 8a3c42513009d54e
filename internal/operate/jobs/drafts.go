package jobs

import (
	"context"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
)

// drafts tries other readings of the project's files on a Runner's stores, before a branch takes a version of the standard.
type drafts struct{ r *Runner }

func (d drafts) Describer(ctx context.Context) project.Describer { return d.r.Loader.Describer(ctx) }

func (d drafts) Feeds(ctx context.Context) (map[string]control.FeedState, error) {
	return d.r.Stores.Control.Feeds(ctx)
}

func (d drafts) runner(ctx context.Context, draft *project.Project) (_ *Runner, err error) {
	other := *d.r
	other.Project = draft
	other.KPIs, other.Loader, err = kpi.Open(ctx, draft, other.Stores, feedtx.Options{AsRebuilt: true})
	return &other, err
}

func (d drafts) Validate(ctx context.Context, draft *project.Project) error {
	r, err := d.runner(ctx, draft)
	if err != nil {
		return err
	}
	return r.Validate(ctx)
}

func (d drafts) Plan(ctx context.Context, draft *project.Project) ([]plan.Change, error) {
	r, err := d.runner(ctx, draft)
	if err != nil {
		return nil, err
	}
	return plan.Planner{Loader: r.Loader, KPIs: r.KPIs}.Changes(ctx)
}
