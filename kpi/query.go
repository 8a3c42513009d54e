package kpi

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// Answer is what a Request gives.
type Answer struct {
	*export.Table
	// Meanings has one for each column.
	Meanings []Meaning
	// Mark identifies the published state of the KPI's feed that was read.
	Mark uint32
	// SQL has the statements that were run.
	SQL []string
	// Basis is set only at a head office.
	Basis Basis
}

// Query answers a request from one snapshot of each feed that it reads. It never waits for a
// rollup: a KPI that has none yet is answered from the detail.
func (e *Engine) Query(ctx context.Context, k *project.KPI, request Request) (*Answer, error) {
	res, r, err := e.read(ctx, k, request)
	if err != nil {
		return nil, err
	}
	return r.answerOf(res), nil
}

// read asks again if a load has retired what it was reading.
func (e *Engine) read(ctx context.Context, k *project.KPI, request Request) (*result, *reading, error) {
	const triesWithRollups = 3
	for try := 0; ; try++ {
		r := e.newReading()
		r.mostRows, r.onlyShown = int(e.project.MaxAnswerRows), true
		r.usable = func(view) bool { return try < triesWithRollups }
		res, err := r.ask(ctx, e.plans[k], request)
		if err == nil {
			err = r.refuseForeignHashes(res.query)
		}
		if !errors.Is(err, errRetired) {
			return res, r, err
		}
	}
}

func (r *reading) answerOf(res *result) *Answer {
	answer := &Answer{Table: &export.Table{}, Mark: r.views[res.query.plan.Feed].snapshot.Mark, SQL: r.statements, Basis: r.basisOf(res)}
	for _, c := range res.query.columns {
		answer.Columns, answer.Meanings = append(answer.Columns, c.Column), append(answer.Meanings, c.meaning)
	}
	for _, row := range res.rows {
		values := make([]export.Value, len(row.figures))
		for i, f := range row.figures {
			values[i] = f.shown
		}
		answer.Add(values...)
	}
	widenDecimals(answer.Table)
	return answer
}

func (r *reading) ask(ctx context.Context, p *plan, request Request) (*result, error) {
	q, err := resolve(p, request, r.now)
	if err != nil {
		return nil, err
	}
	res := &result{query: q, now: r.now, limit: r.rowLimit(q), onlyShown: r.onlyShown}
	if err := r.fill(ctx, res); err != nil {
		if _, inFiles := errors.AsType[*project.Error](err); inFiles {
			return nil, err
		}
		return nil, fmt.Errorf("query KPI %q: %w", p.Name, err)
	}
	return res, nil
}

func (r *reading) fill(ctx context.Context, res *result) (err error) {
	q := res.query
	for _, p := range q.plans() {
		if _, err := r.view(ctx, p.Feed); err != nil {
			return err
		}
	}
	if q.rolled != nil {
		if res.tree, err = r.readTree(ctx, q); err != nil {
			return err
		}
	}
	selection, err := r.selection(ctx, q)
	if err != nil {
		return err
	}
	slots, err := q.slots(selection, r.now)
	if err != nil {
		return err
	}
	var spans []span
	for _, s := range slots {
		spans = append(spans, q.spans(s)...)
	}
	// Comparisons read up to as much again as the answer shows.
	res.fetchLimit = res.limit
	if len(spans) > len(slots) {
		res.fetchLimit *= 2
	}
	if res.slots = slots; q.split != nil {
		q.split.cells = make([][]cell, len(q.split.sets))
		return r.fetchAll(ctx, res, spans, q.levels(), part{})
	}
	periods, err := r.fetchRows(ctx, res, spans, q.levels(), part{})
	if err == nil {
		res.rankRows(periods)
	} else if errors.Is(err, errTooLarge) && q.cutsByParts() {
		periods, err = r.topRows(ctx, res, spans)
	}
	if err != nil {
		return err
	}
	res.rows = q.ordered(periods)
	return nil
}

// fetchRows gives each period's rows for some levels of totals and a part of the groups. The result forgets what it had fetched before.
func (r *reading) fetchRows(ctx context.Context, res *result, spans []span, levels []int, p part) ([][]*row, error) {
	if err := r.fetchAll(ctx, res, spans, levels, p); err != nil {
		return nil, err
	}
	return res.makeRows()
}

func (r *reading) fetchAll(ctx context.Context, res *result, spans []span, levels []int, p part) error {
	res.groups, res.families = map[string]*group{}, familiesOf(res.query.leaves(), r.hasRollup)
	for _, f := range res.families {
		if err := r.fetch(ctx, res, f, spans, levels, p); err != nil {
			return err
		}
	}
	return nil
}

// selection closes an open end of the request with the first or last period that has rows.
// So it does with an end that is decades away, which only says "no limit".
func (r *reading) selection(ctx context.Context, q *query) (span, error) {
	const decades = 30 * 365 * 24 * time.Hour
	s := q.selection
	if !s.from.IsZero() && !s.to.IsZero() && (q.Fill || q.Grain == "" || s.to.Sub(s.from) < decades) {
		return s, nil
	}
	extent, err := r.extent(ctx, q.plans()...)
	if err != nil || extent.empty() {
		return span{}, err
	}
	if q.Grain != "" {
		extent = span{periodOf(q.Grain, extent.from, 0).from, periodOf(q.Grain, extent.last(), 0).to}
	}
	switch {
	case s.from.IsZero() && s.to.IsZero():
		return extent, nil
	case s.from.IsZero():
		return span{extent.from, s.to}, nil
	case s.to.IsZero():
		return span{s.from, extent.to}, nil
	}
	return s.within(extent), nil
}

// fetch runs a family's statements, one for each level of totals.
func (r *reading) fetch(ctx context.Context, res *result, f *family, spans []span, levels []int, p part) (err error) {
	if f.balance != "" {
		if f.days, err = r.feedDays(ctx, f.plan); err != nil {
			return err
		}
	}
	widened := make([]span, len(spans))
	for i, s := range spans {
		widened[i] = f.reach(s, r.now)
	}
	if f.timeline, err = newTimeline(widened); err != nil || len(f.timeline.spans) == 0 {
		return err
	}
	if err := r.refuseArchived(f); err != nil {
		return err
	}
	// A rollup's conditions were checked before it was built.
	if !f.fromRollup {
		if err := f.plan.check(ctx, r.Engine, f.aggregates); err != nil {
			return err
		}
	}
	q := res.query
	f.found = make([]map[*group][]export.Value, len(f.timeline.spans))
	filters, params := q.conditions(res.tree)
	for _, level := range levels {
		sql := statement{family: f, query: q, view: r.views[f.plan.Feed], tree: res.tree, by: q.by[:level], filters: filters}.sql()
		if level == len(q.by) {
			sql += p.having(q)
		}
		if err := r.selectFrom(ctx, f.plan, f.fromRollup, sql, params, &collector{result: res, family: f, level: level}); err != nil {
			return err
		}
	}
	return nil
}

// collector files the rows of a statement under their span and group.
type collector struct {
	export.Table
	result      *result
	family      *family
	level, rows int
}

func (c *collector) Row(values []export.Value) error {
	if c.rows++; c.rows > c.result.fetchLimit {
		return c.result.tooManyRows()
	}
	if split := c.result.query.split; split != nil {
		return split.keep(c.family, c.level, values)
	}
	return c.result.file(c.family, c.level, values)
}

func (res *result) file(f *family, level int, values []export.Value) error {
	number, err := strconv.Atoi(values[0].Text)
	if err != nil {
		return err
	}
	if f.found[number] == nil {
		f.found[number] = map[*group][]export.Value{}
	}
	f.found[number][res.group(values[1:1+level])] = append([]export.Value(nil), values[1+level:]...)
	return nil
}
