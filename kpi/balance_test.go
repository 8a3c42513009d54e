package kpi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

const balancesKPI = `dimensions: [{name: shop, hierarchy: shops}]
measures:
  - {name: close, closing: amount}
  - {name: mean, daily_avg: amount}
  - {name: ann, closing: amount, where: "customer = 'ann'", hidden: true}
  - {name: opening, closing: amount, window: before, hidden: true}
  - {name: known, closing: amount, window: to_date, hidden: true}
  - {name: gain, expression: close - opening, hidden: true}
  - {name: total, sum: amount, hidden: true}
  - {name: so_far, daily_avg: amount, where: "at < now()", hidden: true}
`

func TestBalances(t *testing.T) {
	s := newSite(t, balancesKPI, shopTree)
	_, err := s.loader.Run(t.Context())
	s.must(err)
	// The year ends on a Sunday without rows. B opens with the new year and closes on its fourth day.
	s.load("1,2023-12-29 23:00,A,ann,80", "2,2024-01-01 00:00,A,ann,100", "3,2024-01-01 23:59,B,bob,50", "4,2024-01-02 07:00,A,ann,100",
		"5,2024-01-02 07:00,B,bob,50", "6,2024-01-04 07:00,A,ann,130", "7,2024-01-04 07:00,C,cy,130")
	january := func(r Request) Request {
		r.From, r.To = "2024-01-01", "2024-01-31"
		return r
	}
	closing := names("close")
	answer := s.answers(january(Request{By: names("shop")}), "A 130.00 107.5", "B 0.00 37.5", "C 130.00 32.5")
	if sql := strings.Join(answer.SQL, ""); strings.Contains(sql, "`sales` ") {
		t.Errorf("balances read the detail:\n%s", sql)
	}
	s.answers(january(Request{Where: names("shop=B")}), "0.00 37.5")
	s.answers(january(Request{Measures: names("ann opening gain so_far")}), "130.00 80.00 180 177.5")
	s.answers(Request{Measures: names("close known"), Grain: day, From: "2024-01-03", To: "2024-01-05"},
		"2024-01-03 150.00 150.00 null", "2024-01-04 260.00 260.00 null", "2024-01-05 null 260.00 null")
	s.answers(Request{Grain: month, From: "2023-11-01", To: "2024-02-29", Fill: true},
		"2023-11-01 null null null", "2023-12-01 80.00 80 null", "2024-01-01 260.00 177.5 null", "2024-02-01 null null null")
	s.answers(january(Request{Measures: closing, By: names("shop"), Compare: names("year_start")}),
		"A 130.00 80.00 50 null", "B 0.00 0 0 null", "C 130.00 0 130 null")

	s.answers(january(Request{Measures: closing, By: names("shop"), Compare: names("rank share")}), "A 130.00 1 0.5", "B 0.00 3 0", "C 130.00 1 0.5")
	s.answers(Request{Measures: names("total"), By: names("shop"), Compare: names("rank share"), Sort: names("total"), Top: 1}, "B 100.00 3 0.15625")
	s.answers(Request{Measures: names("total"), By: names("shop"), Compare: names("rank share"), Where: names("shop=B shop=C"), Subtotals: true},
		"B 100.00 2 0.434783 null", "C 130.00 1 0.565217 null", "null 230.00 1 1 shop")
	s.answers(Request{Measures: names("total"), Grain: month, Compare: names("rank")}, "2023-12-01 80.00 2 null", "2024-01-01 560.00 1 null")
	s.answers(january(Request{Measures: names("mean"), Rollup: "shop", Compare: names("rank share")}),
		"A East 3 107.5 1 0.605634", "B East 3 37.5 2 0.211268", "C HQ 2 32.5 2 0.183099", "East HQ 2 145 1 0.816901", "HQ null 1 177.5 1 1")
	s.answers(january(Request{Measures: names("mean"), By: names("shop"), Scope: map[string][]string{"shop": {"B"}}, Compare: names("rank share")}), "B 37.5 1 1")

	if _, err := s.Query(t.Context(), s.sales().KPI, Request{Measures: names("gain"), Grain: hour}); !strings.Contains(fmt.Sprint(err), "has no hours") {
		t.Errorf("by the hour: %v", err)
	}
	s.everyoneSees("SELECT concat_ws(' ', period, sum(close__day)) FROM kpi_sales WHERE period > '2024-01-01' GROUP BY period", "2024-01-02 150; 2024-01-04 260")
	s.passes()
}

const historyFeed = `source: {files: "in/{date}.csv"}
columns: [{name: id, type: int}, {name: amount, type: float}]
key: id
load: scd2
max_deletes: 100%
`

func (s *site) deliver(date string, lines ...string) *control.Batch {
	s.t.Helper()
	name := "in/" + date + ".csv"
	s.Write(testenv.Files{name: "id,amount\n" + strings.Join(lines, "\n") + "\n"})
	batches, err := s.loader.Load(s.t.Context(), s.sales().Feed, []string{name})
	s.must(err)
	return batches[0]
}

func TestABoundOnAHistoryJudgesTheDaysThatADeliveryAlters(t *testing.T) {
	const kpi = "measures: [{name: close, closing: amount}]\n"
	s := newSite(t, kpi, testenv.Files{"feeds/sales.yaml": historyFeed})
	testenv.Published(t, s.deliver("2024-03-01", "1,0.5", "2,500"))
	testenv.Published(t, s.deliver("2024-03-04", "1,0.5", "2,50"))
	s.change(testenv.Files{"kpis/sales.yaml": "feed: sales\n" + kpi + "bounds: [{measure: close, min: 1, max: 100}]"})

	// It ends a version of 1 March, and leaves that day's breach as it was.
	testenv.Published(t, s.deliver("2024-03-06", "1,0.25", "2,50"))
	s.heldFor(s.deliver("2024-03-08", "1,0.25"), "day 2024-03-08: close is 0.25")
}

func TestAFaultInAHistorysEndedVersionsIsFound(t *testing.T) {
	// The feed's time lies outside its deliveries, so the balances need samples of their own.
	feed := strings.Replace(historyFeed, "float}]", "float}, {name: opened, type: date, default: 2020-01-01}]\ntime: opened", 1)
	s := newSite(t, "measures: [{name: close, closing: amount}]\n", testenv.Files{"feeds/sales.yaml": feed})
	testenv.Published(t, s.deliver("2024-03-01", "1,10", "2,20"))
	testenv.Published(t, s.deliver("2024-03-04", "1,15"))
	v, err := s.newReading().view(t.Context(), s.sales().Feed)
	s.must(err)
	rollup, _ := v.rollup(s.sales().ended)
	s.must(s.warehouse.Exec(t.Context(), fmt.Sprintf("INSERT INTO %s SELECT * FROM %[1]s WHERE NOT _monthly", warehouse.Table{Database: v.dw, Name: rollup.Table})))
	failures := s.failures()
	for test, says := range map[string]string{
		rollupTest: "60 in the rollup, and 30 in the detail", partsTest: "30 for the whole, and 60 over its days", referenceTest: "day 2024-03-04: close is",
	} {
		if !strings.Contains(failures[test], says) {
			t.Errorf("the %s test says %q, want %q", test, failures[test], says)
		}
	}
}
