package main

import (
	"strings"
	"testing"
)

func TestTablesFollowTheFeedsFileAndLoseNothing(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/orders.yaml": orders + "key: id", "inbox/1.csv": header + "1,2024-01-01,1.25\n"})
	u.does("run")
	wider := strings.Replace(orders, "scale: 2}", "scale: 4, precision: 30}\n  - {name: memo, type: string, required: true}", 1)
	u.Write(files{"feeds/orders.yaml": wider + "key: id\nindex: [id]", "inbox/2.csv": "id,day,amount,memo\n2,2024-01-01,2.0001,new\n"})
	u.does("run")
	const everything = "SELECT * FROM orders ORDER BY id"
	u.sees(everything, "id amount memo", "1 1.2500 null", "2 2.0001 new")

	for wayForward, changed := range map[string]string{
		"allow_loss: [memo]":    strings.Replace(wider, "\n  - {name: memo, type: string, required: true}", "", 1) + "key: id",
		"put it back, or":       strings.Replace(wider, "scale: 4", "scale: 1", 1) + "key: id",
		"decant rebuild orders": wider + "key: [id, day]",
		"cannot be taken":       strings.Replace(wider, "required: true", "mask: name", 1) + "key: id",
	} {
		u.Write(files{"feeds/orders.yaml": changed})
		u.exits(exitUsage, "validate").says("feeds/orders.yaml:", wayForward)
		u.exits(exitUsage, "run").says(wayForward)
		u.sees(everything, "id amount memo", "1 1.2500 null", "2 2.0001 new")
	}
	u.Write(files{"feeds/orders.yaml": strings.Replace(wider, "required: true", "mask: name", 1) + "key: id\nallow_loss: [memo]"})
	u.sees(everything, "memo", "null", "n**")
	u.does("undo", "1")
	u.does("run")
	u.sees(everything, "id memo", "2 n**")
	u.Write(files{"feeds/orders.yaml": strings.Replace(wider, "required: true", "mask: hash", 1) + "key: id"})
	u.exits(exitUsage, "run").says("under `mask: name`", "allow_loss: [memo]")
}

func TestADescriptionIsNoPartOfAFeedsVersion(t *testing.T) {
	t.Parallel()
	const feed = "source: {files: a.csv@}\ncolumns: [{name: a, type: int@}]\nrules: [{name: r, check: a > 0@}]\nderive: [{name: b, type: int, sql: a@}]"
	version := func(text, more string) string {
		return newOperator(t, files{"feeds/f.yaml": strings.ReplaceAll(text, "@", more)}).Load().Feeds[0].Version()
	}
	plain, described, changed := version(feed, ""), version(feed, ", description: words"), version(strings.Replace(feed, "a > 0", "a > 1", 1), "")
	if described != plain || changed == plain {
		t.Errorf("the version is %s, with descriptions %s, and with another rule %s", plain, described, changed)
	}
}
