package kpi

import (
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// Request is a question as a user puts it.
type Request struct {
	// Measures are all of the KPI's that are not hidden, when none is named.
	Measures []string
	By       []string
	Grain    string
	// From and To are days, both included. Period, such as last_month, stands in for them.
	From, To, Period string
	// Today, unless it is zero, is the day from which Period counts.
	Today time.Time
	// Until, unless it is zero, is the instant at which the selection is cut. A period that it cuts is compared as a running one is.
	Until time.Time
	// Where has conditions written as dimension=value. Values of one dimension are alternatives.
	Where []string
	// Scope has the values of dimensions that the asker may see. Nothing else in a request widens it.
	Scope map[string][]string
	// Compare has any of yoy, pop, ytd, ytd_yoy, year_start, rank and share.
	Compare []string
	// Moving adds each measure over so many periods, up to the row's own.
	Moving int
	// Rollup names a dimension each of whose values takes in those below it. Depth keeps one level of them; 1 is the top.
	Rollup string
	Depth  int
	// Subtotals adds a row for each leading part of By, and for the whole.
	Subtotals bool
	// Fill gives a row for each period and group, also where there is no data.
	Fill bool
	// Sort names columns of the answer, each with "-" in front for descending.
	Sort []string
	// Top keeps so many rows of each period, or so many periods when By is empty.
	Top int

	// exact stands in for the days. The tests ask with it about single periods, hours too.
	exact span
	// split is set if the question is put for several scopes at once.
	split *split
}

// RequestOf is the request that a project's file puts.
func RequestOf(q project.Question) Request {
	return Request{
		Measures: q.Measures, By: q.By, Grain: q.Grain, From: q.From, To: q.To, Period: q.Period, Where: q.Where, Compare: q.Compare,
		Moving: q.Moving, Rollup: q.Rollup, Depth: q.Depth, Subtotals: q.Subtotals, Fill: q.Fill, Sort: q.Sort, Top: q.Top,
	}
}

// query is a Request that was checked against its KPI.
type query struct {
	Request
	plan      *plan
	measures  []*project.Measure
	by        []*project.Dimension
	rolled    *project.Dimension
	compared  []*comparison
	selection span
	filters   []*filter
	columns   []column
	order     []sortKey
}

// findAll looks names up, and takes each once.
func findAll[T *project.Measure | *project.Dimension | *comparison](names []string, find func(string) (T, error)) (found []T, err error) {
	for _, name := range names {
		item, err := find(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(found, item) {
			found = append(found, item)
		}
	}
	return found, nil
}

func resolve(p *plan, r Request, now time.Time) (q *query, err error) {
	q = &query{Request: r, plan: p}
	if q.measures, err = findAll(r.Measures, p.Measure); err != nil {
		return nil, project.InParameter("measures", err)
	} else if q.measures == nil {
		q.measures = slices.DeleteFunc(slices.Clone(p.Measures), func(m *project.Measure) bool { return m.Hidden })
	}
	if q.by, err = findAll(r.By, p.Dimension); err != nil {
		return nil, project.InParameter("by", err)
	}
	if q.selection, err = parseSelection(r, now); err != nil {
		return nil, project.InParameter("period", err)
	}
	if q.compared, err = findAll(r.Compare, findComparison); err != nil {
		return nil, project.InParameter("compare", err)
	} else if q.Moving > 0 {
		q.compared = append(q.compared, moving)
	}
	if parameter, err := q.checkOptions(); err != nil {
		return nil, project.InParameter(parameter, err)
	}
	for _, step := range []struct {
		parameter string
		resolve   func() error
	}{{"rollup", q.resolveRollup}, {"where", q.resolveFilters}, {"compare", q.resolveColumns}, {"sort", q.resolveOrder}} {
		if err := step.resolve(); err != nil {
			return nil, project.InParameter(step.parameter, err)
		}
	}
	return q, nil
}

func (q *query) checkOptions() (parameter string, err error) {
	balance := slices.IndexFunc(q.measures, (*project.Measure).ReadsBalance)
	switch {
	case q.Grain != "" && !slices.Contains(project.Grains, q.Grain):
		return "grain", project.AsUsage(project.UnknownName("noun.grain", q.Grain, project.Grains))
	case q.Grain == hour && !q.plan.clock.Type.HasClock():
		return "grain", project.Usage("kpi.no_hours", "column", q.plan.clock.Name)
	case q.Grain == hour && balance >= 0:
		return "grain", project.Usage("kpi.balance_has_no_hours", "measure", q.measures[balance].Name)
	case q.Moving < 0 || q.Moving > maxPeriods || q.Top < 0 || q.Depth < 0:
		return "moving", project.Usage("kpi.number_out_of_range", "limit", maxPeriods)
	case q.Moving > 0 && q.Grain == "":
		return "moving", project.Usage("kpi.moving_needs_grain")
	case q.comparesTimes() && q.Grain == "" && (q.selection.from.IsZero() || q.selection.to.IsZero()):
		return "compare", project.Usage("kpi.comparison_needs_period")
	case len(q.measures) == 0:
		return "measures", project.Usage("kpi.measures_hidden", "kpi", q.plan.Name)
	}
	return "", nil
}

func (q *query) resolveRollup() (err error) {
	if q.Rollup == "" {
		if q.Depth > 0 {
			return project.Usage("kpi.depth_needs_rollup")
		}
		return nil
	}
	if q.rolled, err = q.plan.Dimension(q.Rollup); err != nil {
		return err
	}
	if q.rolled.Hierarchy == nil {
		return project.Usage("kpi.no_hierarchy", "dimension", q.Rollup)
	}
	if !slices.Contains(q.by, q.rolled) {
		q.by = append(q.by, q.rolled)
	}
	return nil
}

// comparesTimes tells whether any column is about another time than its row's.
func (q *query) comparesTimes() bool {
	return slices.ContainsFunc(q.compared, func(c *comparison) bool { return c != rank && c != share })
}

// levels lists how many of the dimensions each kind of row is split by.
func (q *query) levels() []int {
	levels := []int{len(q.by)}
	for level := len(q.by) - 1; q.Subtotals && level >= 0; level-- {
		levels = append(levels, level)
	}
	if slices.Contains(q.compared, share) && !slices.Contains(levels, 0) {
		levels = append(levels, 0)
	}
	return levels
}

// leaves lists what the measures read, once each.
func (q *query) leaves() []leaf {
	var leaves []leaf
	for _, m := range q.measures {
		for _, l := range q.plan.terms[m].leaves() {
			if !slices.Contains(leaves, l) {
				leaves = append(leaves, l)
			}
		}
	}
	if leaves == nil {
		return []leaf{{aggregate: q.plan.rows}}
	}
	return leaves
}

// plans lists the KPI, and the others that its measures read.
func (q *query) plans() []*plan {
	plans := []*plan{q.plan}
	for _, l := range q.leaves() {
		if !slices.Contains(plans, l.aggregate.plan) {
			plans = append(plans, l.aggregate.plan)
		}
	}
	return plans
}
