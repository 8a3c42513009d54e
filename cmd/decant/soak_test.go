package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv/daymodel"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/reconcile"
)

var (
	soakFaults = flag.Int("soak.faults", 6, "how many faults the campaign has")
	soakSeed   = flag.Uint64("soak.seed", 1, "the seed of its operations and faults")
	soakFills  = flag.Bool("soak.fills", false, "also fill the disk of TMPDIR, which must be a small one of its own")
)

// campaign runs commands as processes under faults, while a reader asks for KPIs.
type campaign struct {
	*site
	random *rand.Rand
	kpis   *kpi.Engine
	loader *layers.Loader
	loaded *project.Project
	faults map[string]int
	took   map[string]time.Duration
	serial int
	// silence is why the stores last gave no answer.
	silence error

	mu sync.Mutex
	// states has all that the books have been, so that a slow answer can be judged by those of its time.
	states []books
	// undoable is what the orders were before their last batch, if that can be undone.
	undoable map[int]int64
}

const soakColumns = "columns: [{name: id, type: int}, {name: day, type: date}, {name: amount, type: int}, {name: shop, type: int}]\ntime: day\nmax_rejects: 100%\n"

func TestSoak(t *testing.T) {
	t.Parallel()
	const measures = "\nmeasures: [{name: n, count: '*'}, {name: total, sum: amount}]"
	c := &campaign{random: rand.New(rand.NewPCG(*soakSeed, 0)), faults: map[string]int{}, took: map[string]time.Duration{}, states: []books{{orders: map[int]int64{}, days: map[daymodel.Mode][]daymodel.File{}}}}
	c.site = siteOf(t, files{
		"dictionaries/shops.yaml": "source: {files: shops.csv}\ncolumns: [{name: shop, type: int}]\nkey: shop", "shops.csv": "shop\n0\n",
		"feeds/events.yaml": "source: {files: events/*.csv}\nlookups: [{dictionary: shops, match: shop}]\nretention: {dw: 1y}\n" + soakColumns,
		"feeds/orders.yaml": "source: {files: orders/*.csv}\nkey: id\nload: merge\n" + soakColumns,
		"kpis/events.yaml":  "feed: events" + measures, "kpis/orders.yaml": "feed: orders" + measures,
	})
	for _, mode := range soakModes {
		c.Write(files{fmt.Sprintf("feeds/%s.yaml", mode): mode.Definition(string(mode)), fmt.Sprintf("kpis/%s.yaml", mode): fmt.Sprint("feed: ", mode, measures)})
	}
	c.Write(soakModels)
	parts, err := app.New(t.Context(), c.Load(), c.stores, feedtx.Options{}, nil)
	must(t, err)
	c.loaded, c.kpis, c.loader = parts.Project, parts.KPIs, parts.Loader
	t.Cleanup(c.explain)
	stop := c.keepReading()
	operations := []func(){c.appendEvents, c.deliverDays, c.mergeOrders, c.buildModels, c.replay, c.mergeOrders, c.undo, c.archive}
	for n := 0; c.faultsSoFar() < *soakFaults && !t.Failed(); n++ {
		pick := c.random.IntN(len(operations))
		if n < len(operations) {
			pick = n // each has a turn first
		}
		operations[pick]()
	}
	c.mergeOrders()
	c.buildModels()
	t.Logf("faults: %v; whole answers read meanwhile: %d", c.faults, stop())
	c.start("archive", "verify").ends(exitDone)
	c.start("archive", "restore", "events", "--from", "2000-01", "--to", "2100-01").ends(exitDone)
	final := c.now()
	c.start("sql", "SELECT count() AS n, uniqExact(id) AS ids, sum(amount) AS total FROM events").ends(exitDone).has("n ids total", fmt.Sprintf("%d %[1]d %d", final.events[0], final.events[1]))
	if open := c.start("rejects", "list", "events").ends(exitDone).rows("id"); int64(len(open)) != final.waiting[0] {
		t.Errorf("%d rejects are open, want %d", len(open), final.waiting[0])
	}
	c.start("kpi", "test").ends(exitDone)
	c.start("model", "test").ends(exitDone)
	for _, feed := range c.loaded.Feeds {
		if _, err := reconcile.Audit(t.Context(), c.loader.Feeds, feed); err != nil {
			t.Error(err)
		}
	}
	if damages, err := c.stores.Warehouse.Damages(t.Context()); err != nil || len(damages) > 0 {
		t.Errorf("damaged parts: %v, %v", damages, err)
	}
	t.Log("writes that the disk refused:", strings.Count(c.read(".decant/supervisor.log"), "refused a write"))
}

// explain keeps what a failed campaign knows, since its disk ends with it.
func (c *campaign) explain() {
	if !c.t.Failed() {
		return
	}
	c.t.Logf("faults: %v; the last failure to answer: %v", c.faults, c.silence)
	for _, name := range []string{"supervisor.log", "postgres.log", "clickhouse/engine.log"} {
		text, _ := os.ReadFile(filepath.Join(c.Dir, ".decant", name))
		c.t.Logf("%s ends:\n%s", name, text[max(0, len(text)-4000):])
	}
}

func (c *campaign) rows(count int, row func() (id int, day time.Time, amount int64, shop int)) string {
	var text strings.Builder
	text.WriteString("id,day,amount,shop\n")
	for range count {
		id, day, amount, shop := row()
		fmt.Fprintf(&text, "%d,%s,%d,%d\n", id, day.Format(time.DateOnly), amount, shop)
	}
	return text.String()
}

// appendEvents has rows of old months too, which are late ones once those are archived, and some of a shop that is not known yet.
func (c *campaign) appendEvents() {
	next := c.now()
	text := c.rows(1+c.random.IntN(3000), func() (int, time.Time, int64, int) {
		amount, into, shop := c.random.Int64N(1000), &next.events, 0
		if c.random.IntN(500) == 0 {
			into, shop = &next.waiting, strings.Count(c.read("shops.csv"), "\n")-1
		}
		c.serial, into[0], into[1] = c.serial+1, into[0]+1, into[1]+amount
		return c.serial, time.Now().AddDate(-2*c.random.IntN(2), -c.random.IntN(2), 0), amount, shop
	})
	c.Write(files{fmt.Sprintf("events/%d.csv", len(c.states)): text})
	c.reach(next, "run", "events")
}

func (c *campaign) mergeOrders() {
	next := c.now()
	c.undoable, next.orders = next.orders, maps.Clone(next.orders)
	text := c.rows(1+c.random.IntN(2000), func() (int, time.Time, int64, int) {
		id, amount := c.random.IntN(10_000), c.random.Int64N(1000)
		next.orders[id] = amount
		return id, time.Now().AddDate(0, -c.random.IntN(3), 0), amount, 0
	})
	c.Write(files{fmt.Sprintf("orders/%d.csv", len(c.states)): text})
	c.reach(next, "run", "orders")
}

func (c *campaign) replay() {
	next, shops := c.now(), c.read("shops.csv")
	next.events, next.waiting = [2]int64{next.events[0] + next.waiting[0], next.events[1] + next.waiting[1]}, [2]int64{}
	c.Write(files{"shops.csv": fmt.Sprintf("%s%d\n", shops, strings.Count(shops, "\n")-1)})
	c.reach(next, "rejects", "replay", "events")
}

func (c *campaign) undo() {
	next := c.now()
	if c.undoable != nil {
		next.orders, c.undoable = c.undoable, nil
		c.reach(next, "undo", c.start("batches", "orders", "--status", "published", "--limit", "1").ends(exitDone).rows("id")[0])
	}
}

func (c *campaign) archive() { c.reach(c.now(), "archive", "run") }
