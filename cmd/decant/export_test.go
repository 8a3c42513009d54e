package main

import (
	"strings"
	"testing"
)

const everyType = `columns:
  - {name: id, type: int}
  - {name: day, type: date}
  - {name: at, type: datetime}
  - {name: note, type: string, trim: false}
  - {name: amount, type: decimal, precision: 30, scale: 2}
  - {name: rate, type: float}
  - {name: paid, type: bool}
time: day
`

func TestExportsForMachinesLoadBackExactly(t *testing.T) {
	t.Parallel()
	const question = "kpi: sales, by: paid, grain: day, from: 1960-01-01, to: '{yesterday}', compare: rank, sort: -total, top: 1"
	u := newOperator(t, files{
		"decant.yaml":       "timezone: Asia/Shanghai",
		"feeds/sent.yaml":   "source: {files: in/*.jsonl}\n" + everyType,
		"feeds/unload.yaml": "source: {files: out/rows.dat, separator: '|+|', escape: backslash, control: '{name}.ctl'}\n" + everyType,
		"feeds/packed.yaml": "source: {files: out/rows.parquet}\n" + everyType,
		"feeds/answer.yaml": "source: {files: out/kpi.parquet}\ncolumns: [{name: period, type: date}, {name: paid, type: bool}, {name: mean, type: decimal, scale: 6}, {name: total_rank, type: int}]",
		"kpis/sales.yaml":   "feed: sent\ndimensions: [paid]\nmeasures: [{name: total, sum: amount, label: 金额}, {name: mean, avg: rate}, {name: rates, sum: rate}, {name: last, max: at}]",
		"jobs/out.yaml":     "steps:\n- load: sent\n- export: {sql: SELECT * FROM sent, out: out/rows.dat, separator: '|+|'}\n- export: {" + question + ", out: out/kpi.parquet}",
		"in/1.jsonl": `{"id": 9007199254740993, "day": "1960-05-17", "at": "2299-12-31 00:00:00", "note": "=1+1|+|\"x\"\r\n\\N\t东湖\\|+", "amount": "1234567890123456789012345678.91", "rate": 0.1, "paid": true}
{"id": -2, "day": "1960-05-17", "at": "2024-03-01 09:00:00.000001", "note": "\\N\\", "amount": -0.01, "rate": 1e-20, "paid": false}
{"id": 3, "day": "2024-03-01", "note": " 622202000000123456 ", "paid": false}
{"id": 4, "day": "2024-03-01", "note": "'-5", "paid": false}`,
	})
	u.does("jobs", "run", "out")
	u.does("sql", "SELECT * FROM sent", "--out", "out/rows.parquet")
	u.does("run", "unload", "packed", "answer")
	const columns = "id day at note amount rate paid"
	sent := u.does("sql", "SELECT * FROM sent ORDER BY id").has("id", "-2", "3", "4", "9007199254740993").rows(columns)
	u.sees("SELECT * FROM unload ORDER BY id", columns, sent...)
	u.sees("SELECT * FROM packed ORDER BY id", columns, sent...)
	u.sees("SELECT * FROM answer ORDER BY period", "period paid mean total_rank", "1960-05-17 true 0.100000 1", "2024-03-01 false null 1")
	if control := u.read("out/rows.dat.ctl"); !strings.HasPrefix(control, "rows=4\nid=9007199254740998\namount=1234567890123456789012345678.9\n") {
		t.Errorf("the control file has %q", control)
	}

	u.does("kpi", "query", "sales", "--measures", "total", "--where", "paid=false", "--out", "total.dat", "--separator", "tab")
	if got := u.read("total.dat"); got != "total\n-0.01\n" {
		t.Errorf("the unload has %q", got)
	}
	u.exits(exitUsage, "sql", "SELECT 1", "--out", "a.csv", "--separator", ";").says(".dat")
	u.exits(exitUsage, "sql", "SELECT 1", "--out", "a.dat", "--separator", "n").says("letter")
}

func TestDaysBefore1970AndAfter2149KeepTheirValues(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/people.yaml": `source: {files: in/*.csv}
columns: [{name: born, type: datetime}, {name: until, type: string}]
derive:
  - {name: day, type: date, sql: toDate(born)}
  - {name: month, type: date, sql: toStartOfMonth(born)}
  - {name: end, type: date, sql: toDate(until)}`,
		"kpis/old.yaml": "feed: people\nmeasures: [{name: n, count: '*', where: \"toStartOfYear(born) = toDate('1950-01-01')\"}, {name: early, count: '*', where: 'toYear(toMonday(born)) < 1970'}]",
		"in/1.csv":      "born,until\n1950-03-15 10:20,2299-12-31",
	})
	u.does("run")
	u.sees("SELECT * FROM people", "day month end", "1950-03-15 1950-03-01 2299-12-31")
	u.sees("SELECT toDate('2024-03-05') - toStartOfMonth(toDate('2024-03-05')) AS days, toDate('2024-03-05') - toDateOrNull('x') AS none", "days none", "4 null")
	u.does("sql", "SELECT toDate('2024-03-05') - toDate('2024-03-01')").says(`"minus(toDate('2024-03-05'), toDate('2024-03-01'))":4`)
	u.exits(exitFailed, "sql", "SELECT today() - toDate(toString(toDate(born))) FROM people").says("out of bounds")
	u.sees("SELECT toDate(born), toStartOfYear(end) AS year, toStartOfHour(born) AS hour FROM people", "toDate(born) year hour", "1950-03-15 2299-01-01 1950-03-15T10:00:00Z")
	u.does("kpi", "query", "old").has("n early", "1 1")
	u.types("sql", "SELECT toDateTime(born) FROM people").says("out of bounds")
	u.does("sql", "SELECT toDateTime(toUnixTimestamp('2024-03-05 10:00:00'))").says(`"toDateTime(toUnixTimestamp('2024-03-05 10:00:00'))":"2024-03-05T10:00:00Z"`)
	u.exits(exitFailed, "sql", "SELECT toDateTime(until) FROM people").says("out of bounds of type DateTime")
}
