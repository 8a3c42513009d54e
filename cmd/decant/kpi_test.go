package main

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestKPIAnswerInEachFormat(t *testing.T) {
	t.Parallel()
	u := newTill(t, "")
	query := []string{"kpi", "query", "takings", "--by", "shop"}
	u.does(query...).has("shop total mean", "=A 10.00 10", "B 20.50 20.5")
	u.types(query...).says("门店", "Takings", "20.50")
	u.types(append(query, "--format", "csv")...).says("门店,Takings,mean", "'=A,10.00,10")
	u.types(append(query, "--explain", "--where", "shop=B")...).says("SET param_p0 = 'B'", "SELECT", "till@rollup_").hides("20.50")
	u.does(append(query, "--out", "takings.xlsx")...)
	if rows := keepsAsText(t, u.read("takings.xlsx"), "=A"); len(rows) != 3 || rows[0][1] != "Takings" || rows[1][0] != "=A" {
		t.Errorf("the workbook has %q", rows)
	}
	u.exits(exitUsage, append(query, "--out", "takings.pdf")...).says("xlsx")
	u.exits(exitUsage, "kpi", "query", "taking").says(`"takings"`)
	u.does("kpi", "list").has("name feed measures.1", "takings till mean")
}

func TestBoundHoldsABatchAndStaysInTheHistory(t *testing.T) {
	t.Parallel()
	u := newTill(t, "bounds: [{measure: total, by: shop, max: 100}, {measure: total, change: pop, min: -90%}, {measure: total, grain: month, min: 1000}]\n")
	u.Write(files{"inbox/2.csv": tillHeader + "3,2024-03-03,B,2050\n"})
	const breach = "day 2024-03-03, shop=B: total is 2050.00 in the answer, and 100 is its maximum"
	u.types("load", "till", "inbox/2.csv", "--dry-run").says(breach)
	u.does("kpi", "history", "--failed").has("test")
	u.exits(exitFailed, "run").has("id status", "2 held").says("KPI takings fails its bounds test: " + breach)
	u.does("kpi", "query", "takings").has("total", "30.50")
	u.does("kpi", "history", "takings", "--failed").has("test batch failures.0", "bounds 2 "+breach)

	u.does("batches", "release", "2")
	u.Write(files{"inbox/3.csv": tillHeader + "4,2024-03-04,B,20\n"})
	u.exits(exitFailed, "run").says("day 2024-03-04: total_pop is -0.990244 in the answer, and -0.9 is its minimum")

	u.exits(exitFailed, "kpi", "test", "--junit", "kpis.xml").
		has("test status", "totals passed", "rollup passed", "parts passed", "reference passed", "bounds failed").says("1 of 5 tests failed")
	var report struct {
		Tests    int `xml:"tests,attr"`
		Failures []struct {
			Message string `xml:"message,attr"`
		} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(u.read("kpis.xml")), &report); err != nil || report.Tests != 5 || len(report.Failures) != 1 || report.Failures[0].Message != breach {
		t.Errorf("the JUnit report has %+v, %v", report, err)
	}
	u.does("kpi", "history", "--last", "1").has("test batch", "bounds null")
}

func TestExamplesGoTheRealWayAndLeaveNothing(t *testing.T) {
	t.Parallel()
	u := newTill(t, `examples:
  - {name: right, rows: [[1, 2024/3/1, A, " 1.50"], [1, 2024/3/1, A, 1.5]], query: {by: shop}, expect: [{shop: A, total: 1.5}]}
  - {name: wrong, rows: [[1, 2024-03-01, A, 1], [2, 2024-03-01, A, 0.001]], query: {grain: day}, expect: [{total: 1.001}]}
`)
	o := u.exits(exitFailed, "kpi", "test", "takings").
		says("row 1, period=2024-03-01: total is 1.00 in the answer, and 1.001 in the example", "turned away as invalid: amount")
	if got := strings.Join(o.rows("test status")[4:], "; "); got != "example: right passed; example: wrong failed" {
		t.Errorf("the examples gave %s", got)
	}
	u.does("kpi", "query", "takings").has("total", "30.50")
	u.does("batches").has("id", "1")
}

func TestKPIsFollowReplayAndReprocess(t *testing.T) {
	t.Parallel()
	const towns = "columns: [{name: shop, type: string}, {name: town, type: string}]\nkey: [shop]\nrows: "
	u := newOperator(t, files{
		"dictionaries/shops.yaml": towns + "[[A, Ayr]]",
		"feeds/till.yaml":         tillFeed + "lookups: [{dictionary: shops, match: shop, take: town}]\n",
		"kpis/takings.yaml":       "feed: till\ndimensions: [town]\nmeasures: [{name: total, sum: amount}]\n",
		"inbox/1.csv":             tillHeader + "1,2024-03-01,A,1\n2,2024-03-01,B,2\n3,2024-04-01,A,4\n4,2024-04-01,C,8\n",
	})
	byTown := func(want ...string) { u.does("kpi", "query", "takings", "--by", "town").has("town total", want...) }
	u.does("run")
	byTown("Ayr 5.00")
	u.Write(files{"dictionaries/shops.yaml": towns + "[[A, Perth], [B, Oban]]"})
	u.does("rejects", "replay", "till")
	byTown("Ayr 5.00", "Oban 2.00")
	u.does("reprocess", "till", "--from", "2024-03-01", "--to", "2024-03-31")
	byTown("Ayr 4.00", "Oban 2.00", "Perth 1.00")
	u.does("kpi", "test").hides("failed")
}

func TestFaultyKPIFileIsNamedWithItsLine(t *testing.T) {
	t.Parallel()
	u := newTill(t, "")
	for measures, says := range map[string]string{
		"[{name: a, sum: amont}]":                              `"amount"`,
		"[{name: a, sum: shop}]":                               "needs a number",
		"[{name: a, sum: amount, avg: amount}]":                "exactly one of",
		"[{name: a, expression: b}, {name: b, ratio: [a, a]}]": "in a circle",
		"[{name: a, expression: 'sqrt(2)'}]":                   "only measures, numbers",
		"[{name: a, count: '*', where: 'amont > 1'}]":          `"amount"`,
		"[{name: a, count: '*', where: 'amount + 1'}]":         "true or false",
		"[{name: period, count: '*'}]":                         "is taken",
	} {
		u.Write(files{"kpis/takings.yaml": "feed: till\nmeasures: " + measures})
		u.exits(exitUsage, "validate").says("kpis/takings.yaml:2", says)
	}
}

func TestEachKPIHasAViewThatFollowsItsFeed(t *testing.T) {
	t.Parallel()
	u := newOperator(t, town)
	u.Write(files{"kpis/takings.yaml": `feed: sales
where: amount > 0
dimensions: [district]
measures: [{name: amount, sum: amount}, {name: mean, avg: amount}, {name: cards, distinct: card}, {name: big, count: "*", where: amount > 100}]`})
	u.does("run")
	const query, columns = "SELECT * FROM kpi_takings ORDER BY period", "period district _rows amount mean__sum mean__count big cards"
	u.sees(query, columns, "2024-01-01 西湖 1 10.10 10.10 1 0 absent", "2024-02-01 Secret 1 7777.00 7777.00 1 1 absent")
	u.does("undo", "2")
	u.sees(query, columns)
	u.Remove("reports/daily.yaml")
	u.Remove("kpis/takings.yaml")
	u.does("run")
	u.exits(exitFailed, "sql", query).says("Unknown table")
}
