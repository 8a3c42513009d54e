package main

import (
	"context"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

func TestAKilledQueryGivesAllItsRowsOrAnError(t *testing.T) {
	t.Parallel()
	_, stores := newOperator(t, files{}).Open()
	w := stores.Warehouse
	ctx, stop := context.WithTimeout(warehouse.Tagged(t.Context(), t.Name()), time.Minute)
	killing := make(chan struct{})
	go func() {
		defer close(killing)
		for ctx.Err() == nil {
			_ = w.Exec(t.Context(), "KILL QUERY WHERE Settings['log_comment'] = "+warehouse.Text(t.Name())+" ASYNC") // a failure only kills less
		}
	}()
	defer func() { stop(); <-killing }()
	// About one kill in ten falls after the last row is made.
	for killed := 0; killed < 100; {
		rows, err := w.Strings(ctx, "SELECT toString(number) FROM numbers(30) SETTINGS max_block_size = 7")
		if ctx.Err() != nil {
			t.Fatalf("only %d queries were killed in time", killed)
		} else if err != nil {
			killed++
		} else if len(rows) != 30 {
			t.Fatalf("%d of 30 rows came, and no error", len(rows))
		}
	}
}
