package main

import "testing"

func TestFaultsInProjectFilesNameThePlaceAndTheNearestName(t *testing.T) {
	t.Parallel()
	const tills = "columns: [{name: till, type: int}, {name: since, type: date}]\nkey: till\nrows: []\n"
	for _, c := range []struct{ feed, dictionary, place, hint string }{
		{"kye: id", "", "orders.yaml:7", `"key"`},
		{"key: idd", "", "orders.yaml:7", `"id"`},
		{"load: merg", "", "orders.yaml:7", `"merge"`},
		{"load: merge", "", "orders.yaml:7", "a `key` is needed"},
		{"filter: amuont > 0", "", "orders.yaml:7", `"amount"`},
		{"filter: amount + 1", "", "orders.yaml:7", "true or false"},
		{"filter: 1) OR (1", "", "orders.yaml:7", "parentheses"},
		{"parent: id", "", "orders.yaml:7", "only a dictionary"},
		{"surrogate: n", "", "orders.yaml:7", "needs a key"},
		{"derive: [{name: a, type: int, sql: b}, {name: b, type: int, sql: a}]", "", "orders.yaml:7", "circle"},
		{"lookups: [{dictionary: till, match: id}]", "", "orders.yaml:7", `"tills"`},
		{"lookups: [{dictionary: tills, match: {day: till}}]", "", "orders.yaml:7", "give both one type"},
		{"lookups: [{dictionary: tills, match: {id: till}, at: day}]", "", "orders.yaml:7", "no `valid_from`"},
		{"lookups: [{feed: orders, match: id}]", "", "orders.yaml:7", "circle"},
		{"", "valid_from: till", "tills.yaml:2", "beside its dates"},
		{"", "valid_from: sinse", "tills.yaml:4", `"since"`},
		{"", "parent: since", "tills.yaml:4", "same type"},
		{"", "from: tills", "tills.yaml:4", "leave out"},
		{"derive: [{name: a, type: int, sql: round(amount, 0)}]", "", "orders.yaml:7", "in quotes"},
		{"key: [id", "", "orders.yaml:", "]"},
	} {
		u := newOperator(t, files{"feeds/orders.yaml": orders + c.feed, "dictionaries/tills.yaml": tills + c.dictionary})
		u.exits(exitUsage, "validate").says(c.place, c.hint)
	}
}
