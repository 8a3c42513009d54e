package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/divergence"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/quality"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/layers/query"
)

// answer is what a section gives for one copy: codes, and exact figures.
type answer struct {
	section *project.Section
	columns []column
	rows    [][]export.Value
	// hidden is set, with no columns, for a section that the viewer may not see.
	hidden bool
	// present is set if it shows how things are now, and not the period.
	present bool
	// scoped is set if it has only some organisations' rows.
	scoped bool
	// basis is that of a KPI's figures.
	basis divergence.Basis
}

// draft is a copy before it is laid out.
type draft struct {
	Organisation
	answers []*answer
	// changes are those since the copy that its readers have.
	changes  []change
	revision int
}

func (e *edition) placeOf(section int) project.Position {
	return e.report.At(fmt.Sprint("sections.", section))
}

// inSection says where a fault lies. That of a store keeps its kind, so that it is tried again.
func (e *edition) inSection(section int, err error) error {
	if _, inFile := errors.AsType[project.UsageError](err); inFile {
		return &project.Error{At: e.placeOf(section), Cause: err}
	}
	return fmt.Errorf("%s: %w", e.report.Sections[section].Title, err)
}

// answer computes a section within a viewer's limits.
func (e *edition) answer(ctx context.Context, s *project.Section, v Viewer) (*answer, error) {
	hidden := &answer{section: s, hidden: true}
	outOfReach := func(feed *project.Feed) bool { return !v.reaches(feed) }
	switch {
	case s.KPI != nil:
		request := e.request(s)
		for column := range v.Scope {
			if _, lacking := s.KPI.Dimension(column); lacking != nil {
				return hidden, nil
			}
		}
		if request.Scope = v.Scope; slices.ContainsFunc(s.KPI.Reads(), outOfReach) {
			return hidden, nil
		}
		found, err := e.KPIs.Query(ctx, s.KPI, request)
		if err != nil {
			return nil, err
		}
		return e.ofKPI(s, found), nil
	case s.Quality != nil:
		request := e.statement(s)
		request.Scope, request.Feeds = v.Scope, slices.DeleteFunc(slices.Clone(s.Feeds), outOfReach)
		if len(request.Feeds) == 0 {
			return hidden, nil
		}
		table, err := e.quality().Statement(ctx, request)
		if err != nil {
			return nil, err
		}
		return e.ofQuality(s, table), nil
	}
	statement, err := e.prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	for column := range v.Scope {
		if column != e.report.ForEach && statement.Fits(column) != nil {
			return hidden, nil
		}
	}
	if slices.ContainsFunc(statement.Reads, outOfReach) {
		return hidden, nil
	}
	table, err := statement.Within(ctx, v.Scope)
	if err != nil {
		return nil, err
	}
	return e.ofSQL(s, []*export.Table{table})[0], nil
}

// drafts computes each organisation's copy.
func (e *edition) drafts(ctx context.Context, organisations []Organisation) ([]*draft, error) {
	drafts, sets := make([]*draft, len(organisations)), make([][]string, len(organisations))
	for i, o := range organisations {
		drafts[i], sets[i] = &draft{Organisation: o}, o.members
	}
	for i, s := range e.report.Sections {
		answers, err := e.answerEach(ctx, s, sets)
		if err == nil && answers != nil {
			err = checkShown(s, answers[0])
		}
		if err != nil {
			return nil, e.inSection(i, err)
		}
		present, err := e.showsPresent(ctx, s)
		if err != nil {
			return nil, err
		}
		for at, a := range answers {
			a.present, a.scoped = present, e.report.ForEach != ""
			a.narrow(map[string][]string{e.report.ForEach: sets[at]})
			drafts[at].answers = append(drafts[at].answers, a)
		}
	}
	return drafts, nil
}

func (e *edition) answerEach(ctx context.Context, s *project.Section, sets [][]string) (answers []*answer, err error) {
	switch column := e.report.ForEach; {
	case len(sets) == 0:
		return nil, nil
	case column == "":
		a, err := e.answer(ctx, s, Viewer{})
		return []*answer{a}, err
	case s.KPI != nil:
		all, err := e.KPIs.QueryEach(ctx, s.KPI, e.request(s), column, sets)
		for _, found := range all {
			answers = append(answers, e.ofKPI(s, found))
		}
		return answers, err
	case s.Quality != nil:
		tables, err := e.quality().Each(ctx, e.statement(s), column, sets)
		for _, table := range tables {
			answers = append(answers, e.ofQuality(s, table))
		}
		return answers, err
	}
	statement, err := e.prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	tables, err := statement.Each(ctx, e.report.ForEach, sets)
	if err != nil {
		return nil, err
	}
	return e.ofSQL(s, tables), nil
}

func (e *edition) quality() quality.Reader {
	return quality.Reader{Control: e.Stores.Control, Feeds: e.Loader.Feeds.Reader}
}

func (e *edition) statement(s *project.Section) quality.Request {
	return quality.Request{Feeds: s.Feeds, From: e.periods[s].From, To: e.periods[s].To, By: s.By, Grain: s.Grain, Now: e.now}
}

// sqlOf is a section's query with its days filled in.
func (e *edition) sqlOf(s *project.Section) string {
	return usersql.DayIn(days.Parse(e.date).AddDate(0, 0, 1), usersql.WithDays(s.SQL.Text, e.periods[s].From, e.periods[s].To))
}

// prepare refuses a period whose rows are in the archive, which the query would take for none.
func (e *edition) prepare(ctx context.Context, s *project.Section) (*query.Statement, error) {
	p := e.periods[s]
	statement, err := e.Loader.Rows.Prepare(ctx, e.sqlOf(s))
	if err != nil {
		return nil, err
	}
	for _, feed := range statement.Reads {
		state, err := e.Stores.Control.Feed(ctx, feed.Name)
		if err == nil {
			err = feedtable.RefuseArchived(feed, state.Snapshot, feedtable.Between(days.Parse(p.From), days.Parse(p.To)))
		}
		if err != nil {
			return nil, err
		}
	}
	return statement, e.Loader.Feeds.CatchUp(ctx, statement.Reads...)
}
