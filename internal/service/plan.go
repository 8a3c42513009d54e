package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// Plan lists what the project's files would change in the stores.
func (a Files) Plan(ctx context.Context, page *Page) (*List[plan.Change], error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	changes, err := a.r.app.Planner.Changes(ctx)
	if err != nil {
		return nil, err
	}
	return pageOf(changes, page)
}

// PlanOf lists what saving some texts would add to the plan. It refuses what SaveAll would.
func (a Files) PlanOf(ctx context.Context, edits ...Edit) ([]plan.Change, error) {
	if _, err := a.textsBefore(edits, true); err != nil {
		return nil, err
	}
	drafted, err := a.draft(ctx, edits...)
	if err != nil {
		return nil, err
	}
	return a.planOf(ctx, drafted)
}

// planOf lists the changes that a draft adds to those which wait already.
func (a Files) planOf(ctx context.Context, drafted *app.App) ([]plan.Change, error) {
	waiting, err := a.r.app.Planner.Changes(ctx)
	if err != nil {
		return nil, err
	}
	changes, err := drafted.Planner.Changes(ctx)
	return slices.DeleteFunc(changes, func(c plan.Change) bool { return slices.Contains(waiting, c) }), err
}

// Rebuilding has the choices of a rebuild.
type Rebuilding struct {
	Times string `json:"times,omitempty" enum:"wall-clock,instant" doc:"What stays of a time under a new zone. By default it goes by how the source wrote it."`
}

// Rebuild applies a change of type, key, time or time zone to a feed's stored rows.
func (a Files) Rebuild(ctx context.Context, name string, r Rebuilding) (*List[Batch], error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	feed, err := a.r.feed(access.Admin, name)
	if err != nil {
		return nil, err
	}
	return a.r.Batches.making(ctx, "rebuild", name, r.Times, func(ctx context.Context) ([]*control.Batch, error) {
		return a.r.app.Loader.Rebuild(ctx, feed, layers.Times(r.Times))
	})
}

// Dropping is the consent to a drop.
type Dropping struct {
	Yes bool `json:"yes,omitempty" doc:"Without it, the refusal says what would go."`
}

// Drop removes from the stores a feed, a dictionary or a model whose file is gone.
func (a Files) Drop(ctx context.Context, name string, d Dropping) (*layers.Leftover, error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	// The server may not have taken up a file that has just come back.
	for _, path := range []string{"feeds/%s.yaml", "feeds/%s.yml", "dictionaries/%s.yaml", "dictionaries/%s.yml", "models/%s.sql"} {
		if path = fmt.Sprintf(path, name); project.CheckFilePath(path) == nil {
			if text, err := a.readFile(path); text != nil || err != nil {
				return nil, cmp.Or(err, project.Usage("leftover.file_present", "name", name, "file", path))
			}
		}
	}
	o, err := a.r.app.Loader.Leftover(ctx, name)
	if err != nil || !d.Yes {
		return nil, cmp.Or(err, invalid("yes", "leftover.consent_needed", "name", name, "contents", o))
	}
	return &o, a.r.change(ctx, "drop", name, o.String(), func(ctx context.Context) (err error) {
		o, err = a.r.app.Loader.Drop(ctx, name)
		return err
	})
}
