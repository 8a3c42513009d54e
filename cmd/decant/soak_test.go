package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
)

var (
	soakFaults = flag.Int("soak.faults", 6, "how many faults the campaign has")
	soakSeed   = flag.Uint64("soak.seed", 1, "the seed of its operations and faults")
	soakFills  = flag.Bool("soak.fills", false, "also fill the disk of TMPDIR, which must be a small one of its own")
)

// books is the model: what each feed must have. An amount is in cents.
type books struct {
	// events has no key, so a doubled row shows. Waiting counts and sums its unmatched rejects.
	events, waiting [2]int64
	orders          map[int]int64
}

func (b books) answers() map[string]string {
	var total int64
	for _, amount := range b.orders {
		total += amount
	}
	return map[string]string{"events": fmt.Sprint(b.events[0], b.events[1]), "orders": fmt.Sprint(len(b.orders), total)}
}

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
	c := &campaign{random: rand.New(rand.NewPCG(*soakSeed, 0)), faults: map[string]int{}, took: map[string]time.Duration{}, states: []books{{orders: map[int]int64{}}}}
	c.site = siteOf(t, files{
		"dictionaries/shops.yaml": "source: {files: shops.csv}\ncolumns: [{name: shop, type: int}]\nkey: shop", "shops.csv": "shop\n0\n",
		"feeds/events.yaml": "source: {files: events/*.csv}\nlookups: [{dictionary: shops, match: shop}]\nretention: {dw: 1y}\n" + soakColumns,
		"feeds/orders.yaml": "source: {files: orders/*.csv}\nkey: id\nload: merge\n" + soakColumns,
		"kpis/events.yaml":  "feed: events" + measures, "kpis/orders.yaml": "feed: orders" + measures,
	})
	var err error
	c.loaded = c.Load()
	if c.kpis, c.loader, err = kpi.Open(t.Context(), c.loaded, c.stores, layers.Options{}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.explain)
	stop := c.keepReading()
	operations := []func(){c.appendEvents, c.mergeOrders, c.replay, c.mergeOrders, c.undo, c.archive}
	for n := 0; c.faultsSoFar() < *soakFaults && !t.Failed(); n++ {
		operations[map[bool]int{true: n, false: c.random.IntN(len(operations))}[n < len(operations)]]()
	}
	t.Logf("faults: %v; whole answers read meanwhile: %d", c.faults, stop())
	c.start("archive", "verify").ends(exitDone)
	c.start("archive", "restore", "events", "--from", "2000-01", "--to", "2100-01").ends(exitDone)
	final := c.states[len(c.states)-1]
	c.start("sql", "SELECT count() AS n, uniqExact(id) AS ids, sum(amount) AS total FROM events").ends(exitDone).has("n ids total", fmt.Sprintf("%d %[1]d %d", final.events[0], final.events[1]))
	if open := c.start("rejects", "list", "events").ends(exitDone).rows("id"); int64(len(open)) != final.waiting[0] {
		t.Errorf("%d rejects are open, want %d", len(open), final.waiting[0])
	}
	c.start("kpi", "test").ends(exitDone)
	for _, feed := range c.loaded.Feeds {
		if _, err := c.loader.Audit(t.Context(), feed); err != nil {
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

func (c *campaign) faultsSoFar() (n int) {
	for _, count := range c.faults {
		n += count
	}
	return n
}

func (c *campaign) now() books { return c.states[len(c.states)-1] }

// ask gives a KPI's count and sum.
func (c *campaign) ask(name string) (string, error) {
	k, _ := c.loaded.KPI(name)
	answer, err := c.kpis.Query(c.t.Context(), k, kpi.Request{})
	if err != nil || len(answer.Rows) == 0 {
		return "0 0", err
	}
	return answer.Rows[0][0].Text + " " + cmp.Or(answer.Rows[0][1].Text, "0"), nil
}

// keepReading demands that each answer is one that the books had while it was asked. A store that is down gives none.
func (c *campaign) keepReading() (stop func() int) {
	done, count := make(chan struct{}), make(chan int)
	go func() {
		for answers, turn := 0, 0; ; turn++ {
			select {
			case <-done:
				count <- answers
				return
			case <-time.After(150 * time.Millisecond):
			}
			c.mu.Lock()
			from, name := max(0, len(c.states)-2), []string{"events", "orders"}[turn%2]
			c.mu.Unlock()
			got, err := c.ask(name)
			c.mu.Lock()
			if err == nil && !slices.ContainsFunc(c.states[from:], func(b books) bool { return b.answers()[name] == got }) {
				c.t.Errorf("a reader saw %s of %s", got, name)
			} else if err == nil {
				answers++
			}
			c.mu.Unlock()
		}
	}()
	stop = sync.OnceValue(func() int {
		close(done)
		return <-count
	})
	c.t.Cleanup(func() { stop() })
	return stop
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
	if next := c.now(); c.undoable != nil {
		next.orders, c.undoable = c.undoable, nil
		c.reach(next, "undo", c.start("batches", "orders", "--status", "published", "--limit", "1").ends(exitDone).rows("id")[0])
	}
}

func (c *campaign) archive() { c.reach(c.now(), "archive", "run") }

// reach runs a command under faults, and again until it succeeds. The stores must then have the next books.
func (c *campaign) reach(next books, args ...string) {
	c.mu.Lock()
	c.states = append(c.states, next)
	c.mu.Unlock()
	kind := strings.TrimRight(strings.Join(args, " "), "0123456789")
	for tries, faults := 0, 1+c.random.IntN(3); ; tries++ {
		began, p, ended := time.Now(), c.start(args...), make(chan struct{})
		go func() {
			_ = p.Wait() // the status is looked at below
			close(ended)
		}()
		if tries < faults {
			select {
			case <-ended:
			case <-time.After(time.Duration(c.random.Float64() * float64(cmp.Or(c.took[kind], time.Second)))):
				c.strike(p, ended)
			}
		}
		if <-ended; p.ProcessState.Success() || strings.Contains(p.stderr.String(), "is undone") {
			if tries >= faults {
				c.took[kind] = max(time.Since(began), c.took[kind]*9/10)
			}
			break
		} else if tries > faults+5 {
			c.t.Fatalf("%q keeps failing: %s", args, &p.stderr)
		} else if tries >= faults {
			time.Sleep(time.Second) // a store is on its way back
		}
	}
	c.holdsBooks(args)
}

// strike causes one fault while a command runs.
func (c *campaign) strike(p *process, ended <-chan struct{}) {
	kinds := []string{"loader", "ClickHouse", "PostgreSQL", "PostgreSQL's connections", "ClickHouse's statements", "disk"}
	kind := kinds[c.faultsSoFar()%(len(kinds)-map[bool]int{false: 1}[*soakFills])]
	switch c.faults[kind]++; kind {
	case "loader":
		_ = p.Process.Kill()
	case "PostgreSQL's connections":
		_, _ = c.ledger.ExecContext(c.t.Context(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'decant' AND pid != pg_backend_pid()")
	case "ClickHouse's statements":
		for range 10 {
			_ = c.stores.Warehouse.Exec(c.t.Context(), "KILL QUERY WHERE query_id != queryID() ASYNC")
		}
	case "disk":
		defer c.fillDisk()()
		select {
		case <-ended:
		case <-time.After(5 * time.Second):
		}
	default:
		c.killStore(kind)
	}
}

func (c *campaign) fillDisk() (free func()) {
	filler, err := os.Create(filepath.Join(c.Dir, "filler"))
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(chunk)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		c.t.Error("fill the disk:", err)
	}
	return func() { _, _ = filler.Close(), os.Remove(filler.Name()) }
}

// holdsBooks waits for the stores to answer, and then takes their first answer.
func (c *campaign) holdsBooks(after []string) {
	var got [2]string
	var rows export.Table
	eventually(c.t, "the stores answer", func() bool {
		var failures [3]error
		got[0], failures[0] = c.ask("events")
		got[1], failures[1] = c.ask("orders")
		rows = export.Table{}
		failures[2] = c.loader.Query(c.t.Context(), "SELECT id, amount FROM orders ORDER BY id", &rows)
		c.silence = errors.Join(failures[:]...)
		return c.silence == nil
	})
	want := c.now()
	if answers := want.answers(); got != [2]string{answers["events"], answers["orders"]} || len(rows.Rows) != len(want.orders) {
		c.t.Fatalf("after %q the KPIs are %q with %d orders, want %v", after, got, len(rows.Rows), answers)
	}
	for i, id := range slices.Sorted(maps.Keys(want.orders)) {
		if row := rows.Rows[i]; row[0].Text != fmt.Sprint(id) || row[1].Text != fmt.Sprint(want.orders[id]) {
			c.t.Fatalf("after %q DW has the order %v, want %d %d", after, row, id, want.orders[id])
		}
	}
}
