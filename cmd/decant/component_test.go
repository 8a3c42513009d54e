package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestBuiltInComponentsPassTheirExamples(t *testing.T) {
	t.Parallel()
	u := newOperator(t, nil)
	all := u.does("component", "list").rows("name")
	if tested := slices.Compact(u.does("component", "test").rows("component")); len(all) < 10 || !slices.Equal(tested, all) {
		t.Errorf("the components are %q, and those with examples %q", all, tested)
	}
	u.does("component", "show", "sensors").has("version parameters.3.name parameters.3.type", "1 limit number")
	u.types("component", "show", "growth").says("use: growth@1", "with: {entity: …}")
}

func TestComponentParametersAreCheckedAndStayValues(t *testing.T) {
	t.Parallel()
	u := newTill(t, "")
	for use, says := range map[string]string{
		"use: transaction":  `"transactions"`,
		"use: transactions": "needs `with: {amount: …}`",
		"use: growth@2":     "has version 1",
		"use: terminals":    "use it in dictionaries/",
		"use: transactions\nwith: {amount: shop, status: shop}":           "must be one of",
		"use: growth\nwith: {entity: shop, dormant_day: 3}":               `"dormant_days"`,
		"use: growth\nwith: {entity: shop, dormant_days: '1) OR (1 = 1'}": "must be a number",
	} {
		u.Write(files{"kpis/takings.yaml": "feed: till\n" + use})
		u.exits(exitUsage, "validate").says("kpis/takings.yaml:", says)
	}
	u.Write(files{"kpis/takings.yaml": "feed: till\nuse: transactions\nwith: {amount: amount, status: shop, success: [B, \"') OR ('' = '\"]}"})
	u.does("kpi", "query", "takings").has("attempts txns amount active_cards", "2 1 20.50 absent")
}

func TestKPITravelsToABranchWithOtherColumns(t *testing.T) {
	t.Parallel()
	u := newTill(t, "")
	u.Write(files{
		"dictionaries/shops.yaml": "columns: [{name: shop, type: string}, {name: above, type: string}]\nkey: [shop]\nparent: above\nrows: [[HQ, null], [B, HQ]]",
		"models/shops_seen.sql":   "SELECT DISTINCT shop FROM till",
		"kpis/takings.yaml": `feed: till
dimensions: [{name: shop, hierarchy: shops}]
measures: [{name: large, sum: amount, where: "amount > 15 AND shop != 'amount'"}]`,
	})
	u.does("component", "export", "takings", "--out", "pack.yaml").has("name kind", "takings kpi", "shops dictionary")
	pack := filepath.Join(u.Dir, "pack.yaml")

	branch := newOperator(t, files{
		"feeds/sales.yaml": "source: {files: sales.csv}\ncolumns: [{name: 店, type: string}, {name: yuan, type: int}]",
		"sales.csv":        "店,yuan\nB,16\nB,15\namount,99\n",
	})
	branch.does("component", "import", pack).has("name", "takings", "shops")
	branch.Write(files{"kpis/takings.yaml": "feed: sales\nuse: takings\nwith: {shop: 店, amount: yuan}"})
	branch.exits(exitUsage, "run").says("write dictionaries/shops.yaml with `use: shops`")
	branch.Write(files{"dictionaries/shops.yaml": "use: shops"})
	branch.does("run")
	branch.does("kpi", "query", "takings", "--rollup", "店", "--depth", "1").has("店 large", "HQ 16", "amount 0")

	branch.does("component", "import", pack)
	u.Write(files{"pack.yaml": strings.Replace(u.read("pack.yaml"), "> 15", "> 14", 1)})
	branch.exits(exitUsage, "component", "import", pack).says("--replace")
	branch.does("component", "import", pack, "--replace")
	branch.does("kpi", "query", "takings").has("large", "31")

	u.Write(files{"pack.yaml": strings.Replace(u.read("pack.yaml"), "takings:", "../takings:", 1)})
	branch.exits(exitUsage, "component", "import", pack).says("must start with a letter")
}
