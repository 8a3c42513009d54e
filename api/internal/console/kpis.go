package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

const (
	// kpiRows is the size of a page of an answer. The chart is of all of it.
	kpiRows = 200
	// firstMeasures is how many a KPI opens with.
	firstMeasures = 4
)

var periods = []string{"today", "yesterday", "last_7_days", "last_30_days", "this_month", "last_month", "last_3_months", "last_12_months", "this_quarter", "this_year", "last_year"}

func showKPIs(r *request) error {
	kpis, err := r.user.KPIs.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	return r.show("kpis", kpis.Data)
}

type kpiView struct {
	service.KPI
	Grains, Periods []string
	Results         []service.KPITest
	// Address asks the API the same.
	Address string
	// Answer is nil if the question could not be answered.
	Answer  *service.Answer
	Totals  []total
	Table   kpiTable
	Chart   *chart
	Charted []choice
	Crumbs  []crumb

	definition *project.KPI
	question   service.KPIQuery
}

// total is a measure over all that the question selects.
type total struct {
	Label string
	cell
}

func showKPI(r *request) error {
	name := r.gin.Param("name")
	tests, err := r.user.KPIs.Tests(r.ctx, &service.Named{Name: name})
	if err != nil {
		return err
	}
	kpis, err := r.user.KPIs.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	view := kpiView{Grains: project.Grains, Periods: periods, Results: tests.Data}
	view.KPI = kpis.Data[slices.IndexFunc(kpis.Data, func(k service.KPI) bool { return k.Name == name })] // its tests were just given
	if view.definition, err = r.user.Project.KPI(name); err != nil {
		return err
	}
	view.fillDefaults(r)
	if err := r.bind(&view.question); err != nil {
		return err
	}
	view.question.Name, view.question.Limit = name, kpiRows
	if view.question.Whole() {
		answer, err := r.user.KPIs.Ask(r.ctx, &view.question)
		if err != nil {
			return err
		}
		return reply.Table(r.gin.Writer, r.Request, name, view.question.Format, answer.Write)
	}
	if err := r.tolerate(view.ask(r)); err != nil {
		return err
	}
	view.Address = r.apiAddress(name)
	return r.show("kpi", &view)
}

func (v *kpiView) fillDefaults(r *request) {
	if len(r.query) == 0 {
		r.query.Set("grain", "month")
	}
	if !r.query.Has("measures") {
		for _, m := range v.Measures[:min(len(v.Measures), firstMeasures)] {
			r.query.Add("measures", m.Name)
		}
	}
	// Days that somebody has typed count for more than a period that was left standing.
	if r.query.Has("from") || r.query.Has("to") {
		r.query.Del("period")
	}
	r.query.Del("subtotals")
	if !r.query.Has("rollup") {
		r.query.Del("depth")
	}
	r.form = r.query
}

func (v *kpiView) ask(r *request) (err error) {
	page, err := r.user.KPIs.Ask(r.ctx, &v.question)
	if err != nil {
		return err
	}
	drill, err := newDrill(r, v)
	if err != nil {
		return err
	}
	v.Answer, v.Crumbs, v.Table = page, drill.crumbs(), v.tabulate(r, &page.Table, drill)
	q := v.question
	q.Page = service.Page{}
	whole, err := r.user.KPIs.Ask(r.ctx, &q)
	if err != nil {
		return err
	}
	if err := v.drawChart(r, &whole.Table); err != nil {
		return err
	}
	sum := service.KPIQuery{Name: q.Name, Measures: q.Measures, From: q.From, To: q.To, Period: q.Period, Where: q.Where}
	if q.Depth > 1 {
		sum.Rollup, sum.Depth = q.Rollup, q.Depth-1
	}
	totals, err := r.user.KPIs.Ask(r.ctx, &sum)
	if err != nil || len(totals.Rows) != 1 {
		return err
	}
	for at, column := range totals.Columns {
		if slices.Contains(q.Measures, column.Name) {
			v.Totals = append(v.Totals, total{cmp.Or(column.Label, column.Name), figure(totals.Rows[0][at], v.placesOf(&totals.Table, at))})
		}
	}
	return nil
}

func (r *request) apiAddress(kpi string) string {
	query := url.Values{"where": r.query["where"]}
	for _, name := range []string{"measures", "by", "grain", "from", "to", "period", "compare", "moving", "rollup", "depth", "fill", "sort", "top"} {
		if r.query.Has(name) {
			query.Set(name, strings.Join(r.query[name], ","))
		}
	}
	at := url.URL{Scheme: "http", Host: r.Host, Path: "/api/v1/kpis/" + kpi, RawQuery: strings.ReplaceAll(query.Encode(), "%2C", ",")}
	if r.encrypted() {
		at.Scheme = "https"
	}
	return at.String()
}
