package main

import (
	"fmt"
	"html"
	"net/http"
	"testing"
)

func TestEachNumberOfABatchOpensItsRows(t *testing.T) {
	t.Parallel()
	const head = "id,day,card,amount\n"
	feed := func(name, mode string) string {
		return fmt.Sprintf(`source: {files: %s.csv}
columns: [{name: id, type: int}, {name: day, type: date}, {name: card, type: string, mask: card}, {name: amount, type: decimal, scale: 2}]
time: day
key: id
load: %s
max_rejects: 1
max_deletes: 100%%
`, name, mode)
	}
	first := head + "1,2024-01-01,,1\n2,2024-01-01,,2\n3,2024-01-01,,3\n4,2024-01-01,,4\n"
	u := newOperator(t, files{"feeds/a.yaml": feed("a", "sync"), "feeds/b.yaml": feed("b", "replace"), "a.csv": first, "b.csv": first})
	u.does("run")
	second := head + "1,2024-01-01,,1\n2,2024-01-01,, 2\n3,2024-02-01,,30\n5,2024-01-01,6222000011112222, 5\n5,2024-01-01,6222000011112222, 5\n6,2024-01-01,,x\n"
	u.Write(files{"a.csv": second, "b.csv": head + "9,2024-01-01,,9\n"})
	u.does("run").has("id loaded unchanged duplicate rejected deleted repaired", "3 2 2 1 1 1 3", "4 1 0 0 0 4 0")
	u.Write(files{"a.csv": head + "1,2024-01-01,,1\n7,2024-01-01,6222000033334444, 7\n8,2024-01-01,,x\n9,2024-01-01,,x\n"})
	u.exits(exitFailed, "run", "a").has("id status", "5 held")

	s := u.servesWhenReady()
	v, api := u.logsIn(s, "me", "--role operator"), u.clientOf(s, "--role operator")
	const masked = "5 5.00 622200******2222"
	for _, c := range []struct {
		batch int
		fate  string
		want  []string
	}{
		{3, "loaded", []string{"3 30.00 null", masked}},
		{3, "unchanged", []string{"1 1.00 null", "2 2.00 null"}},
		{3, "read", []string{"1 1.00 null", "2 2.00 null", "3 30.00 null", masked}},
		{3, "repaired", []string{"2 2.00 null", masked}},
		{3, "replaced", []string{"3 3.00 null"}},
		{3, "deleted", []string{"4 4.00 null"}},
		{4, "deleted", []string{"1 1.00 null", "2 2.00 null", "3 3.00 null", "4 4.00 null"}},
		{5, "loaded", []string{"7 7.00 622200******4444"}},
		{5, "unchanged", []string{"1 1.00 null"}},
		{5, "repaired", []string{"7 7.00 622200******4444"}},
	} {
		link := html.UnescapeString(v.opens(fmt.Sprint("/batches/", c.batch)).finds(`<a href="([^"]*fate=` + c.fate + `)">`))
		v.opens(link).is(http.StatusOK).says("<table").hides("6222000")
		api.gets(link).data().has("id amount card", c.want...)
	}
	api.gets("/batches/5/rows?where=card%3D6222000033334444").data().has("id")
	api.gets("/batches/5/rows?where=card%3D622200******4444").data().has("id", "7")
	api.gets("/rejects?batch=3&repaired=true").data().has("class values.id", "duplicate 5")
	api.gets("/batches/3/rows?fate=lost").is(http.StatusBadRequest)

	u.Write(files{"feeds/a.yaml": feed("a", "sync") + "derive: [{name: half, type: decimal, scale: 2, sql: 'if(id = 3, amount, NULL)'}]\n"})
	u.does("batches", "discard", "5")
	id := u.does("reprocess", "a", "--from", "2024-01-01", "--to", "2024-12-31").has("loaded unchanged", "1 3").rows("id")[0]
	api.gets("/batches/"+id+"/rows?fate=replaced").data().has("id half", "3 null")
	api.gets("/batches/"+id+"/rows?fate=unchanged").data().has("id", "1", "2", "5")
}

func TestABatchShowsTheRowsThatWereReshaped(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/f.yaml": "source: {files: a.csv, unpivot: {name: id, values: {amount: '*'}}}\ncolumns: [{name: id, type: int}, {name: amount, type: int}]\n",
		"a.csv":        "1,2,3\n10,20,30\n11,21,31\n",
	})
	id := u.does("run").rows("id")[0]
	u.does("batches", "show", id).has("files.0.reshaped read loaded", "2 6 6")
	u.types("batches", "show", id).says("2  rows in the source")
}
