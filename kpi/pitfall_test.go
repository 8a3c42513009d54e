package kpi

import (
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

const plainKPI = `dimensions: [shop]
measures:
  - {name: total, sum: amount}
  - {name: sales, count: "*"}
  - {name: mean, avg: amount}
  - {name: large, count: "*", where: "amount >= 20"}
  - {name: large_share, ratio: [large, sales]}
  - {name: customers, distinct: customer}
`

func TestKnownPitfalls(t *testing.T) {
	s := newSite(t, plainKPI, nil)
	s.load(
		"1,2020-01-01 10:00,A,ann,10", "2,2020-01-02 10:00,B,ann,20", "3,2020-01-02 11:00,B,ann,20", "4,2020-01-02 12:00,B,ann,20",
		"5,2021-01-15 10:00,A,bob,7", "6,2021-03-15 10:00,A,bob,9",
		"7,2023-02-28 10:00,A,bob,3", "8,2023-03-10 23:59,A,bob,50", "9,2023-03-11 00:00,A,bob,1000",
		"10,2024-02-29 10:00,A,bob,6", "11,2024-03-05 10:00,A,bob,60", "12,2024-03-31 23:59,A,bob,40", "13,2024-04-30 10:00,A,bob,110",
		"14,2024-01-01 00:00,A,bob,4", "15,2024-12-29 23:59,A,bob,1", "16,2024-12-30 00:00,A,bob,2", "17,2025-01-05 23:59,A,bob,3",
	)
	total := names("total")
	for name, check := range map[string]func(){
		"averages and ratios do not roll up": func() {
			s.answers(Request{Measures: names("mean large_share"), By: names("shop"), To: "2020-12-31", Subtotals: true},
				"A 10 0 null", "B 20 1 null", "null 17.5 0.75 shop")
		},
		"one customer on two days is one": func() {
			s.answers(Request{Measures: names("customers"), Grain: day, To: "2020-12-31"}, "2020-01-01 1 null", "2020-01-02 1 null")
			s.answers(Request{Measures: names("customers"), Grain: month, To: "2020-12-31"}, "2020-01-01 1 null")
		},
		"the month before April has 31 March": func() {
			s.answers(Request{Measures: total, Grain: month, From: "2024-04-01", To: "2024-04-30", Compare: names("pop")}, "2024-04-01 110.00 100.00 0.1 null")
		},
		"29 February has no day a year before, and is in its month": func() {
			s.answers(Request{Measures: total, Grain: day, From: "2024-02-29", To: "2024-02-29", Compare: names("yoy")}, "2024-02-29 6.00 null null null")
			s.answers(Request{Measures: total, Grain: month, From: "2024-02-01", To: "2024-02-29", Compare: names("yoy")}, "2024-02-01 6.00 3.00 1 null")
		},
		"a part of a month is compared with the same part": func() {
			s.answers(Request{Measures: total, Grain: month, From: "2024-03-01", To: "2024-03-10", Compare: names("yoy")},
				"2024-03-01 60.00 50.00 0.2 2024-03-01/2024-03-10")
		},
		"a month without rows is not skipped over": func() {
			s.answers(Request{Measures: total, Grain: month, From: "2021-01-01", To: "2021-03-31", Compare: names("pop")},
				"2021-01-01 7.00 null null null", "2021-03-01 9.00 null null null")
		},
		"30 December 2024 is in week 1 of 2025": func() {
			s.answers(Request{Measures: total, Grain: week, From: "2024-12-23", To: "2025-01-05", Compare: names("yoy ytd")},
				"2024-12-23 1.00 null null 221.00 null", "2024-12-30 5.00 4.00 0.25 5.00 null")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s.t = t
			check()
		})
	}
}

func TestRunningPeriodIsComparedAsFarAsItHasCome(t *testing.T) {
	s := newSite(t, plainKPI, nil)
	s.load("1,2023-03-10 23:00,A,ann,50", "2,2023-03-11 00:00,A,ann,1000", "3,2024-03-09 08:00,A,ann,30", "4,2024-03-09 10:00,A,ann,15", "5,2024-03-10 08:00,A,ann,15")
	s.itIs("2024-03-10 09:30")
	s.answers(Request{Measures: names("total"), Grain: month, Period: "this_month", Compare: names("yoy")}, "2024-03-01 60.00 50.00 0.2 2024-03-01/2024-03-10")
	s.answers(Request{Measures: names("total"), Period: "today", Compare: names("pop")}, "15.00 30.00 -0.5 2024-03-10T00:00:00+08:00/2024-03-10T09:30:00+08:00")
}

func TestLookupCannotMultiplyAnOrder(t *testing.T) {
	const shops = "columns: [{name: shop, type: string}, {name: town, type: string}]\nkey: [shop]\n"
	s := newSite(t, plainKPI, testenv.Files{
		"dictionaries/shops.yaml": shops + "rows: [[A, Ayr], [A, Ayr]]\n",
		"feeds/sales.yaml":        salesFeed + "lookups: [{dictionary: shops, match: shop, take: town}]\n",
	})
	s.load("1,2024-01-01 10:00,A,ann,100")
	s.change(testenv.Files{"dictionaries/shops.yaml": shops + "rows: [[A, Ayr], [A, Oban]]\n"})
	if batch := s.offer("2,2024-01-01 10:00,A,ann,100"); batch.Feed != "shops" || batch.Status != control.Held {
		t.Errorf("the last batch is of %s and %s; the dictionary should be held", batch.Feed, batch.Status)
	}
	s.answers(Request{Measures: names("total sales")}, "100.00 1")
}

func TestLargeIntegersDoNotWrap(t *testing.T) {
	s := newSite(t, "measures: [{name: total, sum: id}, {name: mean, avg: id}]\n", nil)
	s.load("9223372036854775807,2024-01-01 10:00,A,ann,1", "9223372036854775806,2024-01-01 10:00,A,ann,1", "9223372036854775805,2024-01-02 10:00,A,ann,1")
	s.answers(Request{}, "27670116110564327418 9223372036854775806")
}

func TestFloatsAddUpExactlyOrNotAtAll(t *testing.T) {
	s := newSite(t, "measures: [{name: total, sum: amount, where: shop = 'A'}, {name: stock, last: amount, where: shop = 'A'}]\n",
		testenv.Files{"feeds/sales.yaml": strings.Replace(salesFeed, "decimal, scale: 2", "float", 1)})
	s.load("1,2024-01-01 10:00,A,ann,1e40", "2,2024-01-01 11:00,A,ann,0.1", "3,2024-01-01 12:00,A,ann,-1e40",
		"4,2024-01-01 13:00,A,ann,1e-300", "5,2024-01-01 14:00,A,ann,0.2", "6,2024-01-01 15:00,B,ann,1e300", "7,2024-01-01 16:00,A,ann,")
	s.answers(Request{}, "0.3 0.2")
	if batch := s.offer("8,2024-01-02 10:00,A,ann,1e300"); batch.Status != control.Failed || !strings.Contains(batch.Reason, "amount has a value beyond 1e40") {
		t.Errorf("the batch is %s: %s", batch.Status, batch.Reason)
	}
}
