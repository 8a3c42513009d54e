package feedtx_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/reconcile"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAStopAtAnyStepShowsAllOrNothing(t *testing.T) {
	s := apptest.NewShop(t, "key: id\nload: merge")
	s.Folder.Write(testenv.Files{"inbox/1.csv": apptest.Header + "1,2024-01-05,1,A\n2,2024-02-05,2,A\n3,2024-02-06,x,A\n"})
	s.Run()
	before := s.State()
	s.Folder.Write(testenv.Files{"2.csv": apptest.Header + "1,2024-03-05,10,B\n2,2024-02-05,2,A\n4,2024-02-07,4,A\n5,2024-01-01,5,Z\n"})
	const after = "[2024-02-01,2,6,4 2024-03-01,1,10,10] [1,2024-03-05,10,B 2,2024-02-05,2,A 4,2024-02-07,4,A] [unmatched invalid]"
	load := func(ctx context.Context) {
		_, err := s.Loader.Load(ctx, s.Orders, []string{"2.csv"})
		assert.NilError(t, err)
	}
	undo := func(ctx context.Context) {
		last, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Feed: s.Orders.Name, Status: control.Published, Last: 1})
		assert.NilError(t, err)
		if last[0].Counts.Read == 4 {
			_, err = s.Loader.Undo(ctx, last[0].ID, "")
		}
		assert.NilError(t, err)
	}
	var stopped []string
	stop := func(n int, work func(context.Context), from, to string) (step string) {
		old := s.Rows()
		step = s.Dies(n, work)
		stopped = append(stopped, step)
		// The view is moved after the commit, so a reader who asks ClickHouse itself may still see the old rows.
		if unaided := s.Rows(); !slices.Equal(unaided, old) && !strings.Contains(to, fmt.Sprint(unaided)) {
			t.Fatalf("stopped before %q, DW shows %v", step, unaided)
		}
		want := from
		if step == "" || step == "show" || step == "sweep" {
			want = to
		}
		if got := s.State(); got != want {
			t.Fatalf("stopped before %q\n got: %s\nwant: %s", step, got, want)
		}
		work(t.Context())
		if s.State() != to {
			t.Fatalf("after a stop before %q and another try\n got: %s\nwant: %s", step, s.State(), to)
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
	_, err := reconcile.Audit(t.Context(), s.Loader.Feeds, s.Orders)
	assert.NilError(t, err)
	if left, err := s.Stores.Warehouse.Strings(t.Context(), fmt.Sprintf(
		`SELECT name FROM system.tables WHERE startsWith(database, '%s_') AND match(name, '@\\d+@')`, s.Folder.Name)); err != nil || left != nil {
		t.Errorf("scratch tables left: %q, %v", left, err)
	}
}

func TestAnAttachThatLandsTwiceIsNotPublished(t *testing.T) {
	s := apptest.NewShop(t, "")
	s.Folder.Write(testenv.Files{"inbox/1.csv": apptest.Header + "1,2024-01-05,1,A\n"})
	s.OnStep(func(step string) {
		w := s.Stores.Warehouse
		if step == "attach orders" {
			assert.NilError(t, w.Attach(t.Context(), warehouse.Table{Database: w.STG, Name: "orders@1@rows"}, warehouse.Table{Database: w.DW, Name: "orders"}))
		}
	})
	if b := s.Run()[0]; b.Status != control.Failed || !strings.Contains(b.Reason, "does not hold exactly") || s.Rows() != nil {
		t.Fatalf("the batch is %s (%s), and DW shows %q", b.Status, b.Reason, s.Rows())
	}
	s.OnStep(func(string) {})
	s.Run()
	if len(s.Rows()) != 1 {
		t.Errorf("after another run DW shows %q", s.Rows())
	}
}
