package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers/query"
)

const (
	// activeDays before the period make an organisation one that should have had rows in it.
	activeDays = 31
	maxCopies  = 10_000
)

// Organisation is a value of a report's `for_each`. The zero Organisation is that of a report which has none.
type Organisation struct {
	Code, Label string
	// members are the value itself, and all below it.
	members []string
	// partial is set for the top of a hierarchy, if some rows lie outside it.
	partial bool
}

// organisations lists those that have rows in the period or shortly before it, those that are known, and all above them.
func (e *edition) organisations(ctx context.Context, known []string) ([]Organisation, error) {
	column := e.report.ForEach
	if column == "" {
		return []Organisation{{}}, nil
	}
	codes := map[string]bool{}
	for i, s := range e.report.Sections {
		found, err := e.activeIn(ctx, s)
		if err != nil {
			return nil, e.inSection(i, err)
		}
		known = append(known, found...)
	}
	var trees []*query.Tree
	for _, dictionary := range e.Project.Hierarchies(column) {
		tree, err := e.Loader.Rows.Tree(ctx, dictionary)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	for _, code := range known {
		if codes[code] = true; trees != nil {
			for _, above := range trees[0].Line(code) {
				codes[above] = true
			}
		}
	}
	found := slices.Collect(maps.Keys(codes))
	if delete(codes, ""); len(codes) > maxCopies {
		return nil, project.Usage("report.too_many_copies", "column", column, "limit", maxCopies)
	}
	labels, err := e.labelsIn(ctx, e.report.Organisations, codes)
	var all []Organisation
	for _, code := range slices.Sorted(maps.Keys(codes)) {
		o := Organisation{Code: code, Label: cmp.Or(labels[code], code), members: query.Covered(trees, code)}
		o.partial = len(o.members) > 1 && len(trees[0].Line(code)) == 1 && slices.ContainsFunc(found, func(other string) bool {
			return other == "" || len(trees[0].Below(other)) == 0
		})
		all = append(all, o)
	}
	return all, err
}

// activeIn has empty text among the values if some rows have none.
func (e *edition) activeIn(ctx context.Context, s *project.Section) (codes []string, err error) {
	column, from, to := e.report.ForEach, days.Add(e.own.From, -activeDays), e.own.To
	take := func(table *export.Table) {
		for _, row := range table.Rows {
			codes = append(codes, row[0].Text)
		}
	}
	if s.KPI != nil {
		answer, err := e.KPIs.Query(ctx, s.KPI, kpi.Request{Measures: s.Measures, Where: s.Where, By: []string{column}, From: from, To: to})
		if isArchived(err) {
			answer, err = e.KPIs.Query(ctx, s.KPI, kpi.Request{Measures: s.Measures, Where: s.Where, By: []string{column}, From: e.periods[s].From, To: to})
		}
		if err == nil {
			take(answer.Table)
		}
		return codes, err
	}
	for _, feed := range s.Feeds {
		if _, lacking := feed.Field(column); lacking != nil || feed.Dictionary && len(s.Feeds) > 1 || e.askedOfKPI(feed) {
			continue
		}
		contents, err := e.Loader.Feeds.Reader.Published(ctx, feed)
		if err != nil {
			return nil, err
		}
		var found export.Table
		condition := "true"
		if feed.Time != "" && (feed.Load == project.Append || feed.Dated()) { // the times of other feeds, such as when an account was opened, say nothing of that
			condition = contents.Tables.OnDays(days.Parse(from), days.Parse(to))
		}
		err = e.Loader.Feeds.Reader.Warehouse.Select(ctx, fmt.Sprintf("SELECT DISTINCT toString(%s) FROM %s WHERE %s LIMIT %d",
			warehouse.Name(column), contents.Rows(), condition, maxCopies+2), nil, &found)
		if take(&found); err != nil {
			return nil, err
		}
	}
	return codes, nil
}

// askedOfKPI tells a feed whose organisations a section's rollup gives more cheaply.
func (e *edition) askedOfKPI(feed *project.Feed) bool {
	return slices.ContainsFunc(e.report.Sections, func(s *project.Section) bool {
		return s.KPI != nil && s.KPI.Feed == feed && s.KPI.Where.Empty() && s.Where == nil
	})
}

func isArchived(err error) bool {
	_, archived := errors.AsType[*feedtable.ArchivedError](err)
	return archived
}

// choose lists the organisations that a viewer may pick, and narrows the viewer's scope to the one that is picked.
func (e *edition) choose(ctx context.Context, v *Viewer) (all []Organisation, picked Organisation, err error) {
	column := e.report.ForEach
	own, scoped := v.Scope[column]
	// A viewer who is limited in another way may not learn which organisations have rows.
	if column != "" && len(v.Scope) == 0 || scoped && len(v.Scope) == 1 {
		if !slices.ContainsFunc(e.report.Reads(), func(feed *project.Feed) bool { return !v.reaches(feed) && !feed.Dictionary }) {
			all, err = e.organisations(ctx, slices.DeleteFunc([]string{v.For}, func(code string) bool { return code == "" }))
		}
	}
	all = slices.DeleteFunc(all, func(o Organisation) bool { return scoped && !slices.Contains(own, o.Code) })
	if v.For == "" || err != nil {
		return all, picked, err
	}
	at := slices.IndexFunc(all, func(o Organisation) bool { return o.Code == v.For })
	if at < 0 {
		return nil, picked, project.InParameter("for", project.Usage("report.for_unknown", "value", v.For))
	}
	picked = all[at]
	v.Scope = map[string][]string{column: slices.DeleteFunc(slices.Clone(picked.members), func(code string) bool { return scoped && !slices.Contains(own, code) })}
	return all, picked, nil
}

func (v Viewer) reaches(feed *project.Feed) bool { return v.Reaches == nil || v.Reaches(feed) }
