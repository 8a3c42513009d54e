// Package reference computes measures a second time, row by row and in exact arithmetic.
//
// It shares neither SQL nor calendar with package kpi. ClickHouse only hands over the rows, each
// with the truth of the conditions that the user wrote in its dialect.
package reference

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Question asks for some measures over the one period of a grain that holds an instant.
type Question struct {
	Measures []*project.Measure
	Grain    string
	// At and Now are in the project's zone.
	At, Now time.Time
	// Where has the value that each of some dimensions must have.
	Where map[string]string
	// Cuts are the lists of dimensions to split by, one after the other.
	Cuts [][]string
	// Rows has a parenthesised query for each feed that the measures read.
	Rows map[*project.Feed]string
	// Delivered has the business dates in order, which the rows do not all show, for each KPI with balances of a history.
	Delivered map[*project.KPI][]string
}

// Group is one combination of a cut's dimensions that has rows.
type Group struct {
	Dimensions []export.Value
	// Values has one for each measure.
	Values []Value

	tallies map[*source]*tally
}

// Value is a number, or else the text of a minimum or maximum. The zero Value is null.
type Value struct {
	Number *big.Rat
	Text   export.Value
}

// source is a measure that reads rows, under its own condition and those of the measures computed from it.
type source struct {
	*project.Measure
	conditions []project.Expression
	reach      interval
	// latest has the last row of each account, for a last value.
	latest   map[string]row
	standIns standIns
}

type computation struct {
	Question
	period  interval
	sources []*source
	// groups has those of each cut, by their values.
	groups []map[string]*Group
}

// Compute gives the groups of each cut, in no order.
func Compute(ctx context.Context, w *warehouse.Client, q Question) ([][]*Group, error) {
	c := &computation{Question: q, period: periodAround(q.Grain, q.At), groups: make([]map[string]*Group, len(q.Cuts))}
	for i := range c.groups {
		c.groups[i] = map[string]*Group{}
	}
	var evaluators []evaluator
	for _, m := range q.Measures {
		evaluators = append(evaluators, c.measure(m, nil))
	}
	byKPI := map[*project.KPI][]*source{}
	for _, s := range c.sources {
		byKPI[s.KPI] = append(byKPI[s.KPI], s)
		if !s.Kind.Balance() {
			continue
		}
		if err := c.findStandIns(ctx, w, s); err != nil {
			return nil, err
		}
	}
	for k, sources := range byKPI {
		if err := c.read(ctx, w, k, sources); err != nil {
			return nil, err
		}
	}
	for _, s := range c.sources {
		for _, r := range s.latest {
			c.count(s, r, true)
		}
	}
	answers := make([][]*Group, len(q.Cuts))
	for i, groups := range c.groups {
		for _, g := range groups {
			for _, evaluate := range evaluators {
				g.Values = append(g.Values, evaluate(g))
			}
			answers[i] = append(answers[i], g)
		}
	}
	return answers, nil
}

type evaluator func(*Group) Value

func (c *computation) measure(m *project.Measure, inherited []project.Expression) evaluator {
	conditions := append([]project.Expression{}, inherited...)
	if !m.Where.Empty() {
		conditions = append(conditions, m.Where)
	}
	switch m.Kind {
	case project.Computed:
		return c.formula(m.Formula, conditions)
	case project.Elapsed:
		length := Value{Number: big.NewRat(c.period.passed(m.Elapsed, c.Now), 1)}
		return func(*Group) Value { return length }
	}
	s := &source{Measure: m, conditions: conditions, reach: c.period.reach(m.Window, c.Now), latest: map[string]row{}}
	if c.sources = append(c.sources, s); m.Kind.Balance() {
		return func(g *Group) Value { return s.balance(g.tallies[s]) }
	}
	return func(g *Group) Value { return g.tallies[s].value(m) }
}

func (c *computation) formula(f *project.Formula, conditions []project.Expression) evaluator {
	if f.Measure != nil {
		return c.measure(f.Measure, conditions)
	} else if f.Number != nil {
		return func(*Group) Value { return Value{Number: f.Number} }
	}
	left, right := c.formula(f.Left, conditions), c.formula(f.Right, conditions)
	return func(g *Group) Value {
		x, y, result := left(g).Number, right(g).Number, new(big.Rat)
		switch {
		case x == nil || y == nil:
		case f.Operator == "+":
			return Value{Number: result.Add(x, y)}
		case f.Operator == "-":
			return Value{Number: result.Sub(x, y)}
		case f.Operator == "*":
			return Value{Number: result.Mul(x, y)}
		case y.Sign() != 0:
			return Value{Number: result.Quo(x, y)}
		}
		return Value{}
	}
}

// take passes a row to one source.
func (c *computation) take(s *source, r row) {
	if !s.Kind.Balance() && !s.reach.holds(r.at) {
		return
	}
	counts := r.meets(s.conditions) && (s.Field == nil || r.column(s.Field.Name).Kind != export.KindNull)
	if s.Kind.Balance() {
		c.takeBalance(s, r, counts)
	} else if s.Kind != project.Last {
		c.count(s, r, counts)
	} else if account := keyOf(r.columns(s.Per)); counts && r.follows(s.latest[account]) {
		s.latest[account] = r
	}
}

// count makes the row's group known in each cut, and adds the row to it if it counts.
func (c *computation) count(s *source, r row, counts bool) {
	for i, cut := range c.Cuts {
		dimensions := r.columns(cut)
		key := keyOf(dimensions)
		g := c.groups[i][key]
		if g == nil {
			g = &Group{Dimensions: dimensions, tallies: map[*source]*tally{}}
			c.groups[i][key] = g
		}
		if !counts {
			continue
		}
		if g.tallies[s] == nil {
			g.tallies[s] = &tally{}
		}
		g.tallies[s].add(s.Measure, r)
	}
}

func keyOf(values []export.Value) string {
	var key []byte
	for _, value := range values {
		key = fmt.Appendf(key, "%d%q", value.Kind, value.Text)
	}
	return string(key)
}
