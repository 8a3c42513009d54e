package kpi

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/divergence"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// DifferentColumn ends an answer that Marked has found computed differently.
const DifferentColumn = "computed_differently"

// Basis is what a head office's answer was computed from, as a whole and row by row.
type Basis struct {
	divergence.Basis
	// rows has the days that each row has read. The rows of one period share them.
	rows []*map[*project.Feed][]control.Days
}

func (r *reading) basisOf(res *result) (b Basis) {
	if len(r.project.Branches.Names) == 0 {
		return b
	}
	q := res.query
	b.Basis = divergence.OfMeasures(r.project, q.measures...)
	for _, f := range q.filters {
		if f.dimension.Name == project.BranchColumn && !f.subtree {
			b.Only(f.values)
		}
	}
	bySlot := map[*slot]*map[*project.Feed][]control.Days{}
	for _, row := range res.rows {
		if bySlot[row.slot] == nil {
			read := res.daysOf(row.slot)
			for feed, days := range read {
				b.Days[feed] = append(b.Days[feed], days...)
			}
			bySlot[row.slot] = &read
		}
		b.rows = append(b.rows, bySlot[row.slot])
	}
	return b
}

// daysOf has those whose rows go into a period's figures, with its comparisons and windows.
func (res *result) daysOf(s *slot) map[*project.Feed][]control.Days {
	read := map[*project.Feed][]control.Days{}
	for _, f := range res.families {
		for _, asked := range res.query.spans(s) {
			if source := f.days.carriedInto(f.reach(asked, res.now)); !source.empty() {
				read[f.plan.Feed] = append(read[f.plan.Feed], source.dates())
			}
		}
	}
	return read
}

// Marked is a copy of an answer's table that says, in a last column, which rows have a period that the branches computed differently.
// It is the table itself if there is no difference.
func (b Basis) Marked(table *export.Table, record divergence.Record) *export.Table {
	overall := record.In(b.Basis)
	if overall == nil {
		return table
	}
	marked := &export.Table{Columns: append(slices.Clone(table.Columns), export.Column{Name: DifferentColumn})}
	differs := map[*map[*project.Feed][]control.Days]bool{}
	for i, row := range table.Rows {
		if _, known := differs[b.rows[i]]; !known {
			b.Days = *b.rows[i]
			differs[b.rows[i]] = record.In(b.Basis) != nil || slices.ContainsFunc(overall, func(d divergence.Mismatch) bool { return d.Concerns(b.Basis) })
		}
		marked.Add(append(slices.Clone(row), export.Bool(differs[b.rows[i]]))...)
	}
	return marked
}

// Divergence is what the branches have said of how they compute.
func (e *Engine) Divergence(ctx context.Context) (divergence.Record, error) {
	return divergence.Read(ctx, e.project, e.stores.Control)
}

// BasisOf is that of a judgement of an alert's measure.
func (e *Engine) BasisOf(k *project.KPI, a *project.Alert, j Judgement) divergence.Basis {
	m, _ := k.Measure(a.Measure) // the project is valid
	b := divergence.OfMeasures(e.project, m)
	for _, m := range b.Measures {
		if read := widen(span{j.Start, j.End}, m.Window, e.now()); !read.empty() {
			b.Days[m.KPI.Feed] = append(b.Days[m.KPI.Feed], read.dates())
		}
	}
	return b
}

func (s span) dates() control.Days {
	return control.Days{From: s.from.Format(time.DateOnly), To: s.last().Format(time.DateOnly)}
}

// QueryMarked is Query with the table Marked. It tells notify of each difference.
func (e *Engine) QueryMarked(ctx context.Context, k *project.KPI, request Request, notify func(string)) (*Answer, error) {
	answer, err := e.Query(ctx, k, request)
	if err != nil {
		return nil, err
	}
	record, err := e.Divergence(ctx)
	for _, d := range record.In(answer.Basis.Basis) {
		notify(d.Message().Error())
	}
	answer.Table = answer.Basis.Marked(answer.Table, record)
	return answer, err
}
