package main

import "testing"

const (
	shops     = "source: {files: shops.csv}\ncolumns: [{name: shop, type: int}, {name: city, type: string}]\nkey: shop\n"
	shopSales = `source: {files: inbox/*.csv}
columns: [{name: id, type: int}, {name: day, type: date}, {name: amount, type: decimal, scale: 2}]
key: id
time: day
max_rejects: 50%
lookups: [{dictionary: shops, match: {id: shop}, take: [city], missing: keep}]
`
	shopKPI = "feed: sales\ndimensions: [city]\nmeasures: [{name: total, sum: amount}]\n"
)

func newStall(t *testing.T, more files) *operator {
	u := newOperator(t, files{"dictionaries/shops.yaml": shops, "shops.csv": "shop,city\n1,Ningbo\n", "feeds/sales.yaml": shopSales, "kpis/takings.yaml": shopKPI})
	u.Write(more)
	return u
}
