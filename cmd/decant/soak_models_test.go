package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/base/export"
)

const orderDays = "SELECT day, count() AS orders, sum(amount) AS amount FROM orders GROUP BY day"

// soakModels are a chain over the orders, whose merges and undos move rows between days. The first is built by day, and the second whole.
var soakModels = files{
	"models/order_days.sql": orderDays, "models/order_days.yaml": "time: day\nkey: day\nincremental: {orders: 0d}",
	"models/order_months.sql":  "SELECT toDate32(toStartOfMonth(day)) AS month, sum(orders) AS orders, sum(amount) AS amount FROM order_days GROUP BY month",
	"models/order_months.yaml": "time: month\nkey: month",
	"kpis/order_days.yaml":     "feed: order_days\nmeasures: [{name: n, sum: orders}, {name: total, sum: amount}]",
	"kpis/order_months.yaml":   "feed: order_months\nmeasures: [{name: n, sum: orders}, {name: total, sum: amount}]",
}

// buildModels brings them up to the orders. Until the next time, they must keep those answers.
func (c *campaign) buildModels() {
	next := c.now()
	next.modelled = next.answers()["orders"]
	c.reach(next, "run", "order_months")
	var built, fresh export.Table
	eventually(c.t, "the stores answer", func() bool {
		built, fresh = export.Table{}, export.Table{}
		c.silence = errors.Join(c.loader.Query(c.t.Context(), "SELECT day, orders, amount FROM order_days ORDER BY day", &built),
			c.loader.Query(c.t.Context(), orderDays+" ORDER BY day", &fresh))
		return c.silence == nil
	})
	if got, want := fmt.Sprint(apptest.Lines(&built)), fmt.Sprint(apptest.Lines(&fresh)); got != want {
		c.t.Fatalf("order_days has %s, want %s", got, want)
	}
}

func (c *campaign) holdsModels(after []string) {
	for _, name := range []string{"order_days", "order_months"} {
		var got string
		eventually(c.t, "the stores answer", func() bool {
			got, c.silence = c.ask(name)
			return c.silence == nil
		})
		if want := cmp.Or(c.now().modelled, "0 0"); got != want {
			c.t.Fatalf("after %q the KPI %s is %s, want %s", after, name, got, want)
		}
	}
}
