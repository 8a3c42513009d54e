package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/reconcile"
)

func TestABatchThatOutgrowsTheMemoryGoesOnOnDisk(t *testing.T) {
	const keys = 210_000
	s := apptest.NewShop(t, "key: id")
	pipeline.WithoutRoom(t)
	rows := []string{"id,day,amount,till"}
	for id := range keys {
		rows = append(rows, fmt.Sprintf("%d,2024-01-01,1,A", id))
	}
	// The last rows meet the first, which were read into memory.
	rows = append(rows, "0,2024-01-01,1,A", "1,2024-01-01,2,A", "-1,2024-01-01,x,A")
	var engines []string
	s.OnStep(func(step string) {
		if w := s.Stores.Warehouse; step == "judge" {
			var err error
			engines, err = w.Strings(t.Context(), fmt.Sprintf("SELECT engine FROM system.tables WHERE database = '%s' AND startsWith(name, 'orders@')", w.ODS))
			assert.Check(t, err)
		}
	})
	outcome, _ := run(t, s, pipeline.Request{}, rows)
	assert.Equal(t, outcome.Batch.Counts, control.Counts{Read: keys + 3, Loaded: keys, Duplicate: 1, Rejected: 2})
	assert.DeepEqual(t, engines, []string{"MergeTree"})
	assert.Equal(t, s.Load("7,2024-01-01,1,A", "209999,2024-01-01,1,A").Counts, control.Counts{Read: 2, Duplicate: 2})
	_, err := reconcile.Audit(t.Context(), s.Loader.Feeds, s.Orders)
	assert.NilError(t, err)
}

func TestABatchThatLosesItsMemoryIsNeitherPublishedNorHeld(t *testing.T) {
	for tolerance, want := range map[string]control.Status{"100%": control.Published, "0": control.Held} {
		s := apptest.NewShop(t, "")
		s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(apptest.Orders, "100%", tolerance, 1)})
		s.Drop("1.csv", "1,2024-01-01, 1,A", "2,2024-01-01,x,A")
		// This is all that a restart does to the table. Only the trace of the repaired row would be missing.
		s.OnStep(func(step string) {
			if w := s.Stores.Warehouse; step == "trace" {
				assert.Check(t, w.Exec(t.Context(), fmt.Sprintf("TRUNCATE TABLE IF EXISTS %s.`orders@1@read`", w.ODS)))
			}
		})
		lost := s.Run()[0]
		assert.Check(t, lost.Status == control.Failed && strings.Contains(lost.Reason, "only 0 of the 2 rows"), "%s: %s", lost.Status, lost.Reason)
		assert.Check(t, s.Rows() == nil && s.Rejects() == nil)
		assert.Equal(t, s.Run()[0].Status, want)
	}
}
