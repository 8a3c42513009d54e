package query_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

// A browser that moves on cancels its query at any moment.
func TestCancelledQueriesLeaveTheEngineRunning(t *testing.T) {
	_, stores := testenv.New(t, nil).Open()
	for n := range 600 {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Duration(n)*10*time.Microsecond, cancel)
		err := errors.Join(stores.Warehouse.Guard(ctx, "SELECT 1"), stores.Warehouse.Select(ctx, "SELECT 1", nil, &export.Table{}))
		assert.Assert(t, err == nil || errors.Is(err, context.Canceled) && !errors.Is(err, warehouse.ErrConnection), "query %d: %v", n, err)
	}
	rows, err := stores.Warehouse.Count(t.Context(), "numbers(3)")
	assert.NilError(t, err)
	assert.Equal(t, rows, int64(3))
}
