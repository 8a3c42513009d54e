package main

import (
	"path/filepath"
	"testing"
)

func TestAPackBringsABaseDictionaryAndLeavesAMasterFeedBehind(t *testing.T) {
	t.Parallel()
	const orders = "source: {files: orders.csv}\ncolumns: [{name: id, type: int}, {name: shop, type: string}]\nkey: id"
	u := newOperator(t, files{
		"dictionaries/places.yaml": "columns: [{name: shop, type: string}, {name: town, type: string}]\nkey: shop\nrows: [[A, Ayr]]",
		"dictionaries/shops.yaml":  "from: places",
		"feeds/orders.yaml":        orders,
		"feeds/items.yaml": `source: {files: items.csv}
columns: [{name: id, type: int}]
lookups: [{feed: orders, match: id, take: shop}, {dictionary: shops, match: shop, take: town}]`,
	})
	u.does("component", "export", "items", "--out", "pack.yaml").has("name kind", "items feed", "shops dictionary", "places dictionary")

	branch := newOperator(t, files{"feeds/orders.yaml": orders, "orders.csv": "id,shop\n1,A\n", "items.csv": "id\n1\n"})
	branch.does("component", "import", filepath.Join(u.Dir, "pack.yaml"))
	branch.Write(files{
		"feeds/items.yaml": "use: items\nsource: {files: items.csv}", "dictionaries/shops.yaml": "use: shops", "dictionaries/places.yaml": "use: places",
	})
	branch.does("run")
	branch.sees("SELECT id, town FROM items", "id town", "1 Ayr")
}
