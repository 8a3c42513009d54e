package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/testenv/daymodel"
)

// soakModes each have a dated feed and a KPI of their name.
var soakModes = []daymodel.Mode{daymodel.History, daymodel.Changes, daymodel.Merge, daymodel.Sync, daymodel.Replace}

// deliverDays sends a branch's day, which may be late, a revision or a repeat, and sometimes takes it back.
func (c *campaign) deliverDays() {
	before, mode := c.now(), soakModes[c.random.IntN(len(soakModes))]
	file, next, feed := daymodel.Random(c.random, mode, 28, 300, "A", "B", "C"), before, string(mode)
	if at := slices.IndexFunc(before.days[mode], func(old daymodel.File) bool { return old.Path() == file.Path() }); at >= 0 {
		file = before.days[mode][at]
	} else {
		next.days = maps.Clone(before.days)
		next.days[mode] = append(slices.Clone(before.days[mode]), file)
	}
	path := feed + "/" + file.Path()
	c.Write(files{path: file.Text()})
	c.reach(next, "run", feed)
	if c.random.IntN(4) == 0 && !slices.Equal(daymodel.Facts(mode, before.days[mode]), daymodel.Facts(mode, next.days[mode])) {
		c.Remove(path)
		c.reach(before, "undo", c.start("batches", "list", feed, "--status", "published", "--limit", "1").ends(exitDone).rows("id")[0])
	}
}

// dayAnswers gives the count and the sum that each dated feed's KPI must have.
func (b books) dayAnswers() map[string]string {
	answers := map[string]string{}
	for mode, delivered := range b.days {
		facts, total := daymodel.Facts(mode, delivered), 0
		for _, fact := range facts {
			total += fact.Amount
		}
		answers[string(mode)] = fmt.Sprint(len(facts), total)
	}
	return answers
}

// holdsDays compares each dated feed with the model, row by row.
func (c *campaign) holdsDays(after []string) {
	for _, mode := range soakModes {
		var rows export.Table
		eventually(c.t, "the stores answer", func() bool {
			rows = export.Table{}
			c.silence = c.loader.Query(c.t.Context(), mode.Query(string(mode)), &rows)
			return c.silence == nil
		})
		got := make([]string, len(rows.Rows))
		for i, row := range rows.Rows {
			got[i] = row[0].Text
		}
		if want := daymodel.Facts(mode, c.now().days[mode]); fmt.Sprint(got) != fmt.Sprint(want) {
			c.t.Fatalf("after %q, %s has %v, want %v", after, mode, got, want)
		}
	}
}
