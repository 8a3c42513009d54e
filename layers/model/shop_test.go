package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	dailyQuery    = "SELECT day, till, sum(amount) AS total FROM orders GROUP BY day, till"
	dailySettings = "time: day\nkey: [day, till]\nincremental: {orders: 0d}\n"
)

// shop has the model daily over its orders.
type shop struct {
	*apptest.Shop
	t     *testing.T
	files int
}

func newShop(t *testing.T, orders string, more testenv.Files) *shop {
	t.Helper()
	t.Parallel()
	s := &shop{Shop: apptest.NewShop(t, orders), t: t}
	s.Folder.Remove("kpis/sales.yaml")
	s.Folder.Write(testenv.Files{"models/daily.sql": dailyQuery, "models/daily.yaml": dailySettings})
	s.Change(more)
	return s
}

func (s *shop) model(name string) *project.Feed {
	s.t.Helper()
	model, err := s.Project.Model(name)
	assert.NilError(s.t, err)
	return model
}

// run delivers some orders, if any, and gives the builds.
func (s *shop) run(orders ...string) []*control.Batch {
	s.t.Helper()
	if s.files++; orders != nil {
		s.Drop(fmt.Sprintf("%03d.csv", s.files), orders...)
	}
	batches, err := s.Loader.Run(s.t.Context())
	if err == nil || !strings.Contains(err.Error(), "since it waits for") {
		assert.NilError(s.t, err)
	}
	return slices.DeleteFunc(batches, func(b *control.Batch) bool { _, err := s.Project.Model(b.Feed); return err != nil })
}

// outcomes has each batch's model, status and number of rows read.
func outcomes(batches []*control.Batch) string {
	var all []string
	for _, b := range batches {
		all = append(all, fmt.Sprint(b.Feed, " ", b.Status, " ", b.Counts.Read))
	}
	return strings.Join(all, ", ")
}

// rows are those of a query over the views, as any client of ClickHouse gets them.
func (s *shop) rows(query string) string {
	s.t.Helper()
	var table export.Table
	assert.NilError(s.t, s.Stores.Warehouse.Select(s.t.Context(), "SELECT * FROM ("+query+") ORDER BY ALL", nil, &table))
	return strings.Join(apptest.Lines(&table), " ")
}

func (s *shop) remarks() string {
	s.t.Helper()
	standings, err := s.Loader.Standings(s.t.Context())
	assert.NilError(s.t, err)
	var remarks []string
	for _, standing := range standings {
		remarks = append(remarks, standing.Remark())
	}
	return strings.TrimSpace(strings.Join(remarks, "\n"))
}

func (s *shop) passesKPITests() {
	s.t.Helper()
	results, err := s.KPIs.Test(s.t.Context(), s.Project.KPIs...)
	assert.NilError(s.t, err)
	assert.Assert(s.t, len(results) > 0)
	for _, result := range results {
		assert.Assert(s.t, len(result.Failures) == 0, "%s: %v", result.Test, result.Failures)
	}
}
