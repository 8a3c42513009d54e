package main

import "testing"

func TestAColumnThatIsMaskedLaterLeavesNoClearCopy(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"dictionaries/people.yaml": "source: {files: people.csv}\ncolumns: [{name: id, type: string}, {name: tel, type: string}]\nkey: id",
		"feeds/calls.yaml":         "source: {files: calls.csv}\ncolumns: [{name: id, type: string}]\nlookups: [{dictionary: people, match: id, take: tel}]",
		"people.csv":               "id,tel\na,13800138000\n", "calls.csv": "id\na\n",
	})
	u.does("run")
	u.edits("dictionaries/people.yaml", "tel, type: string", "tel, type: string, mask: phone")
	u.exits(exitUsage, "run").says("feeds/calls.yaml:3", "take it under a new name")
	u.edits("feeds/calls.yaml", "take: tel}]", "take: {phone: tel}}]\nallow_loss: [tel]")
	u.does("run")
	u.does("reprocess", "calls", "--from", "2000-01-01", "--to", "2200-01-01")
	u.sees("SELECT * FROM calls", "phone tel", "138****8000 absent")
	u.does("dict", "history", "people").says(`"***"`).hides("13800138000")

	u.edits("feeds/calls.yaml", "id, type: string", "id, type: string, mask: redact", "phone: tel", "phone: tel, who: id")
	u.exits(exitUsage, "validate").says("taking it would store that value in clear")
}
