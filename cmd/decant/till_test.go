package main

import "testing"

const (
	tillFeed = `source: {files: inbox/*.csv}
columns: [{name: id, type: int}, {name: day, type: date}, {name: shop, type: string}, {name: amount, type: decimal, scale: 2}]
key: [id]
time: day
max_rejects: 100%
`
	takings = `feed: till
dimensions: [{name: shop, label: 门店}]
measures: [{name: total, label: Takings, sum: amount}, {name: mean, avg: amount}]
`
	tillHeader = "id,day,shop,amount\n"
)

func newTill(t *testing.T, kpi string) *operator {
	t.Helper()
	u := newOperator(t, files{
		"feeds/till.yaml": tillFeed, "kpis/takings.yaml": takings + kpi,
		"inbox/1.csv": tillHeader + "1,2024-03-01,=A,10\n2,2024-03-02,B,20.50\n",
	})
	u.does("run")
	return u
}
