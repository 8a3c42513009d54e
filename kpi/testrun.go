package kpi

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// The names of the tests. An example's has the example's own name after it.
const (
	rollupTest    = "rollup"
	partsTest     = "parts"
	totalsTest    = "totals"
	referenceTest = "reference"
	boundsTest    = "bounds"
	exampleTest   = "example: "
)

// place names a row of the result, with the conditions that the request had.
func (res *result) place(r *row) string {
	period := message.Text("kpitest.all_time")
	if res.query.Grain != "" {
		period = res.query.Grain + " " + r.slot.start(res.query.Grain)
	}
	unsplit := slices.DeleteFunc(slices.Clone(res.query.Where), func(condition string) bool {
		name, _, _ := strings.Cut(condition, "=")
		return slices.Contains(res.query.By, strings.TrimSpace(name))
	})
	return placeOf(list(period, list(unsplit...)), namesOf(res.query.by), r.group.values)
}

// of is a row's figure of a measure. A nil row is one that the result lacks.
func (res *result) of(r *row, m *project.Measure) figure {
	if r == nil {
		return figure{}
	}
	return r.figures[res.query.columnAt(m.Name)]
}

func (r *row) key() string { return fmt.Sprint(r.slot.period.from.Unix(), r.group.key) }

func (res *result) byKey() map[string]*row {
	rows := map[string]*row{}
	for _, r := range res.rows {
		rows[r.key()] = r
	}
	return rows
}

// testRun puts one KPI through its tests, on one state of its feed that nothing can change meanwhile.
type testRun struct {
	*reading
	*plan
	samples []*sample
	// answers spares asking the same again for another test.
	answers map[string]*result
}

func (e *Engine) newTestRun(p *plan, v view) *testRun {
	x := &testRun{reading: e.newReading(), plan: p, answers: map[string]*result{}}
	v.locked = true
	x.views[p.Feed], x.usable = v, func(v view) bool { return v.locked }
	return x
}

func (x *testRun) own() view { return x.views[x.Feed] }

// eachRollup runs a check on the KPI's own rollup and on those of its companions, which have no samples.
func (x *testRun) eachRollup(check func(*testRun) error) error {
	runs := []*testRun{x}
	for _, p := range x.companions() {
		runs = append(runs, &testRun{reading: x.reading, plan: p})
	}
	for _, run := range runs {
		if !x.hasRollup(run.plan) {
			continue
		}
		if err := check(run); err != nil {
			return err
		}
	}
	return nil
}

func (x *testRun) answer(ctx context.Context, request Request) (res *result, err error) {
	key := fmt.Sprintf("%q %q %q %q %s %v %v", request.Measures, request.By, request.Where, request.Grain, request.Rollup, request.exact.key(), request.Compare)
	if x.answers[key] == nil {
		x.answers[key], err = x.ask(ctx, x.plan, request)
	}
	return x.answers[key], err
}

// test is one that applies to a KPI.
type test struct {
	name string
	run  func(context.Context, *verdict) error
}

// runTests runs the tests that the KPI has a use for: one without a rollup or without bounds has no such test.
func (x *testRun) runTests(ctx context.Context, tests ...test) (results []*control.KPITest, err error) {
	for _, t := range tests {
		if t.name == rollupTest && !slices.ContainsFunc(x.withCompanions(), x.hasRollup) || t.name == boundsTest && len(x.Bounds) == 0 {
			continue
		}
		result, err := judge(ctx, x.Name, t.name, t.run)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// measuresWhere lists the KPI's measures, hidden ones too, that read only leaves which are wanted.
// It lists none unless one of them reads rows.
func (p *plan) measuresWhere(wanted func(leaf) bool) []*project.Measure {
	measures := slices.DeleteFunc(slices.Clone(p.Measures), func(m *project.Measure) bool {
		return slices.ContainsFunc(p.terms[m].leaves(), func(l leaf) bool { return !wanted(l) })
	})
	if !p.readsRows(measures) {
		return nil
	}
	return measures
}

func (p *plan) readsRows(measures []*project.Measure) bool {
	return slices.ContainsFunc(measures, func(m *project.Measure) bool { return p.terms[m].leaves() != nil })
}

// hourly keeps the measures that can be asked for by the hour. It keeps none unless one of them reads rows.
func (p *plan) hourly(measures []*project.Measure) []*project.Measure {
	if measures = slices.DeleteFunc(slices.Clone(measures), (*project.Measure).ReadsBalance); p.readsRows(measures) {
		return measures
	}
	return nil
}

func measureNames(measures []*project.Measure) []string {
	names := make([]string, len(measures))
	for i, m := range measures {
		names[i] = m.Name
	}
	return names
}
