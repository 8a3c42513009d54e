package rejects_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/rejects"
)

// viewed gives the state of each reject in the view, which must have just what a list has, whatever the reader's joins give.
func viewed(t *testing.T, s *apptest.Shop) (states, text string) {
	t.Helper()
	spell := func(id, state, by string, reasons int, cells map[string]string) string {
		return fmt.Sprintln(id, state, by, reasons, cells)
	}
	listed := map[string]string{}
	assert.NilError(t, s.Loader.Rejects.List(t.Context(), s.Orders, rejects.Filter{State: "all"}, func(r *rejects.Reject) error {
		listed[spell(r.ID, r.State, r.ClosedBy, len(r.Problems), r.Values)] = r.State
		return nil
	}))
	for _, nulls := range []string{"0", "1"} {
		var shown []string
		err := s.Stores.Warehouse.Each(warehouse.With(t.Context(), warehouse.Settings{"join_use_nulls": nulls}),
			"SELECT id, state, ifNull(closed_by, ''), splitByString('; ', reasons), cells, closed_at, toString(tuple(*)) FROM _rejects_orders", nil, func(row warehouse.Row) error {
				var id, state, by, whole string
				var reasons []string
				var cells map[string]string
				var closed *time.Time
				err := row.Scan(&id, &state, &by, &reasons, &cells, &closed, &whole)
				assert.Equal(t, closed == nil, state == "open")
				shown, text = append(shown, spell(id, state, by, len(reasons), cells)), text+whole
				return err
			})
		assert.NilError(t, err)
		assert.DeepEqual(t, slices.Sorted(slices.Values(shown)), slices.Sorted(maps.Keys(listed)))
	}
	return strings.Join(slices.Sorted(maps.Values(listed)), " "), text
}

func TestTheViewOfRejectsFollowsTheList(t *testing.T) {
	t.Parallel()
	s, ctx := apptest.NewShop(t, ""), t.Context()
	shows := func(want string) string {
		t.Helper()
		states, text := viewed(t, s)
		assert.Equal(t, states, want)
		return text
	}
	made := func() string {
		ids, err := s.Stores.Warehouse.Strings(ctx, "SELECT toString(uuid) FROM system.tables WHERE database = currentDatabase() AND name = '_rejects_orders'")
		assert.NilError(t, err)
		return strings.Join(ids, "")
	}
	change := func(old, text string) {
		s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(apptest.Orders, old, text, 1) + "allow_loss: [memo]"})
	}
	const till, memo = "{name: till, type: string}", "{name: till, type: string}, {name: memo, type: string"
	load := func(name, rows string) *control.Batch {
		s.Folder.Write(testenv.Files{"inbox/" + name: "id,day,amount,till,memo\n" + rows})
		return s.Run()[0]
	}
	change(till, memo+"}")
	load("1.csv", "1,2024-03-01,5,A,\n2,2024-03-01,13800138000,C,13800138000\n3,2024-03-01,x,A,\n4,13900139000\n")
	assert.Assert(t, strings.Contains(shows("open open open"), "13800138000"))

	t.Log("a batch without rejects leaves the view alone")
	before := made()
	load("2.csv", "5,2024-03-02,5,A,\n")
	assert.Equal(t, made(), before)

	t.Log("neither an undone batch nor a held one shows")
	undone := load("3.csv", "6,2024-03-02,y,A,\n")
	shows("open open open open")
	_, err := s.Loader.Undo(ctx, undone.ID, "")
	assert.NilError(t, err)
	shows("open open open")

	t.Log("a later mask hides what is stored, and a file that drops it again does not bring that back")
	change(till, memo+", mask: phone}")
	s.Run()
	assert.Assert(t, !strings.Contains(shows("open open open"), "0013"))
	change(till, memo+"}")
	assert.NilError(t, s.Loader.Feeds.Recover(ctx, s.Orders))
	clear, err := s.Stores.Warehouse.Count(ctx, "_rejects_orders WHERE match(toString(cells), '0013[89]000')")
	assert.NilError(t, err)
	assert.Equal(t, clear, int64(0))
	all, err := s.Stores.Warehouse.Count(ctx, fmt.Sprintf("_rejects_orders SETTINGS additional_table_filters = {'%s.rejects': 'empty(received)'}", s.Stores.Warehouse.ODS))
	assert.NilError(t, err)
	assert.Equal(t, all, int64(3), "a reader's filter has reached the clear values")

	change(till, memo+", mask: phone}")
	s.Change(testenv.Files{"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nrows: [[A], [B], [C]]"})
	s.Run()
	_, err = s.Loader.Replay(ctx, s.Orders, rejects.Filter{}, "")
	assert.NilError(t, err)
	shows("fixed open open")
	_, _, err = s.Loader.Dismiss(ctx, s.Orders, rejects.Filter{Class: "malformed"}, "noise")
	assert.NilError(t, err)
	shows("dismissed fixed open")

	s.Change(testenv.Files{"feeds/orders.yaml": strings.NewReplacer(till, memo+", mask: phone}", "max_rejects: 100%", "max_rejects: 0").Replace(apptest.Orders)})
	assert.Equal(t, load("4.csv", "7,2024-03-02,z,A,\n").Status, control.Held)
	shows("dismissed fixed open")

	t.Log("a store that lacks the view gets it with the next run, and a drop takes it away")
	assert.NilError(t, s.Stores.Warehouse.Exec(ctx, "DROP VIEW _rejects_orders"))
	s.Run()
	shows("dismissed fixed open")
	assert.NilError(t, s.Loader.Feeds.Drop(ctx, "orders"))
	assert.Equal(t, made(), "")
}
