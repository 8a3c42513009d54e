package kpi

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// A balance needs more than its KPI's own cells. A companion is a plan that has that in a rollup, which is kept and tested like any other.

// addCompanions gives a plan with balances those that it needs. The plan stands in for any that would equal it.
func (p *plan) addCompanions(all *project.Project) {
	switch {
	case !slices.ContainsFunc(p.Measures, func(m *project.Measure) bool { return m.Kind.Balance() }):
	case p.Feed.Load == project.SCD2:
		p.begun, p.ended = p.along(project.ValidFrom), p.along(project.ValidTo)
	case p.Where.Empty():
		p.begun, p.unfiltered = p, p
	default:
		p.begun, p.unfiltered = p, newPlan(&project.KPI{Name: p.Name, Feed: p.Feed})
		p.unfiltered.layOutRollup(all)
	}
}

func (p *plan) hasBalances() bool { return p.begun != nil }

// along is the plan of the balances, with its cells by one of a history's two dates.
func (p *plan) along(date string) *plan {
	if p.clock.Name == date {
		return p
	}
	other, definition := *p, *p.KPI
	definition.Measures = slices.DeleteFunc(slices.Clone(p.Measures), func(m *project.Measure) bool { return !m.ReadsBalance() })
	other.KPI = &definition
	other.clock, _ = p.Feed.Field(date) // a history has both
	other.day = warehouse.Name(date)
	if p.digest != "" {
		other.digest = fmt.Sprintf("%.6x", sha256.Sum256([]byte(p.digest+date)))
	}
	return &other
}

// byEnd tells whether the plan has versions by their last day. It leaves out the open ones, which each load would have to restate.
func (p *plan) byEnd() bool { return p.Feed.Load == project.SCD2 && p.clock.Name == project.ValidTo }

func (p *plan) companions() []*plan {
	return slices.DeleteFunc([]*plan{p.unfiltered, p.begun, p.ended}, func(other *plan) bool { return other == nil || other == p })
}

func (p *plan) withCompanions() []*plan { return append([]*plan{p}, p.companions()...) }

// rolledUpOf lists the plans over one feed that may have a rollup, each KPI's together.
func (e *Engine) rolledUpOf(feed *project.Feed) (plans []*plan) {
	for _, p := range e.plansOf(feed) {
		plans = append(plans, p.withCompanions()...)
	}
	return plans
}

// changedDays lists those of the plan's days that a change touches.
func (p *plan) changedDays(ctx context.Context, w *warehouse.Client, change *feedtx.Change) ([]feedtx.ChangedDay, error) {
	if p.Feed.Load != project.SCD2 || p.clock.Name == p.Feed.Time {
		return change.Days(ctx, w)
	}
	feed := *p.Feed
	feed.Time = p.clock.Name
	days, err := (&feedtx.Change{Feed: &feed, Added: change.Added, Removed: change.Removed}).Days(ctx, w)
	return slices.DeleteFunc(days, func(d feedtx.ChangedDay) bool { return d.Day.Format(time.DateOnly) == coltype.NoEnd }), err
}
