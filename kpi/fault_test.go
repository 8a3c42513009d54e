package kpi

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// fault is something that a bug or a careless hand could do.
type fault struct {
	name string
	// rows are statements on a table of DW's rows, which they call @rows.
	rows []string
	// code changes what the engine compiled.
	code func(p *plan)
	// test must catch it, with these words.
	test, says string
}

// replaceMeasure makes a measure one aggregate that has cells, whether its kind allows that or not.
func replaceMeasure(name string, kind project.Aggregate, ofRows, merge string) func(*plan) {
	return func(p *plan) {
		m, _ := p.Measure(name)
		a := &aggregate{plan: p, measure: m, kind: kind, ofRows: ofRows, merge: merge, column: fmt.Sprint("_s", len(p.stored))}
		p.stored, p.terms[m], p.digest = append(p.stored, a), &term{leaf: leaf{aggregate: a}}, "faulty"
	}
}

var faults = []fault{
	{
		name: "a lost row", rows: []string{"DELETE FROM @rows WHERE id = 2"},
		test: totalsTest, says: "the number of rows is 3 in DW, and 4 by the source's control totals",
	},
	{
		name: "a doubled row", rows: []string{"INSERT INTO @rows SELECT * FROM @rows WHERE id = 2"},
		test: totalsTest, says: "the sum of amount is 90 in DW, and 70 by the source's control totals",
	},
	{
		name: "a lookup that multiplies rows", rows: []string{"INSERT INTO @rows SELECT * REPLACE ('A2' AS shop) FROM @rows WHERE id = 1"},
		test: totalsTest, says: "the number of rows is 5 in DW, and 4 by the source's control totals",
	},
	{
		name: "a wrong scale", rows: []string{"ALTER TABLE @rows UPDATE amount = amount / 100 WHERE 1 SETTINGS mutations_sync = 1"},
		test: totalsTest, says: "the sum of amount is 0.7 in DW, and 70 by the source's control totals",
	},
	{
		name: "a period boundary in the wrong zone", code: func(p *plan) { p.day, p.digest = "toDate32(`at`, 'UTC')", "faulty" },
		test: referenceTest, says: "day 2024-03-01: total is 60.00 in the answer, and 70 recomputed from the rows",
	},
	{
		name: "an average of averages", code: replaceMeasure("mean", project.Max, "avg(amount)", "avg"),
		test: referenceTest, says: "day 2024-03-01: mean is 15 in the answer, and 17.5 recomputed from the rows",
	},
	{
		name: "a summed distinct count", code: replaceMeasure("customers", project.Count, "uniqExact(customer)", "sum"),
		test: referenceTest, says: "day 2024-03-01: customers is 3 in the answer, and 2 recomputed from the rows",
	},
	{
		name: "a condition that was dropped", code: replaceMeasure("large", project.Count, "count()", "sum"),
		test: referenceTest, says: "day 2024-03-01: large is 4 in the answer, and 3 recomputed from the rows",
	},
}

var faultRows = []string{"1,2024-03-01 01:00,A,ann,10", "2,2024-03-01 10:00,B,ann,20", "3,2024-03-01 11:00,B,bob,20", "4,2024-03-01 12:00,B,bob,20"}

func (f fault) plant(ctx context.Context, w *warehouse.Client, table warehouse.Table) error {
	for _, statement := range f.rows {
		var err error
		if before, after, _ := strings.Cut(statement, "@rows"); before == "INSERT INTO " {
			err = w.Exec(ctx, strings.ReplaceAll(statement, "@rows", table.String()))
		} else {
			err = w.Alter(ctx, before, table, after)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// saboteur plants a fault in each staged batch, after it was counted and before it is rolled up.
type saboteur struct {
	fault
	site *site
}

func (*saboteur) Show(context.Context, *project.Feed, control.Snapshot, feedtable.Catalogue) error {
	return nil
}

func (*saboteur) Prune(context.Context, control.Snapshot) error { return nil }

func (*saboteur) Refill(_ context.Context, _ *project.Feed, now control.Snapshot, _ control.Month, _ string) (control.Rollups, error) {
	return now.Rollups, nil
}

func (s *saboteur) Recover(_ context.Context, _ *project.Feed, now control.Snapshot, _ feedtable.Catalogue) (control.Rollups, error) {
	return now.Rollups, nil
}

func (s *saboteur) Stage(ctx context.Context, change *feedtx.Change) error {
	w := s.site.warehouse
	staged := warehouse.Table{Database: w.STG, Name: fmt.Sprintf("sales@%d@rows", change.After.Mark)}
	if err := w.Exec(ctx, "SYSTEM START MERGES "+staged.String(), "ALTER TABLE "+staged.String()+" RESET SETTING max_bytes_to_merge_at_max_space_in_pool"); err != nil {
		return err
	}
	return s.plant(ctx, w, staged)
}

func (*saboteur) StandIns(context.Context, *project.Feed, control.Snapshot, string, func(string) bool) []warehouse.StandIn {
	return nil
}

func (*saboteur) Test(context.Context, *feedtx.Change) ([]string, error) { return nil, nil }

func TestPlantedFaultsAreHeldAtTheGateAndFoundLater(t *testing.T) {
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			hand := &saboteur{fault: f}
			s := newSite(t, plainKPI, nil, hand)
			hand.site = s
			if f.code != nil {
				f.code(s.sales())
			}
			batch := s.offer(faultRows...)
			if want := fmt.Sprintf("KPI sales fails its %s test", f.test); batch.Status != control.Held || !strings.Contains(batch.Reason, want) {
				t.Fatalf("the batch is %s: %s; want it held: %s", batch.Status, batch.Reason, want)
			}
			s.answers(Request{Measures: names("sales")}, "0")

			hand.rows = nil
			_, err := s.loader.Release(t.Context(), batch.ID, false)
			s.must(err)
			s.must(f.plant(t.Context(), s.warehouse, warehouse.Table{Database: s.warehouse.DW, Name: "sales"}))
			if got := s.failures(); !strings.Contains(got[f.test], f.says) {
				t.Errorf("the failures are %q; want %s to say: %s", got, f.test, f.says)
			}
		})
	}
}

func TestStaleRollupIsFoundAndRebuilt(t *testing.T) {
	s := newSite(t, plainKPI, nil)
	s.load(faultRows...)
	states, err := s.stores.Control.Feeds(t.Context())
	s.must(err)
	table := warehouse.Table{Database: s.warehouse.DW, Name: states["sales"].Snapshot.Rollups[s.sales().digest].Table}
	// The day's cell is as it was before B's rows came.
	s.must(s.warehouse.Exec(t.Context(), fmt.Sprintf("DELETE FROM %s WHERE NOT _monthly AND shop = 'B'", table)))
	got := s.failures()
	for test, says := range map[string]string{
		rollupTest: "day 2024-03-01, shop=B: total is 0 in the rollup, and 60 in the detail",
		partsTest:  "month 2024-03-01, shop=B: total is 60 for the whole, and 0 over its days",
	} {
		if !strings.Contains(got[test], says) {
			t.Errorf("the failures are %q; want %s to say: %s", got, test, says)
		}
	}
	batch := s.offer("5,2024-03-01 13:00,A,ann,1")
	if batch.Status != control.Held || !strings.Contains(batch.Reason, "fails its rollup test") {
		t.Errorf("a batch on top of the stale cell is %s: %s", batch.Status, batch.Reason)
	}
	s.must(s.loader.Feeds.RebuildParticipants(t.Context(), s.sales().Feed))
	s.passes()
}

func TestPartsThatDoNotAddUpAreFound(t *testing.T) {
	s := newSite(t, plainKPI, nil)
	s.load(faultRows...)
	m, err := s.sales().Measure("customers")
	s.must(err)
	// A distinct count that is taken for a sum does not add up.
	s.sales().terms[m] = &term{leaf: leaf{aggregate: &aggregate{plan: s.sales(), measure: m, kind: project.Sum, ofRows: "uniqExact(customer)", merge: "max", column: "_a99"}}}
	if got, want := s.failures(), "day 2024-03-01: customers is 2 for the whole, and 3 summed over its parts by shop"; !strings.Contains(got[partsTest], want) {
		t.Errorf("the failures are %q; want parts to say: %s", got, want)
	}
}
