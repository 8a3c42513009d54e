package kpi

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// result is all that the statements of one query gave, and the rows that are made of it.
type result struct {
	query    *query
	now      time.Time
	tree     *tree
	families []*family
	groups   map[string]*group
	slots    []*slot
	rows     []*row
	// limit is the most rows that it may have, and fetchLimit the most that one statement may give.
	limit, fetchLimit int
	// onlyShown saves memory: rows then keep exact numbers just to be sorted by.
	onlyShown bool
}

// group is one value for each dimension or, in a subtotal, for the leading ones.
type group struct {
	key    string
	values []figure
}

func (g *group) value(at int) export.Value {
	if at >= len(g.values) {
		return export.Value{}
	}
	return g.values[at].shown
}

func groupKey(values []figure) string {
	var key []byte
	for _, value := range values {
		key = strconv.AppendInt(append(key, byte(value.shown.Kind)), int64(len(value.shown.Text)), 10)
		key = append(append(key, ':'), value.shown.Text...)
	}
	return string(key)
}

// group finds or adds one.
func (res *result) group(values []export.Value) *group {
	figures := make([]figure, len(values))
	for i, value := range values {
		figures[i].shown = value
	}
	key := groupKey(figures)
	if res.groups[key] == nil {
		for i, value := range values {
			figures[i] = figureOf(value)
		}
		res.groups[key] = &group{key, figures}
	}
	return res.groups[key]
}

// row has a figure for each column of the query.
type row struct {
	slot    *slot
	group   *group
	figures []figure
}

// figure computes a measure for a group, over a span that the query has fetched.
func (res *result) figure(m *project.Measure, g *group, s span) figure {
	return res.query.plan.terms[m].evaluate(func(t *term) figure {
		if t.elapsed != "" {
			return integer(elapsed(s, t.elapsed, res.now))
		}
		return res.familyOf(t.leaf).figure(t.aggregate, g, s, res.now)
	})
}

func (res *result) familyOf(l leaf) *family {
	return res.families[slices.IndexFunc(res.families, func(f *family) bool { return f.has(l) })]
}

// whole is the group of all rows. It is nil where that was not fetched, or has none.
func (res *result) whole() *group { return res.groups[""] }

func (res *result) hasRows(g *group, s span) bool {
	return slices.ContainsFunc(res.families, func(f *family) bool { return f.groupsIn(s, res.now)[g] != nil })
}

// makeRows gives those of each period, in no order and with no ranks yet.
func (res *result) makeRows() ([][]*row, error) {
	q := res.query
	if len(q.by) == 0 {
		res.group(nil)
	}
	// A question that has neither periods nor groups has one answer, even if nothing is loaded.
	always := len(q.by) == 0 && q.Grain == ""
	if always && len(res.slots) == 0 {
		res.slots = []*slot{{}}
	}
	periods, count := make([][]*row, len(res.slots)), 0
	for i, s := range res.slots {
		present := map[*group]bool{}
		for _, f := range res.families {
			for g := range f.groupsIn(s.selected, res.now) {
				present[g] = true
			}
		}
		// A balance that has ended since the year's start is a part of the difference.
		for _, f := range res.families {
			if f.balance != "" && len(present) > 0 && slices.Contains(q.Compare, yearStart.name) {
				for g := range f.groupsIn(lastYearsEnd(q, s), res.now) {
					present[g] = true
				}
			}
		}
		groups := maps.Keys(present)
		if always || q.Fill && !s.selected.from.After(res.now) {
			groups = maps.Values(res.groups)
		}
		for g := range groups {
			if g == res.whole() && len(q.by) > 0 && !q.Subtotals {
				continue // it was fetched for the shares
			}
			if count++; count > res.limit {
				return nil, res.tooManyRows()
			}
			r := &row{s, g, make([]figure, len(q.columns))}
			for at, c := range q.columns {
				r.figures[at] = c.value(res, r)
				if res.onlyShown && c.comparison != rank && !slices.ContainsFunc(q.order, func(key sortKey) bool { return key.column == at }) {
					r.figures[at].exact = nil
				}
			}
			periods[i] = append(periods[i], r)
		}
	}
	return periods, nil
}
