package main

import "testing"

func TestTheManualsDropIsLoaded(t *testing.T) {
	t.Parallel()
	p := newPlace(t, "sftp")
	project := files{}
	for _, block := range manualBlock.FindAllStringSubmatch(manualPages(t)["docs/drops.md"], -1) {
		if block[1] != "" {
			project[block[1]] = block[2]
		}
	}
	u := newOperator(t, project)
	u.does("validate")
	u.Write(p.connection())
	u.exits(exitFailed, "run").says("Warning: payments: data was expected by", "none has ever been published")
	p.put("pay/0105.csv", sums+"1,2.50\n")
	p.put("pay/0105.ctl", "rows=1\namount=2.50\n")
	u.does("load", "payments", "partner:pay/0105.csv").has(outcomes, "published 1")
	u.does("run").has(outcomes).hides("Warning")
	p.holds("done", "0105.csv", "0105.ctl")
}

func TestTheManualsFirstFeedLoads(t *testing.T) {
	b := newBusiness(t, postgres)
	b.keepsSales("1 10 10:00:00", "2 NULL 10:00:00")
	t.Setenv("CORE_URL", b.url)
	for _, file := range exampleFile.FindAllStringSubmatch(manualPages(t)["docs/databases.md"], -1) {
		b.Write(files{file[1]: file[2]})
	}
	b.does("run").has("feed loaded", "sales 1")
}
