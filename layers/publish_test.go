package layers_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/stores"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/internal/warehouse"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// shop is a project with a feed and a KPI of orders.
type shop struct {
	*testenv.Project
	*layers.Loader
	t      *testing.T
	orders *project.Feed
	sales  *project.KPI
	kpis   *kpi.Engine
	stores *stores.Stores
}

const header = "id,day,amount,till\n"

func newShop(t *testing.T, more string) *shop {
	t.Helper()
	s := &shop{t: t, Project: testenv.New(t, testenv.Files{
		"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nrows: [[A], [B]]",
		"kpis/sales.yaml":         "feed: orders\ndimensions: [till]\nmeasures: [{name: n, count: '*'}, {name: total, sum: amount}, {name: top, max: amount}]",
		"feeds/orders.yaml": `source: {files: inbox/*.csv}
columns: [{name: id, type: int}, {name: day, type: date}, {name: amount, type: int}, {name: till, type: string}]
time: day
filter: amount != 0
lookups: [{dictionary: tills, match: till}]
max_rejects: 100%
max_deletes: 100%
` + more,
	})}
	var p *project.Project
	var err error
	p, s.stores = s.Open()
	if s.kpis, s.Loader, err = kpi.Open(t.Context(), p, s.stores, layers.Options{}); err != nil {
		t.Fatal(err)
	}
	s.orders, s.sales = p.Feeds[1], p.KPIs[0]
	return s
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) run() []*control.Batch {
	s.t.Helper()
	batches, err := s.Run(s.t.Context())
	s.must(err)
	return slices.DeleteFunc(batches, func(b *control.Batch) bool { return b.Feed != s.orders.Name })
}

// lines gives the first four cells of each row.
func lines(table *export.Table) []string {
	var all []string
	for _, row := range table.Rows {
		var cells []string
		for _, cell := range row[:4] {
			cells = append(cells, cell.Text)
		}
		all = append(all, strings.Join(cells, ","))
	}
	return all
}

// rows are what a reader of DW sees, without any help from Decant.
func (s *shop) rows() []string {
	s.t.Helper()
	var table export.Table
	s.must(s.stores.Warehouse.Select(s.t.Context(), "SELECT id, day, amount, till FROM orders ORDER BY ALL", nil, &table))
	return lines(&table)
}

func (s *shop) months() []string {
	s.t.Helper()
	answer, err := s.kpis.Query(s.t.Context(), s.sales, kpi.Request{Grain: "month"})
	s.must(err)
	return lines(answer.Table)
}

func (s *shop) rejects() (classes []string) {
	s.t.Helper()
	s.must(s.Rejects(s.t.Context(), s.orders, layers.RejectFilter{}, func(r *layers.Reject) error {
		classes = append(classes, r.Class)
		return nil
	}))
	return classes
}

// state is everything that users can read.
func (s *shop) state() string {
	s.t.Helper()
	_, err := s.Prepare(s.t.Context(), s.orders) // as `decant sql` does
	s.must(err)
	return fmt.Sprint(s.months(), s.rows(), s.rejects())
}

// dies runs work as a process would that is killed before its nth step: nothing is tidied, and the
// lock is lost. It gives that step, or nothing if the work has fewer.
func (s *shop) dies(n int, work func(context.Context)) (step string) {
	defer func() {
		if s.OnStep(func(string) {}); step != "" {
			_ = recover()
		}
	}()
	s.OnStep(func(next string) {
		if n--; n < 0 {
			step = next
			panic(step)
		}
	})
	work(s.t.Context())
	return ""
}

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
		if s.must(err); last[0].Counts.Read == 4 {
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
		if work(t.Context()); s.state() != to {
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
	_, err := s.Audit(t.Context(), s.orders)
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
	if s.run(); len(s.rows()) != 1 {
		t.Errorf("after another run DW shows %q", s.rows())
	}
}
