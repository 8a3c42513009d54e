// Package plan says what a project's files would change in its stores. It takes no lock, and changes nothing.
package plan

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/model"
)

// What a Change needs in order to be applied.
const (
	NeedsRun     = "run"
	NeedsRebuild = "rebuild"
	NeedsDrop    = "drop"
	// NeedsEdit is a change that nothing applies while the file stays as it is.
	NeedsEdit = "edit"
)

// Change is one difference between the files and the stores.
type Change struct {
	Name   string `json:"name" doc:"The feed, dictionary or model."`
	Change string `json:"change" doc:"create, recreate, build, key, time, zone, retype, add, remove, widen, mask, index, rollup, finish, drop or refused."`
	Needs  string `json:"needs" doc:"The command that applies it: run, rebuild or drop. With edit, none does."`
	Detail string `json:"detail"`
}

// Harmless tells whether a load applies it, and every stored value stays.
func (c Change) Harmless() bool {
	return c.Needs == NeedsRun && slices.Contains([]string{"create", "add", "widen", "rollup", "finish"}, c.Change)
}

// Planner compares one reading of a project's files with its stores.
type Planner struct {
	Loader *layers.Loader
	KPIs   *kpi.Engine
}

// Changes lists them in the order of the feeds, and then the names whose file is gone.
func (p Planner) Changes(ctx context.Context) (changes []Change, err error) {
	reader := p.Loader.Feeds.Reader
	states, err := reader.Ledger.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	for _, feed := range reader.Project.Feeds {
		own, err := p.ofFeed(ctx, feed, states[feed.Name])
		if err != nil {
			return nil, err
		}
		changes = append(changes, own...)
		delete(states, feed.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if !states[name].Stored() {
			continue
		}
		leftover, err := p.Loader.Leftover(ctx, name)
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{name, "drop", NeedsDrop, message.Text("plan.drop", "contents", leftover)})
	}
	return changes, nil
}

func (p Planner) ofFeed(ctx context.Context, feed *project.Feed, state control.FeedState) (changes []Change, err error) {
	if state.Schema == nil {
		return []Change{{feed.Name, "create", NeedsRun, message.Text("plan.create", "columns", len(feed.Fields))}}, nil
	}
	if state.Schema.Rebuild.Staged {
		changes = append(changes, Change{feed.Name, "finish", NeedsRun, message.Text("plan.finish")})
	}
	reader, needs := p.Loader.Feeds.Reader, NeedsRun
	reader.AsRebuilt = false
	migration, err := reader.Migration(ctx, feed, *state.Schema)
	if _, refused := errors.AsType[*project.Error](err); refused {
		reader.AsRebuilt, needs = true, NeedsRebuild
		migration, err = reader.Migration(ctx, feed, *state.Schema)
	}
	if _, refused := errors.AsType[*project.Error](err); refused {
		return append(changes, Change{feed.Name, "refused", NeedsEdit, err.Error()}), nil
	} else if err != nil {
		return nil, err
	}
	if feed.Model != nil && (migration.Afresh || model.Redefined(feed, state)) {
		return append(changes, Change{feed.Name, "build", NeedsRun, message.Text("plan.build")}), nil
	}
	if migration.Afresh {
		state.Snapshot.Rollups = nil
	}
	if migration.Afresh && needs == NeedsRun {
		return append(changes, Change{feed.Name, "recreate", needs, message.Text("plan.recreate")}), nil
	}
	for _, difference := range differences(feed, *state.Schema) {
		changes = append(changes, Change{feed.Name, difference.change, needs, difference.detail})
	}
	for _, k := range p.KPIs.Unbuilt(feed, state.Snapshot) {
		changes = append(changes, Change{feed.Name, "rollup", needs, message.Text("plan.rollup", "kpi", k.Name)})
	}
	return changes, nil
}
