package main

import (
	"maps"
	"strings"
	"testing"
)

// town has two districts, and a row of each fate in both. Its texts are markup, quotes and formulas.
var town = files{
	"decant.yaml": "timezone: Asia/Shanghai\nconnections: {db: {url: 'sqlite:none.db'}}\napi: {rate: 10000}",
	"dictionaries/shops.yaml": "columns: [{name: shop, type: string}, {name: district, type: string}]\nkey: shop\n" +
		"rows: [{shop: a, district: 西湖}, {shop: b, district: Secret}]",
	"feeds/sales.yaml": `source: {files: inbox/*.csv}
columns:
  - {name: id, type: int}
  - {name: day, type: date}
  - {name: shop, type: string}
  - {name: card, type: string, mask: card}
  - {name: amount, type: decimal, scale: 2}
key: id
time: day
max_rejects: 100%
lookups: [{dictionary: shops, match: {shop: shop}, take: [district]}]`,
	"feeds/orders.yaml":  pushed,
	"kpis/takings.yaml":  "feed: sales\ndimensions: [district, shop]\nmeasures: [{name: total, sum: amount, label: 金额}]\nalerts: [{name: high, measure: total, by: [district], max: 1}, {name: all, measure: total, max: 1}]",
	"kpis/overall.yaml":  "feed: sales\nmeasures: [{name: total, sum: amount}]",
	"reports/daily.yaml": "period: last_99_years\nsections: [{kpi: takings, by: district, chart: pie}, {title: all, sql: SELECT * FROM sales}, {title: q, quality: sales}]",
	"jobs/nothing.yaml":  "steps: [{check: SELECT false}]",
	"inbox/1.csv": `id,day,shop,card,amount
1,2024-01-01,a,6222020000001234,10.10
2,2024-02-01,b,6222020000001234,7777
3,2024-01-02,a,6222020000005678,=1+1
4,2024-01-03,b,6222020000005678,7777x
5,2024-02-04,nowhere,6222020000005678,7777
6,2024-02-05,a,6222020000005678,"<b>'; DROP""</b>"
`,
}

// townModel has the rows of both districts.
const townModel = "SELECT district, sum(amount) AS total FROM sales GROUP BY district"

func newTown(t *testing.T) (*operator, *serving) {
	u := newOperator(t, town)
	u.does("run")
	return u, u.servesWhenReady()
}

// markup would run, if any page took it for more than text.
const (
	markup        = `<img src=x onerror="document.title='broken'">`
	escapedMarkup = `&lt;img src=x onerror=&#34;document.title=&#39;broken&#39;&#34;&gt;`
)

// newMarkedTown is the town with a hierarchy, and with markup in its names, labels, descriptions and values.
func newMarkedTown(t *testing.T) (*operator, *serving) {
	project, quoted := maps.Clone(town), "'"+strings.ReplaceAll(markup, "'", "''")+"'"
	project["dictionaries/areas.yaml"] = "description: " + quoted + "\ncolumns: [{name: area, type: string}, {name: above, type: string}]\nkey: area\nparent: above\n" +
		"rows: [[Town, null], [西湖, Town], [Secret, Town], [" + quoted + ", Town]]"
	project["dictionaries/shops.yaml"] = strings.Replace(town["dictionaries/shops.yaml"], "rows: [", "rows: [['=2+2', "+quoted+"], ", 1)
	project["feeds/sales.yaml"] = strings.Replace(town["feeds/sales.yaml"], "name: amount,", "name: amount, description: "+quoted+",", 1)
	project["kpis/takings.yaml"] = "label: " + quoted + "\nfeed: sales\ndimensions: [{name: district, hierarchy: areas}, shop]\nmeasures: [{name: total, sum: amount, label: 金额}]"
	project["models/districts.sql"], project["models/districts.yaml"] = townModel+" -- "+markup, "description: "+quoted
	project["inbox/"+markup+".csv"] = "id,day,shop,card,amount\n7,2024-02-06,=2+2,,5\n"
	u := newOperator(t, project)
	u.does("run")
	return u, u.servesWhenReady()
}
