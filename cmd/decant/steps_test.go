package main

import "testing"

func TestStepsRunInTheOrderThatTheirColumnsImply(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/devices.yaml": "columns: [{name: device, type: string}, {name: shop, type: int}]\nkey: device\nrows: [[D1, 1], [D2, 2], [D3, 9]]",
		"dictionaries/shops.yaml":   "columns: [{name: id, type: int}, {name: name, type: string}, {name: cap, type: int}]\nkey: id\nrows: [[1, Xihu, 100], [2, Test, 5]]",
		"feeds/readings.yaml": `source: {files: inbox/*.csv}
columns: [{name: code, type: string}, {name: oil, type: int, max: 500}, {name: flow, type: int}]
filter: district != 'Test'
rules: [{name: under_cap, check: oil <= cap}, {name: flowing, check: flow != 0, message: nothing flowed}]
lookups:
  - {dictionary: shops, match: {shop: id}, take: [{district: name}, cap]}
  - {dictionary: devices, match: device, take: shop}
derive:
  - {name: device, type: string, sql: upper(code)}
  - {name: share, type: decimal, scale: 2, sql: "toDecimal64(oil, 6) / flow"}
max_rejects: 100%`,
		"inbox/a.csv": "code,oil,flow\nd1,50,4\nd1,,\nd2,1,1\nd1,600,x\nd1,101,0\nd3,1,1\nd4,1,1\n,1,1\nd1,1,3\n",
	})
	u.does("run", "readings").has(accounts, "published 3 3 0 0 0 0 0", "published 2 2 0 0 0 0 0", "published 9 2 0 0 1 6 0")
	u.sees("SELECT district, share FROM readings ORDER BY oil", "district share", "Xihu 12.50", "Xihu null")
	u.does("rejects", "list", "readings").has("line class found.district problems.0.rule problems.1.rule",
		"4 filtered Test filter absent", "5 invalid Xihu max type", "6 invalid Xihu flowing under_cap", "7 unmatched absent lookup shops absent",
		"8 unmatched absent lookup devices absent", "9 unmatched absent lookup devices absent", "10 invalid Xihu type absent")
	u.types("batches", "show", "3").says("9  read", "nothing flowed", "2 unmatched device", "1  filtered", "2  loaded", "Time: read", "devices v1, shops v1")
}

func TestADerivationThatCannotReadItsTextRejectsTheRow(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/codes.yaml": "source: {files: '*.csv'}\ncolumns: [{name: code, type: string}, {name: other, type: int}]\nmax_rejects: 100%\n" +
			"derive: [{name: n, type: int, sql: 'substring(code, 2)'}]",
		"a.csv": "code,other\nA12,1\nAxx,2\n,3\n",
	})
	u.does("run")
	u.sees("SELECT n FROM codes ORDER BY other", "n", "12", "null")
	u.does("rejects", "list").has("line problems.0.column", "3 n")
}

func TestADerivedDayDoesNotTakeItsDigitsForSeconds(t *testing.T) {
	t.Parallel()
	const feed = "source: {files: a.csv}\ncolumns: [{name: n, type: int}]\nmax_rejects: 100%\n"
	u := newOperator(t, files{
		"feeds/counted.yaml": feed + "derive: [{name: day, type: date, sql: n}]",
		"feeds/spelt.yaml":   feed + "derive: [{name: day, type: date, sql: toString(n)}]",
		"a.csv":              "n\n20240305\n1709632800\n",
	})
	u.does("run")
	u.sees("SELECT n, day FROM counted", "n day", "1709632800 2024-03-05")
	u.does("rejects", "list", "counted").has("line problems.0.column", "2 day")
	u.sees("SELECT n, day FROM spelt", "n day", "20240305 2024-03-05")
}
