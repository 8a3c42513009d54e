package kpi

import (
	"errors"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

// everyKind has a measure of each kind, and of each window.
const everyKind = `dimensions: [{name: shop, hierarchy: shops}, customer]
measures:
  - {name: total, sum: amount}
  - {name: sales, count: "*"}
  - {name: priced, count: amount}
  - {name: mean, avg: amount}
  - {name: least, min: amount}
  - {name: most, max: amount, where: "customer != 'cy'"}
  - {name: latest, max: at}
  - {name: customers, distinct: customer}
  - {name: p75, quantile: amount, level: 0.75}
  - {name: balance, last: amount, per: [customer]}
  - {name: ever, distinct: customer, window: to_date}
  - {name: before, sum: amount, window: before}
  - {name: lately, count: "*", window: 7d}
  - {name: days, elapsed: days}
  - {name: daily, expression: "total / days"}
  - {name: of_ann, expression: "2 * total - 1", where: "customer = 'ann'"}
`

var shopTree = testenv.Files{"dictionaries/shops.yaml": `columns: [{name: shop, type: string}, {name: above, type: string}]
key: [shop]
parent: above
rows: [[HQ, null], [East, HQ], [A, East], [B, East], [C, HQ]]
`}

func newShops(t *testing.T) *site {
	s := newSite(t, everyKind, shopTree)
	_, err := s.loader.Run(t.Context())
	s.must(err)
	s.load("1,2024-01-01 00:00,A,ann,10", "2,2024-01-31 23:59:59,A,bob,20", "3,2024-01-15 12:00,B,ann,40", "4,2024-01-16 12:00,C,cy,80",
		"5,2024-03-01 00:00,East,bob,5", "6,2024-03-02 00:30,,dee,", "7,2024-03-02 01:00,it's\\ {p0:String},ann,-1")
	return s
}

func TestAnswers(t *testing.T) {
	s, total := newShops(t), names("total")
	january := Request{From: "2024-01-01", To: "2024-01-31"}
	with := func(r Request) Request {
		r.From, r.To, r.Measures = january.From, january.To, total
		return r
	}
	s.answers(january, "150.00 4 4 37.5 10.00 40.00 2024-01-31T23:59:59+08:00 3 50 140.00 3 0 1 31 4.83871 99")
	s.answers(Request{Measures: names("sales priced ever before"), From: "2024-03-01", To: "2024-03-31"}, "3 2 4 150.00")

	// Ann's last row is in B, so her balance is there alone.
	s.answers(Request{Measures: names("balance"), By: names("shop"), To: "2024-01-31"}, "A 20.00", "B 40.00", "C 80.00")
	s.answers(Request{Measures: names("balance"), Where: names("shop=A"), To: "2024-01-31"}, "20.00")

	s.answers(Request{Measures: names("sales"), Grain: hour, From: "2024-03-02"}, "2024-03-02T00:00:00+08:00 1 null", "2024-03-02T01:00:00+08:00 1 null")
	s.answers(Request{Measures: total, Grain: quarter, To: "2024-02-29"}, "2024-01-01 150.00 2024-01-01/2024-02-29")
	s.answers(Request{Measures: names("total mean"), Grain: month, Fill: true}, "2024-01-01 150.00 37.5 null", "2024-02-01 0 null null", "2024-03-01 4.00 2 null")
	s.answers(Request{Measures: names("customers"), Grain: month, Compare: names("ytd"), Moving: 2}, "2024-01-01 3 3 3 null", "2024-03-01 3 4 3 null")

	s.answers(with(Request{By: names("shop"), Top: 2}), "C 80.00", "B 40.00")
	s.answers(with(Request{By: names("customer"), Sort: names("total")}), "bob 20.00", "ann 50.00", "cy 80.00")
	s.answers(with(Request{By: names("shop customer"), Where: names("shop=A shop=B"), Subtotals: true}),
		"A ann 10.00 null", "A bob 20.00 null", "A null 30.00 customer", "B ann 40.00 null", "B null 40.00 customer", "null null 70.00 shop, customer")
	s.answers(Request{Measures: names("total customers"), Rollup: "shop", Where: names("shop=East")},
		"A East 3 30.00 2", "B East 3 40.00 1", "East HQ 2 75.00 2")
	s.answers(with(Request{Rollup: "shop", Depth: 2}), "C HQ 2 80.00", "East HQ 2 70.00")

	s.answers(Request{Measures: names("sales"), Where: names("shop=")}, "1")
	s.answers(Request{Measures: total, Where: []string{`shop=it's\ {p0:String}`}}, "-1.00")
	s.answers(Request{Measures: total, Where: []string{"shop=A' OR 1 OR shop='"}}, "0")

	scope := map[string][]string{"shop": {"A"}}
	s.answers(Request{Measures: total, Scope: scope, Where: names("shop=A shop=C")}, "30.00")
	s.answers(Request{Measures: names("total customers"), Scope: scope, Rollup: "shop", Depth: 1}, "A null 1 30.00 2")
	s.answers(Request{Measures: total, Scope: map[string][]string{"shop": names("A B East")}, Rollup: "shop", Compare: names("share rank")},
		"A East 2 30.00 0.4 2", "B East 2 40.00 0.533333 1", "East null 1 75.00 1 1")
	s.answers(Request{Measures: total, Scope: map[string][]string{"shop": {}}}, "0")

	if sql := strings.Join(s.answers(Request{Measures: names("total mean"), Grain: year}, "2024-01-01 154.00 25.666667 null").SQL, ""); strings.Contains(sql, "`sales` ") {
		t.Errorf("additive measures read the detail:\n%s", sql)
	}
	s.passes()
}

func TestBadRequestsAreRefusedAsUsage(t *testing.T) {
	s := newSite(t, plainKPI, nil)
	for want, request := range map[string]Request{
		`"total"`:          {Measures: names("totl")},
		`"shop"`:           {Scope: map[string][]string{"shops": {"A"}}},
		"NAME=VALUE":       {Where: names("shop")},
		`"month"`:          {Grain: "monthly"},
		"is not a day":     {From: "31.01.2024"},
		"ends before":      {From: "2024-02-01", To: "2024-01-01"},
		"give it or them":  {From: "2024-02-01", Period: "last_month"},
		"needs a `grain`":  {Compare: names("yoy")},
		"has no hierarchy": {Rollup: "shop"},
		"more than 200000": {Grain: hour, From: "1950-01-01", To: "2050-01-01", Fill: true},
	} {
		_, err := s.Query(t.Context(), s.sales().KPI, request)
		if _, isUsage := errors.AsType[project.UsageError](err); !isUsage || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v; want a usage error with %s", request, err, want)
		}
	}
}

func TestMeasureOfAnotherKPI(t *testing.T) {
	s := newSite(t, "dimensions: [shop]\nmeasures: [{name: total, sum: amount}, {name: rate, expression: refunds.total / total}]\n", testenv.Files{
		"feeds/refunds.yaml": "source: {files: refunds.csv}\ncolumns: [{name: day, type: date}, {name: shop, type: string}, {name: sum, type: float}]\ntime: day\n",
		"kpis/refunds.yaml":  "feed: refunds\ndimensions: [shop]\nmeasures: [{name: total, sum: sum}]\n",
		"refunds.csv":        "day,shop,sum\n2024-01-31,A,0.1\n2024-01-02,A,0.2\n2024-01-05,B,5\n2024-02-01,A,9\n",
	})
	_, err := s.loader.Run(t.Context())
	s.must(err)
	s.load("1,2024-01-01 00:00,A,ann,10", "2,2024-01-20 00:00,C,ann,20")
	s.answers(Request{By: names("shop"), Grain: month, To: "2024-01-31"}, "2024-01-01 A 10.00 0.03 null", "2024-01-01 B 0 null null", "2024-01-01 C 20.00 0 null")
	s.passes()
}

func TestDaysFollowClockChanges(t *testing.T) {
	// São Paulo had no 00:00 on 4 November 2018, and two hours of 23:00 on 16 February 2019.
	s := newSite(t, plainKPI, testenv.Files{project.File: "timezone: America/Sao_Paulo\n"})
	s.load("1,2018-11-04T02:59:59Z,A,ann,1", "2,2018-11-04T03:00:00Z,A,ann,2")
	s.load("3,2019-02-17T01:30:00Z,A,ann,4", "4,2019-02-17T02:30:00Z,A,bob,8", "5,2019-02-17T03:00:00Z,A,ann,16")
	s.answers(Request{Measures: names("total customers"), Grain: day},
		"2018-11-03 1.00 1 null", "2018-11-04 2.00 1 null", "2019-02-16 12.00 2 null", "2019-02-17 16.00 1 null")
	s.answers(Request{Measures: names("total"), Grain: hour, From: "2019-02-16", To: "2019-02-16"},
		"2019-02-16T23:00:00-02:00 4.00 null", "2019-02-16T23:00:00-03:00 8.00 null")
	s.passes()
}
