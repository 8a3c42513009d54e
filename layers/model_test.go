package layers_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// order is one line of a file, with the class that it earns by itself, if any.
type order struct {
	id, month, amount int
	fault             string
}

func randomOrders(random *rand.Rand) []order {
	faults := []string{"malformed", "incomplete", "invalid", "filtered", "unmatched"}
	orders := make([]order, 2+random.IntN(8))
	for i := range orders {
		orders[i] = order{id: 1 + random.IntN(9), month: 1 + random.IntN(2), amount: 1 + random.IntN(2)}
		if random.IntN(4) == 0 {
			orders[i].fault = faults[random.IntN(len(faults))]
		}
	}
	return orders
}

func (o order) String() string {
	day, amount, till := fmt.Sprintf("2024-%02d-15", o.month), fmt.Sprint(o.amount), "A"
	switch o.fault {
	case "malformed":
		till = "A,more"
	case "incomplete":
		day = ""
	case "invalid":
		amount = "many"
	case "filtered":
		amount = "0"
	case "unmatched":
		till = "Z"
	}
	return fmt.Sprintf("%d,%s,%s,%s", o.id, day, amount, till)
}

// model is DW as the manual describes it.
type model map[int]order

func (m model) load(mode project.Mode, orders []order) (c control.Counts) {
	c.Read = int64(len(orders))
	if mode == project.Replace {
		c.Deleted = int64(len(m))
		clear(m)
	}
	for i, o := range orders {
		old, known := m[o.id]
		switch overtaken := slices.ContainsFunc(orders[i+1:], func(later order) bool { return later.id == o.id && later.fault == "" }); {
		case o.fault == "filtered":
			c.Filtered++
		case o.fault != "", known && old != o && !mode.LatestWins():
			c.Rejected++
		case mode.LatestWins() && overtaken, known && !mode.LatestWins():
			c.Duplicate++
		case old == o:
			c.Unchanged++
		default:
			c.Loaded, m[o.id] = c.Loaded+1, o
		}
	}
	for id := range m {
		named := func(o order) bool { return o.id == id && o.fault != "filtered" && o.fault != "malformed" }
		if mode == project.Sync && !slices.ContainsFunc(orders, named) {
			c.Deleted++
			delete(m, id)
		}
	}
	return c
}

func (m model) rows() (rows []string) {
	for _, id := range slices.Sorted(maps.Keys(m)) {
		rows = append(rows, m[id].String())
	}
	return rows
}

func (m model) months() (months []string) {
	for month := 1; month <= 2; month++ {
		var n, total, top int
		for _, o := range m {
			if o.month == month {
				n, total, top = n+1, total+o.amount, max(top, o.amount)
			}
		}
		if n > 0 {
			months = append(months, fmt.Sprintf("2024-%02d-01,%d,%d,%d", month, n, total, top))
		}
	}
	return months
}

func TestDWEqualsAModelThroughLoadsFaultsRerunsAndUndos(t *testing.T) {
	for seed, mode := range []project.Mode{project.Append, project.Merge, project.Sync, project.Replace} {
		t.Run(string(mode), func(t *testing.T) { followModel(t, mode, rand.New(rand.NewPCG(uint64(seed), 2026))) })
	}
}

func followModel(t *testing.T, mode project.Mode, random *rand.Rand) {
	s := apptest.NewShop(t, fmt.Sprintf("key: id\nload: %s", mode))
	s.Run()
	standing := map[int64][]order{}
	// What was undone is as if it had never run, so the model is built anew from the rest.
	rebuilt := func() model {
		m := model{}
		for _, id := range slices.Sorted(maps.Keys(standing)) {
			m.load(mode, standing[id])
		}
		return m
	}
	undone := 0
	for step := range 16 {
		switch ids := slices.Sorted(maps.Keys(standing)); {
		case len(ids) > 0 && random.IntN(3) == 0:
			id := ids[min(len(ids)-1, random.IntN(2*len(ids)))]
			if _, err := s.Loader.Undo(t.Context(), id, ""); err == nil {
				undone++
				delete(standing, id)
			} else if !strings.Contains(err.Error(), "undo that first") || id == ids[len(ids)-1] {
				t.Fatalf("step %d: %v", step, err)
			}
		case random.IntN(6) == 0:
			if batches := s.Run(); len(batches) > 0 {
				t.Fatalf("step %d: a rerun made batch %d", step, batches[0].ID)
			}
		default:
			orders, text, name := randomOrders(random), apptest.Header, fmt.Sprintf("inbox/%d.csv", step)
			for _, o := range orders {
				text += o.String() + "\n"
			}
			if mode.Whole() {
				name = "inbox/all.csv"
			}
			s.Folder.Write(testenv.Files{name: text})
			if random.IntN(3) == 0 {
				s.Dies(random.IntN(8), func(context.Context) { s.Run() })
			}
			b := s.Run()[0]
			if b.Status == control.Held && mode == project.Sync && strings.Contains(text, "more") {
				var err error
				b, err = s.Loader.Release(t.Context(), b.ID, false) // a malformed record may be any row's
				assert.NilError(t, err)
			}
			want := rebuilt().load(mode, orders)
			want.Updated = b.Counts.Updated
			if b.Status != control.Published || b.Counts != want {
				t.Fatalf("step %d: batch %d is %s (%s)\n%s got: %+v\nwant: %+v", step, b.ID, b.Status, b.Reason, text, b.Counts, want)
			}
			standing[b.ID] = orders
		}
		m := rebuilt()
		if got, want := fmt.Sprint(s.Months(), s.Rows()), fmt.Sprint(m.months(), m.rows()); got != want {
			t.Fatalf("step %d\n got: %s\nwant: %s", step, got, want)
		}
	}
	if undone == 0 {
		t.Error("this seed undoes nothing")
	}
}
