package kpi

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// plan is a KPI broken down into what ClickHouse aggregates and what Go computes from that.
type plan struct {
	*project.KPI
	clock *project.Field
	// day is SQL for the day of a row.
	day        string
	terms      map[*project.Measure]*term
	aggregates []*aggregate
	// rows counts the rows, and stored lists it with the other aggregates that the rollup holds.
	rows   *aggregate
	stored []*aggregate
	// digest changes with all that the rollup's content depends on. It is empty if there can be no rollup.
	digest string
	// These are set for a KPI with balances. begun has the cells by the day from which rows hold. A history also
	// has ended, by the last day of its versions, and any other feed unfiltered, which has a cell for each day with rows.
	begun, ended, unfiltered *plan
}

func newPlan(k *project.KPI) *plan {
	clock := feedtable.TimeField(k.Feed)
	p := &plan{KPI: k, clock: clock, day: fmt.Sprintf("toDate32(%s)", warehouse.Name(clock.Name)), terms: map[*project.Measure]*term{}}
	p.rows = p.aggregate(&project.Measure{Name: "rows"}, project.Count, nil)
	return p
}

type plans map[*project.KPI]*plan

func compile(p *project.Project) plans {
	all := plans{}
	for _, k := range p.KPIs {
		all[k] = newPlan(k)
	}
	for _, k := range p.KPIs {
		for _, m := range k.Measures {
			all[k].terms[m] = all.term(m, nil)
		}
	}
	for _, plan := range all {
		plan.layOutRollup(p)
		plan.addCompanions(p)
	}
	return all
}

// term compiles a measure over the rows that also meet the conditions of those computed from it.
func (all plans) term(m *project.Measure, conditions []project.Expression) *term {
	if !m.Where.Empty() {
		conditions = append(slices.Clone(conditions), m.Where)
	}
	read := func(kind project.Aggregate) *term {
		return &term{leaf: leaf{aggregate: all[m.KPI].aggregate(m, kind, conditions), window: m.Window}}
	}
	var convert func(f *project.Formula) *term
	convert = func(f *project.Formula) *term {
		switch {
		case f.Measure != nil:
			return all.term(f.Measure, conditions)
		case f.Number != nil:
			return &term{number: f.Number}
		}
		return &term{operator: f.Operator, left: convert(f.Left), right: convert(f.Right)}
	}
	switch m.Kind {
	case project.Computed:
		return convert(m.Formula)
	case project.Elapsed:
		return &term{elapsed: m.Elapsed}
	case project.Avg:
		return &term{operator: "/", left: read(project.Sum), right: read(project.Count)}
	case project.Closing, project.DailyAvg:
		t := read(project.Sum)
		t.balance = m.Kind
		return t
	}
	return read(m.Kind)
}

// layOutRollup orders the aggregates by what they compute, so that no name, label or order in the file changes the rollup.
func (p *plan) layOutRollup(all *project.Project) {
	slices.SortFunc(p.aggregates, func(a, b *aggregate) int { return strings.Compare(a.identity, b.identity) })
	varies := func(e project.Expression) bool { return varies(e, p.Feed, all) }
	definition := slices.Sorted(slices.Values(p.dimensionNames()))
	used := slices.Concat(definition, p.Where.Names(), []string{p.clock.Name})
	definition = append(definition, p.clock.Name, p.Feed.Zone.String(), p.Where.Text)
	for i, a := range p.aggregates {
		a.column = fmt.Sprintf("_a%d", i)
		if a.varies = varies(p.Where) || slices.ContainsFunc(a.conditions, varies); a.merge == "" || a.varies {
			continue
		}
		a.column = fmt.Sprintf("_s%d", len(p.stored))
		p.stored, definition = append(p.stored, a), append(definition, a.identity)
		used = append(used, project.Expression{Text: a.ofRows}.Names()...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(used))) {
		if field, err := p.Feed.Field(name); err == nil {
			definition = append(definition, field.TypeText(), string(field.Mask.Kind))
		}
	}
	if len(p.stored) > 0 {
		p.digest = fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", definition)))
	}
}

func (p *plan) dimensionNames() []string { return namesOf(p.Dimensions) }

func namesOf(dimensions []*project.Dimension) []string {
	names := make([]string, len(dimensions))
	for i, dimension := range dimensions {
		names[i] = dimension.Name
	}
	return names
}

var varying = regexp.MustCompile(`(?i)\b(now\w*|today|yesterday|curdate|utc_?timestamp|rand\w*|generate\w+)\s*\(|\b(select|current_date|current_timestamp)\b`)

// varies tells whether a condition can change its mind about a row: by the clock, by chance, or by another table.
func varies(e project.Expression, feed *project.Feed, all *project.Project) bool {
	return varying.MatchString(e.Text) || slices.ContainsFunc(e.Names(), func(name string) bool {
		_, noField := feed.Field(name)
		_, noFeed := all.Feed(name)
		return noField != nil && noFeed == nil
	})
}

// counted is a parenthesised query for those of some rows that the KPI is about, and that meet conditions.
func (p *plan) counted(rows string, conditions ...string) string {
	if !p.Where.Empty() {
		conditions = append(slices.Clone(conditions), p.Where.SQL())
	}
	if p.byEnd() {
		conditions = append(slices.Clone(conditions), fmt.Sprintf("%s < toDate32('%s')", p.day, coltype.NoEnd))
	}
	return fmt.Sprintf("(SELECT * FROM %s WHERE %s)", rows, allOf(conditions))
}
