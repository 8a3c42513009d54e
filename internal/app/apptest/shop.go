// Package apptest gives the tests of the loader's packages one small project on real stores.
package apptest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers/rejects"
)

// Header begins a file of orders.
const Header = "id,day,amount,till\n"

// Shop is a project with a feed of orders, which looks its tills A and B up, and a KPI of them.
type Shop struct {
	*app.App
	Folder *testenv.Project
	Orders *project.Feed
	// Now dates the batches, unless it is zero.
	Now time.Time

	t     *testing.T
	files int
}

// Orders is the definition of that feed, to which a test may add.
const Orders = `source: {files: inbox/*.csv}
columns: [{name: id, type: int}, {name: day, type: date}, {name: amount, type: int}, {name: till, type: string}]
time: day
filter: amount != 0
lookups: [{dictionary: tills, match: till}]
max_rejects: 100%
max_deletes: 100%
`

// NewShop adds some lines to the definition of the orders.
func NewShop(t *testing.T, more string) *Shop {
	t.Helper()
	s := &Shop{t: t, Folder: testenv.New(t, testenv.Files{
		"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nrows: [[A], [B]]",
		"kpis/sales.yaml":         "feed: orders\ndimensions: [till]\nmeasures: [{name: n, count: '*'}, {name: total, sum: amount}, {name: top, max: amount}]",
	})}
	s.Change(testenv.Files{"feeds/orders.yaml": Orders + more})
	return s
}

// Change writes some of the project's files, and reads the project again.
func (s *Shop) Change(files testenv.Files) {
	s.t.Helper()
	s.Folder.Write(files)
	p, stores := s.Folder.Open()
	var err error
	s.App, err = app.New(s.t.Context(), p, stores, feedtx.Options{Actor: "test", Now: func() time.Time { return s.Now }}, nil)
	assert.NilError(s.t, err)
	s.Orders, err = s.Project.Feed("orders")
	assert.NilError(s.t, err)
}

// Drop puts a file of these orders into the inbox.
func (s *Shop) Drop(name string, rows ...string) {
	s.Folder.Write(testenv.Files{"inbox/" + name: Header + strings.Join(rows, "\n") + "\n"})
}

// Run loads what is new, and gives the batches of the orders.
func (s *Shop) Run() []*control.Batch {
	s.t.Helper()
	batches, err := s.Loader.Run(s.t.Context())
	assert.NilError(s.t, err)
	return slices.DeleteFunc(batches, func(b *control.Batch) bool { return b.Feed != s.Orders.Name })
}

// Load publishes one more file of orders or, for a whole source, its next content.
func (s *Shop) Load(rows ...string) *control.Batch {
	s.t.Helper()
	if !s.Orders.Load.Whole() {
		s.files++
	}
	s.Drop(fmt.Sprintf("%03d.csv", s.files), rows...)
	batches := s.Run()
	assert.Equal(s.t, len(batches), 1)
	return testenv.Published(s.t, batches[0])
}

// Lines gives the first four cells of each row.
func Lines(table *export.Table) (all []string) {
	for _, row := range table.Rows {
		var cells []string
		for _, cell := range row[:min(4, len(row))] {
			cells = append(cells, cell.Text)
		}
		all = append(all, strings.Join(cells, ","))
	}
	return all
}

// Rows are the orders that a reader of DW sees, without any help from Decant.
func (s *Shop) Rows() []string {
	s.t.Helper()
	var table export.Table
	assert.NilError(s.t, s.Stores.Warehouse.Select(s.t.Context(), "SELECT id, day, amount, till FROM orders ORDER BY ALL", nil, &table))
	return Lines(&table)
}

// Months is the KPI's answer.
func (s *Shop) Months() []string {
	s.t.Helper()
	answer, err := s.KPIs.Query(s.t.Context(), s.Project.KPIs[0], kpi.Request{Grain: "month"})
	assert.NilError(s.t, err)
	return Lines(answer.Table)
}

// Rejects has the class of each that is open.
func (s *Shop) Rejects() (classes []string) {
	s.t.Helper()
	assert.NilError(s.t, s.Loader.Rejects.List(s.t.Context(), s.Orders, rejects.Filter{}, func(r *rejects.Reject) error {
		classes = append(classes, r.Class)
		return nil
	}))
	return classes
}

// State is everything that users can read.
func (s *Shop) State() string {
	s.t.Helper()
	assert.NilError(s.t, s.Loader.Feeds.CatchUp(s.t.Context(), s.Orders))
	return fmt.Sprint(s.Months(), s.Rows(), s.Rejects())
}

// OnStep has visit called before each step of an attempt.
func (s *Shop) OnStep(visit func(step string)) { s.Loader.Feeds.Options.BeforeStep = visit }

// Dies runs work as a process would that is killed before its nth step: nothing is tidied, and the
// lock is lost. It gives that step, or nothing if the work has fewer.
func (s *Shop) Dies(n int, work func(context.Context)) (step string) {
	defer func() {
		s.OnStep(func(string) {})
		if step != "" {
			_ = recover()
		}
	}()
	s.OnStep(func(next string) {
		n--
		if n < 0 {
			step = next
			panic(step)
		}
	})
	work(s.t.Context())
	return ""
}
