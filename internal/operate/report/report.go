// Package report makes the copies of a report, sends them, and corrects those whose figures have changed since.
// Days are spelled as 2024-03-05.
package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
)

// Reporter serves one project's reports. It takes no feed's lock.
type Reporter struct {
	Project *project.Project
	Stores  *stores.Stores
	Loader  *layers.Loader
	KPIs    *kpi.Engine
	Now     func() time.Time
}

// edition is a report for one business date, in one language.
type edition struct {
	Reporter
	report   *project.Report
	date     string
	now      time.Time
	language language.Tag
	// own is the report's period, and periods has that of each section.
	own     period
	periods map[*project.Section]period
	// codes has all that a section's rows can have, where a template needs to know.
	codes map[*project.Section][]string
}

// Asked says which days a report is to be about.
type Asked struct {
	// Date is the business date. It is yesterday by default.
	Date string
	// Period, or From and To, take the place of the report's own period.
	Period, From, To string
}

func (r Reporter) edition(report *project.Report, asked Asked, lang language.Tag) (e *edition, err error) {
	e = &edition{Reporter: r, report: report, now: r.Now().In(r.Project.Zone), language: lang, periods: map[*project.Section]period{}}
	if e.date, err = days.ParseOptional("date", asked.Date); err != nil {
		return nil, err
	}
	e.date = cmp.Or(e.date, days.Add(e.now.Format(time.DateOnly), -1))
	if asked.Period+asked.From+asked.To != "" {
		if e.own, err = e.periodOf(project.Question{Period: asked.Period, From: asked.From, To: asked.To}); err != nil {
			return nil, project.InParameter("period", err)
		} else if asked.To != "" { // the periods of sections count back from it
			e.date = min(e.own.To, e.now.Format(time.DateOnly))
		}
	} else if e.own, err = e.periodOf(project.Question{Period: report.Period}); err != nil {
		return nil, &project.Error{At: report.At("period"), Cause: err}
	}
	for i, s := range report.Sections {
		if e.periods[s] = e.own; s.Period+s.From+s.To != "" {
			if e.periods[s], err = e.periodOf(s.Question); err != nil {
				return nil, e.inSection(i, err)
			}
		}
	}
	return e, nil
}

func (e *edition) phrase(code message.Code, args ...any) string {
	return message.New(code, args...).In(e.language)
}

// Viewer is somebody who looks at a report, as the console and the API show it.
type Viewer struct {
	Asked
	Language language.Tag
	// For picks one organisation's copy. Without it, all rows are shown that the viewer may see.
	For string
	// Scope has the values that the viewer may see, and Reaches tells the feeds.
	Scope   map[string][]string
	Reaches func(*project.Feed) bool
}

// View makes a copy for a viewer, and records nothing. It also gives the organisations among which the viewer can choose.
func (r Reporter) View(ctx context.Context, report *project.Report, v Viewer) (*document.Document, []Organisation, error) {
	e, err := r.edition(report, v.Asked, v.Language)
	if err != nil {
		return nil, nil, err
	}
	organisations, own, err := e.choose(ctx, &v)
	if err != nil {
		return nil, nil, err
	}
	state, err := e.readState(ctx)
	if err != nil {
		return nil, nil, err
	}
	c := &draft{Organisation: own}
	for i, s := range report.Sections {
		a, err := e.answer(ctx, s, v)
		if err == nil {
			a.scoped = len(v.Scope) > 0
			a.narrow(v.Scope)
			a.present, err = e.showsPresent(ctx, s)
		}
		if err != nil {
			return nil, nil, e.inSection(i, err)
		}
		c.answers = append(c.answers, a)
	}
	labels, err := e.readLabels(ctx, []*draft{c})
	state.limited = slices.ContainsFunc(e.Project.Sources(report.Reads()), func(feed *project.Feed) bool { return !v.reaches(feed) })
	return e.document(c, labels, state.seenBy(v)), organisations, err
}

// Check reports what the stores, or its template, find wrong in a report.
func (r Reporter) Check(ctx context.Context, report *project.Report) error {
	e, err := r.edition(report, Asked{}, r.Project.Language())
	if err != nil {
		return err
	}
	nobody, c := Viewer{}, &draft{}
	if report.ForEach != "" {
		nobody.Scope = map[string][]string{report.ForEach: {}}
	}
	for i, s := range report.Sections {
		a, fault := e.answer(ctx, s, nobody)
		if fault == nil {
			a.rows, fault = nil, checkShown(s, a)
		}
		if fault != nil {
			err = errors.Join(err, &project.Error{At: e.placeOf(i), Cause: fault})
		}
		c.answers = append(c.answers, a)
	}
	if err != nil || report.Template == "" {
		return err
	}
	if err := e.readCodes(ctx); err != nil {
		return err
	} else if _, err := r.Workbook(report, e.document(c, nil, state{})); err != nil {
		return &project.Error{At: report.At("template"), Cause: err}
	}
	return nil
}
