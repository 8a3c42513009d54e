package model_test

import (
	"testing"
	"time"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/decant-etl/decant/internal/testenv"
)

var june = time.Date(2024, 6, 15, 0, 0, 0, 0, time.UTC)

// archives moves January out of DW, for the feeds and models that keep three months.
func (s *shop) archives() {
	s.t.Helper()
	moved, err := s.Archiver.Archive(s.t.Context(), june, false)
	assert.NilError(s.t, err)
	assert.Assert(s.t, len(moved) > 0)
}

func (s *shop) restores(name string) {
	s.t.Helper()
	feed, _ := s.Project.Feed(name)
	january := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	_, err := s.Archiver.Restore(s.t.Context(), feed, january, january, time.Now().AddDate(0, 0, 1))
	assert.NilError(s.t, err)
}

const threeMonths = "retention: {dw: 3mo}\n"

func TestAModelOutlivesItsInputsArchivedMonth(t *testing.T) {
	s := newShop(t, threeMonths, nil)
	s.run("1,2024-01-10,5,A", "2,2024-06-01,6,A")
	s.archives()
	assert.Equal(t, s.remarks(), "")
	assert.Equal(t, outcomes(s.run("3,2024-06-02,7,A")), "daily published 1")
	assert.Equal(t, s.rows(allDaily), "2024-01-10,A,5 2024-06-01,A,6 2024-06-02,A,7")

	s.Change(testenv.Files{"models/daily.sql": "SELECT day, till, sum(2 * amount) AS total FROM orders GROUP BY day, till"})
	held := s.run()
	assert.Equal(t, outcomes(held), "daily held 0")
	assert.Assert(t, cmp.Contains(held[0].Reason, "2024-01"))
	_, err := s.Loader.Release(t.Context(), held[0].ID, false)
	assert.NilError(t, err)
	assert.Equal(t, s.rows(allDaily), "2024-01-10,A,5 2024-06-01,A,12 2024-06-02,A,14")
	assert.Assert(t, cmp.Contains(s.remarks(), "may be out of date for 2024-01-01 to 2024-01-31"))
	assert.Equal(t, outcomes(s.run()), "")

	s.restores("orders")
	assert.Equal(t, outcomes(s.run()), "daily published 1")
	assert.Equal(t, s.rows(allDaily), "2024-01-10,A,10 2024-06-01,A,12 2024-06-02,A,14")
	assert.Equal(t, s.remarks(), "")
}

func TestAModelHasItsOwnRetention(t *testing.T) {
	s := newShop(t, "", testenv.Files{"models/daily.yaml": dailySettings + threeMonths, "kpis/cash.yaml": "feed: daily\nmeasures: [{name: total, sum: total}]"})
	s.run("1,2024-01-10,5,A", "2,2024-06-01,6,A")
	s.archives()
	assert.Equal(t, s.rows(allDaily), "2024-06-01,A,6")
	assert.Equal(t, s.rows("SELECT sum(total) FROM kpi_cash"), "11")

	assert.Equal(t, outcomes(s.run("3,2024-01-10,1,A")), "daily held 0")
	s.restores("daily")
	assert.Equal(t, outcomes(s.run()), "daily published 1")
	full, err := s.Loader.Build(t.Context(), s.model("daily"), true)
	assert.NilError(t, err)
	assert.Equal(t, outcomes(full), "daily published 2")
	_, err = s.Archiver.Expire(t.Context(), time.Now().Add(2*time.Hour), false)
	assert.NilError(t, err)
	assert.Equal(t, s.rows(allDaily), "2024-01-10,A,6 2024-06-01,A,6")
	assert.Equal(t, s.rows("SELECT count() FROM "+s.Stores.Warehouse.DW+".daily"), "2")
	s.passesKPITests()
}
