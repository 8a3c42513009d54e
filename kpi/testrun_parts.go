package kpi

import (
	"context"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// monthsAddUp compares the rollup's cells by month with its cells by day, in the months of some days or in all.
func (x *testRun) monthsAddUp(ctx context.Context, v *verdict, dimensions []string, days []time.Time) error {
	cells, rest := x.own().cells(x.plan, inMonthsOf(days)), list(warehouse.Names(dimensions...), columnsOf(x.stored))
	return x.compareCells(ctx, v, month, dimensions,
		side{message.Text("kpitest.for_whole"), fmt.Sprintf("SELECT _start AS _day, %s FROM %s WHERE _monthly", rest, cells)},
		side{message.Text("kpitest.over_days"), fmt.Sprintf("SELECT toDate32(concat(toString(_month), '01')) AS _day, %s FROM %s WHERE NOT _monthly", rest, cells)})
}

// finer has the grain that each is cut into.
var finer = map[string]string{day: hour, week: day, month: day, quarter: month, year: quarter}

// partsAddUp cuts each sample by dimensions, by shorter periods and along hierarchies.
func (x *testRun) partsAddUp(ctx context.Context, v *verdict) error {
	if err := x.eachRollup(func(x *testRun) error { return x.monthsAddUp(ctx, v, x.dimensionNames(), nil) }); err != nil {
		return err
	}
	for _, s := range x.samples {
		whole, err := x.answer(ctx, s.request(s.measures, nil))
		if err != nil {
			return err
		}
		var requests []Request
		for _, by := range s.cuts[1:] {
			requests = append(requests, s.request(s.measures, by))
		}
		finely := s.measures
		if s.grain == day {
			finely = x.hourly(finely)
		}
		if s.grain != hour && (s.grain != day || x.clock.Type.HasClock()) && finely != nil {
			shorter := s.request(finely, nil)
			shorter.Grain = finer[s.grain]
			requests = append(requests, shorter)
		}
		for _, request := range requests {
			parts, err := x.answer(ctx, request)
			if err != nil {
				return err
			}
			for _, r := range whole.rows {
				x.addUp(v, whole, r, parts, parts.rows, message.Text("kpitest.parts_by", "dimensions", list(slices.Concat(request.By, []string{request.Grain})...)))
			}
		}
		for _, d := range x.Dimensions {
			if _, fixed := s.where[d.Name]; d.Hierarchy != nil && !fixed {
				if err := x.levelsAddUp(ctx, v, s, d, whole); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// levelsAddUp compares each node with its own rows and its children, and the whole with the top level.
func (x *testRun) levelsAddUp(ctx context.Context, v *verdict, s *sample, d *project.Dimension, whole *result) error {
	request := s.request(s.measures, []string{d.Name})
	own, err := x.answer(ctx, request)
	if err != nil {
		return err
	}
	request.Rollup = d.Name
	nodes, err := x.answer(ctx, request)
	if err != nil {
		return err
	}
	var top []*row
	below := map[string][]*row{}
	for _, r := range nodes.rows {
		if line := nodes.tree.Line(r.group.value(0).Text); len(line) > 1 {
			below[line[1]] = append(below[line[1]], r)
		} else {
			top = append(top, r)
		}
	}
	for _, r := range own.rows {
		// The two answers have different columns, so the figures move to where nodes has them.
		moved := &row{figures: make([]figure, len(nodes.query.columns))}
		for _, m := range s.measures {
			moved.figures[nodes.query.columnAt(m.Name)] = own.of(r, m)
		}
		below[r.group.value(0).Text] = append(below[r.group.value(0).Text], moved)
	}
	for _, r := range nodes.rows {
		x.addUp(v, nodes, r, nodes, below[r.group.value(0).Text], message.Text("kpitest.own_rows_and_below"))
	}
	for _, r := range whole.rows {
		x.addUp(v, whole, r, nodes, top, message.Text("kpitest.top_level", "dimension", d.Name))
	}
	return nil
}

// addUp demands of each measure what its kind promises: sums and counts add up, a minimum is the
// least, a mean lies among its parts, and a distinct count between their largest and their sum.
func (x *testRun) addUp(v *verdict, whole *result, total *row, of *result, parts []*row, words string) {
	overTime := whole.query.Grain != of.query.Grain
	for _, m := range whole.query.measures {
		t := x.terms[m]
		if overTime && (m.ReadsBalance() || !slices.Contains(of.query.measures, m)) {
			if t.isBalance() && t.window == (project.Window{}) && slices.Contains(of.query.measures, m) {
				balanceFollows(v, m, whole, total, of, words)
			}
			continue
		}
		if !m.Numeric() || overTime && slices.ContainsFunc(t.leaves(), func(l leaf) bool { return l.window != project.Window{} || l.aggregate.kind == project.Last }) {
			continue
		}
		var least, most figure
		sum := new(big.Rat)
		for _, part := range parts {
			f := of.of(part, m)
			if f.exact == nil {
				continue
			}
			sum.Add(sum, f.exact)
			if least.exact == nil || f.exact.Cmp(least.exact) < 0 {
				least = f
			}
			if most.exact == nil || f.exact.Cmp(most.exact) > 0 {
				most = f
			}
		}
		value := whole.of(total, m)
		expect := func(limit figure, relation string, orders ...int) {
			holds := value.exact == nil && most.exact == nil
			if value.exact != nil && limit.exact != nil {
				holds = slices.Contains(orders, value.exact.Cmp(limit.exact))
			}
			v.expect(holds, whole.place(total), m.Name, message.Text("kpitest.for_whole"), value, relation+" "+words, limit)
		}
		switch {
		case t.additive() || m.Kind == project.Last:
			expect(exactly(sum), message.Text("kpitest.summed_over"), 0)
		case m.Kind == project.Min:
			expect(least, message.Text("kpitest.at_least_in"), 0)
		case m.Kind == project.Max:
			expect(most, message.Text("kpitest.at_most_in"), 0)
		case m.Kind == project.Avg:
			expect(least, message.Text("kpitest.at_least_in"), 0, 1)
			expect(most, message.Text("kpitest.at_most_in"), 0, -1)
		case m.Kind == project.Distinct && most.exact == nil:
			expect(integer(0), message.Text("kpitest.summed_over"), 0)
		case m.Kind == project.Distinct:
			expect(most, message.Text("kpitest.in_one_of"), 0, 1)
			expect(exactly(sum), message.Text("kpitest.summed_over"), 0, -1)
		}
	}
}

// additive tells whether the term is made of sums and counts, added or subtracted.
func (t *term) additive() bool {
	if t.aggregate != nil {
		return t.aggregate.kind == project.Sum || t.aggregate.kind == project.Count
	}
	return (t.operator == "+" || t.operator == "-") && t.left.additive() && t.right.additive()
}
