package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/report"
	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/project"
)

// Report is one that can be asked for.
type Report struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Period      string `json:"period"`
	ForEach     string `json:"for_each" doc:"The column each of whose values has a copy, or empty."`
}

// Visible lists the reports that read any feed within reach.
func (a Reports) Visible() []*project.Report {
	return slices.DeleteFunc(slices.Clone(a.r.Project.Reports), func(r *project.Report) bool {
		return a.r.Who.Limited() && !slices.ContainsFunc(r.Reads(), a.r.Who.Reaches)
	})
}

// List lists those that the user may see.
func (a Reports) List(_ context.Context, page *Page) (*List[Report], error) {
	if err := a.r.Need(access.Analyst); err != nil {
		return nil, err
	}
	var all []Report
	for _, r := range a.Visible() {
		all = append(all, Report{r.Name, r.Title, r.Description, r.Period, r.ForEach})
	}
	return pageOf(all, page)
}

func (a Reports) report(name string) (*project.Report, error) {
	if err := a.r.Need(access.Analyst); err != nil {
		return nil, err
	}
	r, err := a.r.Project.Report(name)
	if err == nil && slices.Contains(a.Visible(), r) {
		return r, nil
	} else if a.r.Who.Limited() {
		return nil, forbidden("access.report_forbidden", "report", name)
	}
	return nil, NotFound{err}
}

// ReportQuery asks for one copy of a report, as it would be now.
type ReportQuery struct {
	Name   string `path:"name"`
	Date   string `query:"date" doc:"The business date. The default is yesterday."`
	Period string `query:"period" doc:"A period in place of the report's own, counted from the morning after the date."`
	From   string `query:"from" doc:"The first day, in place of a period."`
	To     string `query:"to" doc:"The last day, included."`
	For    string `query:"for" doc:"One organisation's copy. By default all rows that the asker may see."`
}

// ReportView is a copy, with the organisations among which its viewer can choose.
type ReportView struct {
	*document.Document
	Report        *project.Report
	Organisations []report.Organisation
}

// View computes a report within the user's limits.
func (a Reports) View(ctx context.Context, q *ReportQuery, lang language.Tag) (view ReportView, err error) {
	if view.Report, err = a.report(q.Name); err != nil {
		return view, err
	}
	viewer := report.Viewer{
		Asked: report.Asked{Date: q.Date, Period: q.Period, From: q.From, To: q.To}, Language: lang, For: q.For, Scope: a.r.Who.Scope, Reaches: a.r.Who.Reaches,
	}
	err = a.r.query(ctx, false, func(ctx context.Context) (err error) {
		view.Document, view.Organisations, err = a.r.app.Reports.View(ctx, view.Report, viewer)
		return err
	})
	if fault, is := errors.AsType[days.CalendarFault](err); is {
		err = Refused{fault}
	} else if fault, is := errors.AsType[*project.Error](err); is && a.r.Who.Limited() { // its words may name what is out of reach
		err = Refused{message.Error("report.needs_mending", "file", fault.At.File)}
	}
	return view, err
}

// Workbook gives a view as the file that would be sent, with its name.
func (a Reports) Workbook(ctx context.Context, view ReportView) (name string, content []byte, err error) {
	if err := a.r.Audit(ctx, "export report", view.Report.Name, view.Period+" "+view.Code); err != nil {
		return "", nil, err
	} else if content, err = a.r.app.Reports.Workbook(view.Report, view.Document); err != nil {
		return "", nil, Refused{err}
	}
	return report.FileName(view.Report, view.Document, 1), content, nil
}

// ReportCopy is a copy that was made.
type ReportCopy struct {
	Date       string     `json:"date"`
	For        string     `json:"for"`
	Revision   int        `json:"revision"`
	MadeAt     *time.Time `json:"made_at"`
	Incomplete bool       `json:"incomplete"`
	Restated   *bool      `json:"restated" doc:"Whether its figures have changed since. Null where that cannot be told."`
	SentTo     []string   `json:"sent_to" nullable:"false"`
}

// CopyQuery narrows a report's copies by their business dates.
type CopyQuery struct {
	From string `query:"from"`
	To   string `query:"to"`
	Named
}

// Copies lists those that were made, and who got them.
func (a Reports) Copies(ctx context.Context, q *CopyQuery) (*List[ReportCopy], error) {
	if err := a.r.needUnlimited(access.Operator); err != nil {
		return nil, err
	}
	r, err := a.report(q.Name)
	if err != nil {
		return nil, err
	}
	wanted, err := days.ParseRange(q.From, q.To)
	if err != nil {
		return nil, err
	}
	var all []ReportCopy
	err = a.r.query(ctx, q.Whole(), func(ctx context.Context) error {
		listed, err := a.r.app.Reports.List(ctx, r, wanted)
		for _, c := range listed {
			all = append(all, ReportCopy{c.Day, c.Organisation, c.Revision, a.r.local(&c.MadeAt), c.Incomplete, c.Restated, c.SentTo})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return pageOf(all, &q.Page)
}

// IsRestated is false also where that cannot be told.
func (c ReportCopy) IsRestated() bool { return c.Restated != nil && *c.Restated }
