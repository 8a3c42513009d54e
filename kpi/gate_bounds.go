package kpi

import (
	"context"
	"errors"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// boundsOver lists the KPI's bounds that a change to a feed can break. All count for its own feed, which also decides the periods that are whole.
func (p *plan) boundsOver(feed *project.Feed) []*project.Bound {
	return slices.DeleteFunc(slices.Clone(p.Bounds), func(b *project.Bound) bool {
		return p.Feed.Name != feed.Name && !slices.ContainsFunc(p.leavesOf(b), func(l leaf) bool { return l.aggregate.plan.Feed.Name == feed.Name })
	})
}

func (p *plan) leavesOf(b *project.Bound) []leaf {
	m, _ := p.Measure(b.Measure) // the project has checked it
	return p.terms[m].leaves()
}

// boundedBy lists the KPIs, of any feed, that have a bound over this one.
func (e *Engine) boundedBy(feed *project.Feed) (plans []*plan) {
	for _, k := range e.project.KPIs {
		if len(e.plans[k].boundsOver(feed)) > 0 {
			plans = append(plans, e.plans[k])
		}
	}
	return plans
}

// testBounds judges a staged change by every bound over its feed.
func (k maintainer) testBounds(ctx context.Context, change *feedtx.Change) (results []*control.KPITest, err error) {
	for _, p := range k.boundedBy(change.Feed) {
		// Two batches that were judged at once would each miss the other's rows.
		if len(p.Reads()) > 1 && !change.DryRun {
			if err := change.TakeTurn(ctx, p.Name); err != nil {
				return nil, err
			}
		}
		result, err := k.judgeBounds(ctx, p, change)
		for errors.Is(err, errRetired) {
			result, err = k.judgeBounds(ctx, p, change)
		}
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// judgeBounds reads the other feeds as they are published, with their rollups, which have the archived months too.
func (k maintainer) judgeBounds(ctx context.Context, p *plan, change *feedtx.Change) (*control.KPITest, error) {
	x := &testRun{reading: k.newReading(), plan: p}
	x.views[change.Feed] = k.stagedView(change)
	return judge(ctx, p.Name, boundsTest, func(ctx context.Context, v *verdict) error { return x.withinBounds(ctx, v, change.Feed, change) })
}

func (k maintainer) stagedView(change *feedtx.Change) view {
	return view{rows: change.Rows, snapshot: change.After, dw: k.warehouse.DW, staged: change, locked: true}
}
