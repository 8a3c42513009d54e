package main

import (
	"net/http"
	"regexp"
	"slices"
	"testing"

	"golang.org/x/net/html"
)

// filledIn gives the cells of a page's form as a browser would send them, with some typed anew.
func (a answer) filledIn(typed ...string) (fields []string) {
	for _, input := range regexp.MustCompile(`name="(version|cell\.\w+|was\.\w+)" value="([^"]*)"`).FindAllStringSubmatch(a.stdout, -1) {
		if !slices.Contains(typed, input[1]) {
			fields = append(fields, input[1], html.UnescapeString(input[2]))
		}
	}
	return append(fields, typed...)
}

func TestFormsSaveOnlyWhatWasChanged(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/rates.yaml": "source: {files: rates.csv, decimal: ','}\nkey: code\n" +
			"columns: [{name: code, type: string}, {name: rate, type: decimal, scale: 3}, {name: name, type: string}]",
		"rates.csv":         "code;rate;name\nA;2,5;first\nB;1;second\n",
		"feeds/orders.yaml": orders + "max_rejects: 100%",
		"inbox/a.csv":       header + "x,y,z\n",
	})
	u.does("run")
	v := u.logsIn(u.servesWhenReady(), "li", "--role operator")
	const save = "/dictionaries/rates/edit"
	entry := v.opens("/dictionaries/rates?where=rate=2.500")
	v.posts(save, entry.filledIn("edit", "set")...).says("nothing has changed")
	u.exits(exitUsage, "dict", "set", "rates", "code=A", "rate=3.500").says("may mean two numbers")
	u.does("dict", "set", "rates", "code=A", "rate=3,5")
	v.posts(save, entry.filledIn("edit", "set", "cell.name", "renamed")...).says("1 loaded")
	v.posts(save, entry.filledIn("edit", "set", "cell.rate", "4")...).is(http.StatusConflict).says("somebody has changed it")
	v.posts(save, v.opens("/dictionaries/rates").filledIn("edit", "set", "cell.code", "B", "cell.name", "typed")...).says("1 loaded")
	u.does("dict", "show", "rates").has("code rate name", "A 3.500 renamed", "B 1.000 typed")

	page := "/rejects/orders/" + u.does("rejects", "list", "orders").rows("id")[0]
	reject := v.opens(page)
	v.posts(page+"/fix", reject.filledIn("cell.id", "1")...).says("1 rejected")
	v.posts(page+"/fix", reject.filledIn("cell.id", "2")...).is(http.StatusConflict).says("somebody has corrected it since")
	v.posts(page+"/fix", reject.filledIn("cell.day", "2024-01-01", "cell.amount", "3")...).says("1 loaded")
	u.sees(allOrders, orderCells, "1 3.00")
}
