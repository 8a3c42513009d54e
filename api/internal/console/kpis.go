package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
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
	Labels  labels
	// Drills leads into the hierarchy of each dimension that has one.
	Drills map[string]string

	definition *project.KPI
	question   service.KPIQuery
	// tree is the hierarchy that is rolled up, and branches has its nodes with children.
	tree     tree
	branches map[string]bool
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
	if err = view.followHierarchies(r); view.question.Whole() && err == nil {
		return view.download(r)
	} else if err == nil {
		err = view.ask(r)
	}
	if err := r.tolerate(err); err != nil {
		return err
	}
	view.layOutDrill(r)
	view.Address = r.apiAddress(name, view.question.Where)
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
	// An address of the API parts a list by commas.
	for _, name := range []string{"measures", "by", "compare", "sort"} {
		if r.query.Has(name) {
			r.query[name] = strings.Split(strings.Join(r.query[name], ","), ",")
		}
	}
	if period := r.query.Get("period"); period != "" && !slices.Contains(v.Periods, period) {
		v.Periods = append(slices.Clip(v.Periods), period)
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
	q := v.question
	q.Page = service.Page{}
	whole, err := r.user.KPIs.Ask(r.ctx, &q)
	if err != nil {
		return err
	}
	if err := v.readLabels(r, &whole.Table); err != nil {
		return err
	}
	v.Answer, v.Table = page, v.tabulate(r, &page.Table)
	if err := v.drawChart(r, &whole.Table); err != nil {
		return err
	}
	sum := service.KPIQuery{Name: q.Name, Measures: q.Measures, From: q.From, To: q.To, Period: q.Period, Where: q.Where}
	if len(chosen(q.Where, q.Rollup)) > 0 {
		sum.Rollup, sum.Depth = q.Rollup, len(v.path())
	} else if q.Depth > 1 {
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

func (v *kpiView) readLabels(r *request, answer *export.Table) (err error) {
	shown := codesOf(answer)
	for _, node := range v.path() {
		shown.add(v.question.Rollup, node)
	}
	v.Labels, err = r.labelsOf(shown, func(column string) *project.Feed {
		if column == v.question.Rollup+"_parent" {
			column = v.question.Rollup
		}
		return r.user.Project.DictionaryOfDimension(v.definition, column)
	})
	return err
}

func (r *request) apiAddress(kpi string, where []string) string {
	query := url.Values{"where": where}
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
