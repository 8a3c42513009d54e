package retention_test

import (
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var newYear = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func TestVacuumTakesOnlyWhatNoUndoCanBringBack(t *testing.T) {
	s := apptest.NewShop(t, "key: id\nload: merge\nretention: {undo: 10d}")
	s.Now = newYear
	s.Load("1,2029-12-01,1,A", "2,2029-12-01,1,A")
	old := s.Load("1,2029-12-01,2,A")
	s.Now = newYear.AddDate(0, 0, 5)
	young := s.Load("2,2029-12-01,2,A")
	dead := func(days int, dryRun bool) int64 {
		gone, err := retention.Expire(t.Context(), s.Loader.Feeds, s.Orders, newYear.AddDate(0, 0, days), dryRun)
		assert.NilError(t, err)
		return gone.DeadRows
	}
	assert.DeepEqual(t, []int64{dead(9, false), dead(11, true), dead(11, false), dead(11, false)}, []int64{0, 1, 1, 0})
	_, err := s.Loader.Undo(t.Context(), young.ID, "")
	assert.NilError(t, err)
	_, err = s.Loader.Undo(t.Context(), old.ID, "")
	assert.ErrorContains(t, err, "older than the undo window")
	assert.DeepEqual(t, s.Rows(), []string{"1,2029-12-01,2,A", "2,2029-12-01,1,A"})
}

func TestAMonthThatChangesAfterItsExtractStays(t *testing.T) {
	s := apptest.NewShop(t, "retention: {dw: 1mo}")
	s.Load("1,2029-10-31,1,A", "2,2029-11-30,2,A", "3,2029-12-01,4,A")
	due, err := retention.MonthsDue(t.Context(), s.Loader.Feeds, s.Orders, newYear)
	assert.NilError(t, err)
	assert.DeepEqual(t, due, []control.Month{202910, 202911})

	x, err := retention.ExtractMonth(t.Context(), s.Loader.Feeds, s.Orders, due[0])
	assert.NilError(t, err)
	var sums retention.Checksums
	assert.NilError(t, s.Stores.Warehouse.EachBlock(t.Context(), x.Query, x.Schema, func(vectors []*warehouse.Vector) error {
		sums.Add(vectors)
		return nil
	}))
	assert.Equal(t, sums.Rows, int64(1))
	assert.Equal(t, sums.Of("amount"), x.Figures.Checksums["amount"])

	s.Load("4,2029-10-01,8,A")
	assert.ErrorContains(t, retention.DropMonth(t.Context(), s.Loader.Feeds, x, "file"), "changed while they were written")
	assert.Equal(t, len(s.Rows()), 4)
}
