package layers_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/rejects"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// shop is a project with a feed and a KPI of orders.
type shop struct {
	*testenv.Project
	*layers.Loader
	t      *testing.T
	orders *project.Feed
	sales  *project.KPI
	kpis   *kpi.Engine
	stores *stores.Stores
}

const header = "id,day,amount,till\n"

func newShop(t *testing.T, more string) *shop {
	t.Helper()
	s := &shop{t: t, Project: testenv.New(t, testenv.Files{
		"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nrows: [[A], [B]]",
		"kpis/sales.yaml":         "feed: orders\ndimensions: [till]\nmeasures: [{name: n, count: '*'}, {name: total, sum: amount}, {name: top, max: amount}]",
		"feeds/orders.yaml": `source: {files: inbox/*.csv}
columns: [{name: id, type: int}, {name: day, type: date}, {name: amount, type: int}, {name: till, type: string}]
time: day
filter: amount != 0
lookups: [{dictionary: tills, match: till}]
max_rejects: 100%
max_deletes: 100%
` + more,
	})}
	var p *project.Project
	p, s.stores = s.Open()
	a, err := app.New(t.Context(), p, s.stores, feedtx.Options{}, nil)
	s.must(err)
	s.kpis, s.Loader = a.KPIs, a.Loader
	s.orders, s.sales = p.Feeds[1], p.KPIs[0]
	return s
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) run() []*control.Batch {
	s.t.Helper()
	batches, err := s.Run(s.t.Context())
	s.must(err)
	return slices.DeleteFunc(batches, func(b *control.Batch) bool { return b.Feed != s.orders.Name })
}

// lines gives the first four cells of each row.
func lines(table *export.Table) []string {
	var all []string
	for _, row := range table.Rows {
		var cells []string
		for _, cell := range row[:4] {
			cells = append(cells, cell.Text)
		}
		all = append(all, strings.Join(cells, ","))
	}
	return all
}

// rows are what a reader of DW sees, without any help from Decant.
func (s *shop) rows() []string {
	s.t.Helper()
	var table export.Table
	s.must(s.stores.Warehouse.Select(s.t.Context(), "SELECT id, day, amount, till FROM orders ORDER BY ALL", nil, &table))
	return lines(&table)
}

func (s *shop) months() []string {
	s.t.Helper()
	answer, err := s.kpis.Query(s.t.Context(), s.sales, kpi.Request{Grain: "month"})
	s.must(err)
	return lines(answer.Table)
}

func (s *shop) rejects() (classes []string) {
	s.t.Helper()
	s.must(s.Rejects.List(s.t.Context(), s.orders, rejects.Filter{}, func(r *rejects.Reject) error {
		classes = append(classes, r.Class)
		return nil
	}))
	return classes
}

// state is everything that users can read.
func (s *shop) state() string {
	s.t.Helper()
	s.must(s.Query(s.t.Context(), "SELECT count() FROM orders", &export.Table{})) // it moves a view that a kill has left behind
	return fmt.Sprint(s.months(), s.rows(), s.rejects())
}

// dies runs work as a process would that is killed before its nth step: nothing is tidied, and the
// lock is lost. It gives that step, or nothing if the work has fewer.
func (s *shop) dies(n int, work func(context.Context)) (step string) {
	defer func() {
		s.OnStep(func(string) {})
		if step != "" {
			_ = recover()
		}
	}()
	s.OnStep(func(next string) {
		if n--; n < 0 {
			step = next
			panic(step)
		}
	})
	work(s.t.Context())
	return ""
}

// OnStep has visit called before each step of an attempt.
func (s *shop) OnStep(visit func(step string)) { s.Feeds.Options.BeforeStep = visit }
