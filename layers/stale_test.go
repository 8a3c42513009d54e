package layers_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers"
)

// pricedShop has orders that take their till's owner, if it has one, and its rate of their day.
type pricedShop struct {
	*apptest.Shop
	t *testing.T
}

func newPricedShop(t *testing.T, missingRate, more string) pricedShop {
	s := apptest.NewShop(t, "")
	s.Folder.Remove("kpis/sales.yaml")
	s.Change(testenv.Files{
		"dictionaries/tills.yaml": "columns: [{name: till, type: string}, {name: owner, type: string}, {name: note, type: string}]\nkey: till\nrows: [[A, Ann, x], [B, Bo, x]]",
		"dictionaries/rates.yaml": `columns: [{name: till, type: string}, {name: since, type: date}, {name: rate, type: int}]
key: till
valid_from: since
rows: [[A, 2024-03-01, 1], [B, 2024-03-01, 2], [C, 2024-03-01, 3]]`,
		"feeds/orders.yaml": strings.Replace(apptest.Orders, "match: till}",
			"match: till, take: owner, missing: keep}, {dictionary: rates, match: till, take: rate, missing: "+missingRate+"}", 1) + more,
	})
	return pricedShop{s, t}
}

func (s pricedShop) edit(ctx context.Context, name string, how layers.Amendment, pairs ...string) ([]*control.Batch, error) {
	dictionary, err := s.Project.Feed(name)
	assert.NilError(s.t, err)
	cells := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		cells[pair[0]] = pair[1]
	}
	return s.Loader.Edit(ctx, dictionary, how, cells, nil)
}

func (s pricedShop) set(name string, pairs ...string) []*control.Batch {
	s.t.Helper()
	batches, err := s.edit(s.t.Context(), name, layers.SetEntry, pairs...)
	assert.NilError(s.t, err)
	return batches
}

func (s pricedShop) query(sql string) []string {
	s.t.Helper()
	var table export.Table
	assert.NilError(s.t, s.Loader.Query(s.t.Context(), sql, &table))
	return apptest.Lines(&table)
}

// reported has the number of stale rows of each day that has any.
func (s pricedShop) reported() map[string]int64 {
	s.t.Helper()
	stale, err := s.Loader.Stale(s.t.Context(), s.Orders)
	assert.NilError(s.t, err)
	counts := map[string]int64{}
	for day, found := range stale.Days {
		counts[day] = found.Rows
	}
	return counts
}

// modelled is reported, worked out row by row. It also counts the rows of which only the rate is wrong: the others wait for a person.
func (s pricedShop) modelled() (counts map[string]int64, wrongRates int) {
	counts = map[string]int64{}
	tills, rates := s.query("SELECT till, owner FROM tills"), s.query("SELECT till, since, rate FROM rates ORDER BY since")
	for _, order := range s.query("SELECT day, till, owner, rate FROM orders") {
		cells := strings.Split(order, ",")
		var owner, rate string
		for _, till := range tills {
			if name, found := strings.CutPrefix(till, cells[1]+","); found {
				owner = name
			}
		}
		for _, entry := range rates {
			if entry := strings.Split(entry, ","); entry[0] == cells[1] && entry[1] <= cells[0] {
				rate = entry[2]
			}
		}
		if owner != cells[2] || rate != cells[3] {
			counts[cells[0]]++
		}
		if rate != cells[3] && owner == cells[2] {
			wrongRates++
		}
	}
	return counts, wrongRates
}

func TestStaleRowsEqualAModelThroughEditsLoadsMendsUndosAndKills(t *testing.T) {
	s, random := newPricedShop(t, "keep", "key: id\nload: merge\n"), rand.New(rand.NewPCG(18, 1))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	day := func() string { return fmt.Sprint("2024-03-0", 1+random.IntN(5)) }
	s.Load("1,2024-03-01,1,A", "2,2024-03-02,1,B", "3,2024-03-03,1,C", "4,2024-03-04,1,A", "5,2024-03-05,1,B")
	var sawStale, kills int
	for step := range 40 {
		_, wrongBefore := s.modelled()
		// An edit or an undo may be refused, which must leave the finding true as well.
		operations := map[string]func(context.Context){
			"load": func(context.Context) {
				s.Drop(fmt.Sprintf("x%02d.csv", step), fmt.Sprintf("%d,%s,%d,%s", 1+random.IntN(8), day(), step+2, pick("A", "B", "C")))
				s.Run()
			},
			"owner": func(ctx context.Context) {
				_, _ = s.edit(ctx, "tills", layers.SetEntry, "till", pick("A", "B", "C"), pick("owner", "owner", "note"), pick("Ann", "Bo", ""))
			},
			"remove": func(ctx context.Context) {
				_, _ = s.edit(ctx, "tills", layers.RemoveEntry, "till", pick("A", "B", "C"))
			},
			"rate": func(ctx context.Context) {
				_, _ = s.edit(ctx, "rates", layers.SetEntry, "till", pick("A", "B", "C"), "since", day(), "rate", pick("1", "2", "3"))
			},
			"mend": func(ctx context.Context) {
				_, err := s.Loader.ReprocessStale(ctx)
				assert.NilError(t, err)
			},
			"undo": func(ctx context.Context) {
				last, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Feed: pick("orders", "orders", "tills", "rates"), Status: control.Published, After: 1, Last: 1})
				assert.NilError(t, err)
				for _, batch := range last {
					_, _ = s.Loader.Undo(ctx, batch.ID, "")
				}
			},
		}
		name, killed := pick("load", "owner", "owner", "remove", "rate", "rate", "mend", "undo", "undo"), ""
		if name != "undo" && random.IntN(3) == 0 {
			killed = s.Dies(random.IntN(24), operations[name])
		} else {
			operations[name](t.Context())
		}
		want, wrongRates := s.modelled()
		assert.DeepEqual(t, s.reported(), want)
		if killed != "" {
			kills++
			s.Run()
			want, wrongRates = s.modelled()
			assert.DeepEqual(t, s.reported(), want)
		}
		sawStale += len(want)
		assert.Assert(t, name == "undo" || wrongRates <= wrongBefore, "step %d: %s has left a changed rate unmended", step, name)
		assert.Assert(t, name != "mend" || killed != "" || len(want) == 0, "step %d: the mend has left %v", step, want)
	}
	assert.Assert(t, sawStale > 10 && kills > 2, "%d stale days, %d kills", sawStale, kills)
}

func TestADatedEntryMendsJustItsRowsAndBringsBackThoseThatLostIt(t *testing.T) {
	s := newPricedShop(t, "reject", "")
	s.Load("1,2024-03-01,1,A", "2,2024-03-02,1,A", "3,2024-03-02,1,B")
	rates := func() []string { return s.query("SELECT id, rate FROM orders ORDER BY id") }
	batches := s.set("rates", "till", "A", "since", "2024-03-02", "rate", "7")
	assert.Equal(t, batches[1].Counts, control.Counts{Read: 1, Loaded: 1, Updated: 1})
	assert.DeepEqual(t, rates(), []string{"1,1", "2,7", "3,2"})

	_, err := s.Loader.Undo(t.Context(), batches[1].ID, "")
	assert.NilError(t, err)
	assert.Equal(t, len(s.Run()), 0)
	assert.DeepEqual(t, s.reported(), map[string]int64{"2024-03-02": 1})

	batches, err = s.edit(t.Context(), "rates", layers.RemoveEntry, "till", "B", "since", "2024-03-01")
	assert.NilError(t, err)
	assert.DeepEqual(t, rates(), []string{"1,1", "2,7"})
	assert.DeepEqual(t, s.Rejects(), []string{"unmatched"})
	_, err = s.Loader.Undo(t.Context(), batches[0].ID, "")
	assert.NilError(t, err)
	assert.DeepEqual(t, rates(), []string{"1,1", "2,7", "3,2"})
	assert.Equal(t, len(s.Rejects())+len(s.reported()), 0)
}

func TestNoRowIsTurnedAwayUnaskedByALaterDefinition(t *testing.T) {
	s := newPricedShop(t, "reject", "")
	s.Load("1,2024-03-01,1,A")
	s.Change(testenv.Files{"feeds/orders.yaml": strings.Replace(apptest.Orders, "tills, match: till}", "rates, match: till, take: rate}, {dictionary: tills, match: till, take: owner}", 1) +
		"rules: [{name: large, check: amount > 5}]"})
	s.Run()
	assert.Equal(t, len(s.set("rates", "till", "A", "since", "2024-03-01", "rate", "7")), 1)
	assert.DeepEqual(t, s.reported(), map[string]int64{"2024-03-01": 1})
	batches, err := s.Loader.ReprocessStale(t.Context(), s.Orders)
	assert.NilError(t, err)
	assert.Equal(t, batches[0].Counts.Rejected, int64(1))
}

// A row that is changed behind Decant's back is found by any comparison, and so shows whether there was one.
func TestRowsAreReadOnlyWhereAChangeCanReachThem(t *testing.T) {
	s := newPricedShop(t, "reject", "")
	s.Load("1,2024-03-01,1,A", "2,2024-03-05,1,A")
	w := s.Stores.Warehouse
	assert.NilError(t, w.Alter(t.Context(), "ALTER TABLE", feedtable.Of(w.Databases, s.Orders).Rows, "UPDATE owner = 'Eve' WHERE id = 1 SETTINGS mutations_sync = 2"))
	s.Load("3,2024-03-01,1,A")
	s.set("tills", "till", "A", "note", "not taken")
	s.set("rates", "till", "A", "since", "2024-03-04", "rate", "7")
	assert.Equal(t, len(s.reported()), 0)
	s.set("tills", "till", "B", "owner", "Cy")
	assert.DeepEqual(t, s.reported(), map[string]int64{"2024-03-01": 1})
}
