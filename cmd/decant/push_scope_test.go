package main

import (
	"net/http"
	"slices"
	"testing"
)

func TestASenderCannotOverwriteARowOutsideItsScope(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/tills.yaml": "columns: [{name: till, type: string}]\nkey: till\nrows: [[a]]",
		"feeds/orders.yaml": `source: {push: true, every: 1h}
columns: [{name: id, type: int}, {name: shop, type: string}, {name: till, type: string}, {name: v, type: int}]
lookups: [{dictionary: tills, match: till, missing: retry}]
key: id
load: merge`,
	})
	east, west := u.senderToken("--name", "east", "--scope", "shop=east 1", "--scope", "shop=east 2"), u.senderToken("--name", "west", "--scope", "shop=west")
	// All that one server is sent lands in one batch, when it stops.
	batch := func(posts ...string) {
		s := u.servesWhenReady()
		for pair := range slices.Chunk(posts, 2) {
			s.posts(http.StatusAccepted, pair[0], "id,shop,till,v\n"+pair[1], "Content-Type", "text/csv")
		}
		s.stop()
	}
	const everything = "SELECT * FROM orders ORDER BY id"
	batch(west, "1,west,a,1\n2,west,a,2\n", east, "3,east 1,a,3\n2,east 1,a,99\n", west, "2,west,a,20\n")
	u.sees(everything, "id shop v", "1 west 1", "2 west 20", "3 east 1 3")
	batch(east, "1,east 1,a,99\n2,east 1,b,99\n3,east 2,a,30\n", west, "1,west,a,10\n")
	u.sees(everything, "id shop v", "1 west 10", "2 west 20", "3 east 2 30")
	u.does("rejects", "list", "--class", "conflict").has("values.v problems.0.rule", "99 scope", "99 scope", "99 scope")

	u.edits("dictionaries/tills.yaml", "[a]", "[a], [b]")
	u.does("run")
	u.does("rejects", "replay", "orders")
	u.sees(everything, "id shop v", "1 west 10", "2 west 20", "3 east 2 30")
}
