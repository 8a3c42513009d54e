package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/testenv/daymodel"
	"github.com/decant-etl/decant/kpi"
)

// books is the model: what each feed must have. An amount is in cents.
type books struct {
	// events has no key, so a doubled row shows. Waiting counts and sums its unmatched rejects.
	events, waiting [2]int64
	orders          map[int]int64
	// days has the files that each dated feed has been sent.
	days map[daymodel.Mode][]daymodel.File
	// modelled is the answer that the orders had when the models were last built.
	modelled string
}

func (b books) answers() map[string]string {
	var total int64
	for _, amount := range b.orders {
		total += amount
	}
	answers := b.dayAnswers()
	answers["events"], answers["orders"] = fmt.Sprint(b.events[0], b.events[1]), fmt.Sprint(len(b.orders), total)
	answers["order_days"], answers["order_months"] = b.modelled, b.modelled
	return answers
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
			from, name := max(0, len(c.states)-2), c.loaded.KPIs[turn%len(c.loaded.KPIs)].Name
			c.mu.Unlock()
			got, err := c.ask(name)
			c.mu.Lock()
			if err == nil && !slices.ContainsFunc(c.states[from:], func(b books) bool { return cmp.Or(b.answers()[name], "0 0") == got }) {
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
	c.holdsDays(after)
	c.holdsModels(after)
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
