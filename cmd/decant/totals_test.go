package main

import "testing"

const outlets = "columns: [{name: outlet, type: string}, {name: amount, type: decimal, scale: 2}]\n"

func TestTotalsStayOutOfDWAndAreCheckedAgainstTheRows(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/sales.yaml": "source: {files: in/*.csv}\n" + outlets,
		"feeds/some.yaml":  "source: {files: in/b.csv}\nfilter: outlet != '合计'\n" + outlets,
		"in/a.csv":         "outlet,amount\n东湖,10\n西湖,20.50\n合　计,30.50\n",
		"in/b.csv":         "outlet,amount\n南山,1\n北山,2\n合计,7\n",
	})
	u.exits(exitFailed, "run", "sales").has("status loaded filtered", "published 2 1", "held 2 1").says("gives 7")
	u.does("run", "some").has("status loaded filtered", "published 2 1")
	u.does("rejects", "replay", "sales", "--class", "filtered").has("loaded filtered", "0 1")
	u.sees("SELECT sum(amount) AS s FROM sales", "s", "30.50")
}

func TestEachEmptyDayIsJudgedByItsOwnControlFile(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/sales.yaml": "source: {files: in/*.dat, control: '{stem}.flg'}\n" + outlets})
	u.Write(files{"in/a.dat": "", "in/a.flg": "rows=0", "in/b.dat": "", "in/b.flg": "rows=0"})
	u.does("run").has("status read", "published 0")
	u.does("run").has("id")
	u.Write(files{"in/c.dat": "", "in/c.flg": "rows=2"})
	u.exits(exitFailed, "run").says("empty")
}

func TestOpenEndsAreShownLookedUpAndReadAgain(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/rates.yaml": "source: {files: rates.csv}\ncolumns: [{name: k, type: string}, {name: since, type: date}, {name: until, type: date}, {name: rate, type: int}]\nkey: k\nvalid_from: since\nvalid_to: until",
		"rates.csv":               "k,since,until,rate\na,00010101,99991231,5\n",
		"feeds/loans.yaml": "source: {files: loans.csv}\ntime: day\nlookups: [{dictionary: rates, match: k, take: [rate]}]\nderive: [{name: last, type: date, sql: toDate32(ends)}]\n" +
			`columns: [{name: k, type: string}, {name: day, type: date}, {name: ends, type: datetime}, {name: n, type: int, pattern: '(?P<value>\d+) pcs'}]`,
		"loans.csv": "k,day,ends,n\na,2024-03-05,9999-12-31 23:59:59,7 pcs\n",
	})
	u.does("run")
	u.does("reprocess", "loans", "--from", "2024-03-05", "--to", "2024-03-05").has("unchanged rejected", "1 0")
	u.sees("SELECT ends, last, rate, n FROM loans", "ends last rate n", "2299-12-31T00:00:00Z 2299-12-31 5 7")
}

func TestAFileInAnotherCurrencyIsHeld(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/sales.yaml": "source: {files: in/*.csv}\n" + outlets, "in/a.csv": "outlet,amount\na,¥1\n", "in/b.csv": "outlet,amount\nb,$2\n"})
	u.exits(exitFailed, "run").has("status", "published", "held").says("in USD", "in CNY")
}
