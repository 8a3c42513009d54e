package reconcile_test

import (
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/reconcile"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachDifferenceHasItsReason(t *testing.T) {
	s := apptest.NewShop(t, "key: id\nload: sync")
	s.Load("1,2024-01-01,1,A", "2,2024-01-01,1,A", "3,2024-01-01,x,A", "4,2024-01-01,0,A")
	compare := func() (reasons []string, explained bool) {
		result, err := s.Loader.Reconcile(t.Context(), s.Orders, func(d *reconcile.Difference) error {
			reasons = append(reasons, d.Key["id"]+" "+d.Reason)
			return nil
		})
		assert.NilError(t, err)
		return reasons, result.Explained()
	}
	reasons, explained := compare()
	assert.DeepEqual(t, reasons, []string{"3 rejected", "4 filtered"})
	assert.Check(t, explained)

	s.Drop("000.csv", "1,2024-01-01,1,A", "2,2024-01-01,2,A", "5,2024-01-01,1,A")
	reasons, explained = compare()
	assert.DeepEqual(t, reasons, []string{"2 changed", "5 not_loaded"})
	assert.Check(t, !explained)
	_, err := s.Loader.Repair(t.Context(), s.Orders)
	assert.NilError(t, err)
	reasons, explained = compare()
	assert.Check(t, explained && reasons == nil, reasons)
}

func TestAnAuditFindsWhatEachTableHasLost(t *testing.T) {
	for table, want := range map[string]string{"orders": "loaded 1 rows, and DW has 0", "orders@keys": "and 0 in orders@keys", "orders@tombstones": "orders@tombstones has 0"} {
		s := apptest.NewShop(t, "key: id\nload: merge")
		s.Load("1,2024-01-01,1,A")
		s.Load("1,2024-01-01,2,A")
		rows, err := reconcile.Audit(t.Context(), s.Loader.Feeds, s.Orders)
		assert.NilError(t, err)
		assert.Equal(t, rows, int64(1))
		w := s.Stores.Warehouse
		assert.NilError(t, w.Alter(t.Context(), "TRUNCATE TABLE", warehouse.Table{Database: w.DW, Name: table}, ""))
		_, err = reconcile.Audit(t.Context(), s.Loader.Feeds, s.Orders)
		assert.ErrorContains(t, err, want)
	}
}
