package console

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/report/document"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

const (
	// dashboardRows is as many as a page shows of a section. The workbook has all.
	dashboardRows = 500
	// narrowColumns fit beside another section.
	narrowColumns = 5
)

func showReports(r *request) error {
	reports, err := r.user.Reports.List(r.ctx, &service.Page{Limit: 1})
	if err != nil {
		return err
	} else if len(reports.Data) == 0 {
		return r.show("reports", nil)
	}
	return r.redirect("/reports/" + url.PathEscape(reports.Data[0].Name))
}

type dashboard struct {
	service.ReportView
	Others   []*project.Report
	Periods  []string
	Choices  []choice
	Sections []panel
	Copies   []service.ReportCopy
}

// panel is a section on the page. One that is a single row of figures is shown as tiles.
type panel struct {
	*document.Table
	Shown       []document.Row
	Chart       *chart
	Tiles, Wide bool
	// More counts the rows that are left out.
	More int
}

func showReport(r *request) (err error) {
	q := &service.ReportQuery{
		Name: r.gin.Param("name"), Date: r.word("date"), Period: r.word("period"), From: r.word("from"), To: r.word("to"), For: r.query.Get("for"),
	}
	page := dashboard{Others: r.user.Reports.Visible(), Periods: periods}
	if page.ReportView, err = r.user.Reports.View(r.ctx, q, r.spoken); err == nil && r.query.Get("format") == "xlsx" {
		name, content, err := r.user.Reports.Workbook(r.ctx, page.ReportView)
		if err != nil {
			return err
		}
		return reply.Bytes(r.gin.Writer, r.Request, name, content)
	} else if err != nil && page.Report == nil || r.tolerate(err) != nil {
		return err
	} else if err == nil {
		if err := page.fill(r); err != nil {
			return err
		}
	}
	return r.show("report", page)
}

func (d *dashboard) fill(r *request) error {
	if typed := r.word("date"); r.query.Has("to") && typed != "" && typed != d.Date {
		r.notices = append(r.notices, notice{Tone: quiet, Text: r.t("The business date has moved from %v to the last day of the range.", typed)})
	}
	r.form.Set("date", d.Date)
	for _, o := range d.Organisations {
		d.Choices = append(d.Choices, choice{o.Code, o.Label, o.Code == d.Code})
	}
	for _, t := range d.Tables {
		p := panel{Table: t, Shown: t.Rows[:min(len(t.Rows), dashboardRows)], More: max(0, len(t.Rows)-dashboardRows), Wide: len(t.Columns) > narrowColumns}
		p.Tiles = len(t.Rows) == 1 && !slices.ContainsFunc(t.Columns, func(c document.Column) bool { return !c.Format.Figure })
		if drawn := t.Plot(); drawn != nil && !p.Tiles {
			var err error
			if p.Chart, err = plotOf(t.Chart, drawn).draw(drawn.Title, map[bool]int{false: 560, true: 860}[p.Wide]); err != nil {
				return err
			}
		}
		d.Sections = append(d.Sections, p)
	}
	if !r.mayAll(access.Operator) {
		return nil
	}
	copies, err := r.user.Reports.Copies(r.ctx, &service.CopyQuery{From: d.Date, To: d.Date, Named: service.Named{Name: d.Report.Name, Page: service.Page{Limit: service.MaxLimit}}})
	if err == nil {
		d.Copies = slices.DeleteFunc(copies.Data, func(c service.ReportCopy) bool { return c.For != cmp.Or(d.Code, c.For) })
	}
	return err
}

// plotOf draws a pie only of a few parts that are all above nought, and bars on their sides while their labels have room.
func plotOf(kind string, drawn *document.Plot) plot {
	p := plot{kind: columns}
	for _, label := range drawn.Categories {
		p.labels = append(p.labels, shortened(label, 24))
	}
	for _, series := range drawn.Series {
		points := make([]float64, len(series.Points))
		for i, point := range series.Points {
			if points[i] = plotted(point); points[i] != missing && drawn.Format.Percent {
				points[i] *= 100
			}
		}
		p.names, p.values = append(p.names, series.Name), append(p.values, points)
	}
	switch few := len(p.labels)*len(p.values) <= maxBars; {
	case kind == project.LineChart:
		p.kind = lines
	case kind == project.PieChart && len(p.labels) <= len(palette) && slices.Min(p.values[0]) > 0 && !slices.Contains(p.values[0], missing):
		p.kind, p.names = pie, p.labels
	case few && !drawn.OverTime:
		p.kind = bars
		for _, points := range p.values {
			slices.Reverse(points)
		}
		slices.Reverse(p.labels)
	}
	return p
}
