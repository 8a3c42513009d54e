// Package kpi answers questions about a project's KPIs, keeps their rollups, and tests both.
//
// Go lays the calendar out as spans of time, ClickHouse aggregates rollup cells or detail rows into
// those spans, and Go does the arithmetic that is left, exactly.
package kpi

import (
	"context"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers"
)

// Engine serves one project's KPIs. It may be used from several goroutines.
type Engine struct {
	project   *project.Project
	stores    *stores.Stores
	warehouse *warehouse.Client
	loader    *layers.Loader
	plans     plans
	notify    func(string)
	now       func() time.Time
	// checked has the conditions that ClickHouse has accepted.
	checked sync.Map
}

// Open makes an Engine, and the Loader that keeps its rollups and puts each batch through its tests.
func Open(ctx context.Context, p *project.Project, s *stores.Stores, options feedtx.Options) (*Engine, *layers.Loader, error) {
	e := &Engine{project: p, stores: s, warehouse: s.Warehouse, plans: compile(p), notify: options.Notify, now: time.Now}
	if e.notify == nil {
		e.notify = func(string) {}
	}
	options.Participants = append(options.Participants, maintainer{e})
	var err error
	e.loader, err = layers.New(ctx, p, s, options)
	return e, e.loader, err
}

// Check reports, as a *project.Error, an expression of the KPI that ClickHouse cannot use.
func (e *Engine) Check(ctx context.Context, k *project.KPI) error {
	return e.plans[k].check(ctx, e, e.plans[k].aggregates)
}

// check must pass before the conditions of these aggregates are sent to ClickHouse.
func (p *plan) check(ctx context.Context, e *Engine, aggregates []*aggregate) error {
	conditions := []project.Expression{p.Where}
	for _, a := range aggregates {
		conditions = append(conditions, a.conditions...)
	}
	for _, condition := range conditions {
		key := [2]string{p.Feed.Name, condition.Text}
		if _, done := e.checked.Load(key); done || condition.Empty() {
			continue
		}
		if err := e.warehouse.CheckCondition(ctx, condition, p.Feed.Fields); err != nil {
			return err
		}
		e.checked.Store(key, true)
	}
	return nil
}

// plansOf lists the KPIs over one feed.
func (e *Engine) plansOf(feed *project.Feed) []*plan {
	var plans []*plan
	for _, k := range e.project.KPIs {
		if k.Feed.Name == feed.Name {
			plans = append(plans, e.plans[k])
		}
	}
	return plans
}
