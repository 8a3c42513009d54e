package main

import "testing"

func TestChineseNamesNeedNoQuotesInSQL(t *testing.T) {
	t.Parallel()
	const feed = `source: {files: a.csv}
columns: [{name: 门店, type: string}, {name: 金额_元, type: int}]
derive: [{name: a类, type: int, sql: 金额_元 * 2}]
filter: `
	u := newOperator(t, files{
		"a.csv":         "门店,金额_元\n西湖,1\n滨江,2\n萧山,4\n",
		"feeds/订单.yaml": feed + "门店 != ‘萧山’ AND “a类” > 0\n",
		"kpis/k.yaml":   "feed: 订单\nmeasures: [{name: total, sum: a类, where: 门店 = '滨江'}]",
	})
	u.does("run").has(accounts, "published 3 2 0 0 1 0 0")
	u.does("kpi", "query", "k").has("total", "4")
	u.sees("SELECT 订单.门店 AS 店, '金额_元' AS text FROM 订单 WHERE a类 = 2", "店 text", "西湖 金额_元")
	u.sees("SELECT $$门店$$ AS text", "text", "门店")

	for filter, fault := range map[string]string{
		"（金额_元 > 0）": `from "（" on; type plain punctuation`, "金额_元 >": "is incomplete", "金额 > 0": `did you mean "金额_元"`,
	} {
		u.Write(files{"feeds/订单.yaml": feed + filter})
		u.exits(exitUsage, "validate").says("feeds/订单.yaml:4", fault).hides("null(")
	}
}
