package main

import "testing"

// kpiPages show the files of one project. A block without a path goes on with the file before it.
var kpiPages = []string{"docs/kpis.md", "docs/components.md"}

func TestManualKPIsHoldGood(t *testing.T) {
	t.Parallel()
	project := files{
		"dictionaries/devices.yaml": "columns: [{name: device_id, type: string}, {name: org_id, type: string}]\nkey: [device_id]\nrows: []",
		"feeds/transactions.yaml": `columns: [{name: txn_id, type: int}, {name: at, type: datetime}, {name: device_id, type: string}, {name: amount, type: int}]
time: at
lookups: [{dictionary: devices, match: device_id, take: org_id}]`,
		"feeds/balances.yaml": "columns: [{name: day, type: date}, {name: org_id, type: string}, {name: amount, type: int}]\ntime: day",
		"feeds/south.yaml":    "columns: [{name: org_id, type: string}, {name: yuan, type: int}, {name: state, type: string}]",
		"reference/orgs.csv":  "机构号,机构名称,上级机构\n01,总行,\n",
	}
	for _, page := range kpiPages {
		path := ""
		for _, block := range manualBlock.FindAllStringSubmatch(manualPages(t)[page], -1) {
			if block[1] != "" {
				path = block[1]
			}
			project[path] += block[2]
		}
	}
	u := newOperator(t, project)
	u.does("run", "organisations").has("loaded", "1")
	u.does("kpi", "test", "cash").says("example: a large withdrawal")
	u.does("component", "test", "large_payments").has("status", "passed")
	u.types("kpi", "query", "payments").says("turnover", "largest")
}
