package layers_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/reconcile"
)

func TestAStopAtAnyStepShowsAllOrNothing(t *testing.T) {
	s := newShop(t, "key: id\nload: merge")
	s.Write(testenv.Files{"inbox/1.csv": header + "1,2024-01-05,1,A\n2,2024-02-05,2,A\n3,2024-02-06,x,A\n"})
	s.run()
	before := s.state()
	s.Write(testenv.Files{"2.csv": header + "1,2024-03-05,10,B\n2,2024-02-05,2,A\n4,2024-02-07,4,A\n5,2024-01-01,5,Z\n"})
	const after = "[2024-02-01,2,6,4 2024-03-01,1,10,10] [1,2024-03-05,10,B 2,2024-02-05,2,A 4,2024-02-07,4,A] [unmatched invalid]"
	load := func(ctx context.Context) {
		_, err := s.Loader.Load(ctx, s.orders, []string{"2.csv"})
		s.must(err)
	}
	undo := func(ctx context.Context) {
		last, err := s.stores.Control.Batches(ctx, control.BatchFilter{Feed: s.orders.Name, Status: control.Published, Last: 1})
		s.must(err)
		if last[0].Counts.Read == 4 {
			_, err = s.Undo(ctx, last[0].ID, "")
		}
		s.must(err)
	}
	var stopped []string
	stop := func(n int, work func(context.Context), from, to string) (step string) {
		old := s.rows()
		step = s.dies(n, work)
		stopped = append(stopped, step)
		// The view is moved after the commit, so a reader who asks ClickHouse itself may still see the old rows.
		if unaided := s.rows(); !slices.Equal(unaided, old) && !strings.Contains(to, fmt.Sprint(unaided)) {
			t.Fatalf("stopped before %q, DW shows %v", step, unaided)
		}
		want := from
		if step == "" || step == "show" || step == "sweep" {
			want = to
		}
		if got := s.state(); got != want {
			t.Fatalf("stopped before %q\n got: %s\nwant: %s", step, got, want)
		}
		work(t.Context())
		if s.state() != to {
			t.Fatalf("after a stop before %q and another try\n got: %s\nwant: %s", step, s.state(), to)
		}
		return step
	}
	for n := 0; stop(n, load, before, after) != ""; n++ {
		stop(n, undo, after, before)
	}
	for _, step := range []string{"read", "gate", "attach orders", "attach orders@keys", "attach orders@tombstones", "attach rejects", "verify", "commit", "show", "sweep"} {
		if !slices.Contains(stopped, step) {
			t.Errorf("no stop was made before %q, only %q", step, stopped)
		}
	}
	_, err := reconcile.Audit(t.Context(), s.Feeds, s.orders)
	s.must(err)
	if left, err := s.stores.Warehouse.Strings(t.Context(), fmt.Sprintf(
		`SELECT name FROM system.tables WHERE startsWith(database, '%s_') AND match(name, '@\\d+@')`, s.Name)); err != nil || left != nil {
		t.Errorf("scratch tables left: %q, %v", left, err)
	}
}

func TestAnAttachThatLandsTwiceIsNotPublished(t *testing.T) {
	s := newShop(t, "")
	s.Write(testenv.Files{"inbox/1.csv": header + "1,2024-01-05,1,A\n"})
	s.OnStep(func(step string) {
		if w := s.stores.Warehouse; step == "attach orders" {
			s.must(w.Attach(t.Context(), warehouse.Table{Database: w.STG, Name: "orders@1@rows"}, warehouse.Table{Database: w.DW, Name: "orders"}))
		}
	})
	if b := s.run()[0]; b.Status != control.Failed || !strings.Contains(b.Reason, "does not hold exactly") || s.rows() != nil {
		t.Fatalf("the batch is %s (%s), and DW shows %q", b.Status, b.Reason, s.rows())
	}
	s.OnStep(func(string) {})
	s.run()
	if len(s.rows()) != 1 {
		t.Errorf("after another run DW shows %q", s.rows())
	}
}
