package main

import "testing"

func TestAChangedTopicEndsTheOldSubscription(t *testing.T) {
	t.Parallel()
	b := newBroker(t)
	u := newOperator(t, b.project(""))
	b.publishes("town/west/R", true, counted(1, 1)...)
	u.does("run").has("id")

	u.edits("feeds/meters.yaml", "city/", "town/")
	b.publishes("city/east/A", false, counted(1, 2)...)
	u.does("run").has("loaded rejected", "1 2")
	u.does("rejects", "list").says("city/east/A", "the feed's topic is now town/")

	b.publishes("city/east/A", false, counted(3, 4)...)
	b.publishes("town/east/B", false, counted(1, 3)...)
	u.does("run").has("read", "3")
	u.sees(metered, "district device rows", "east B 3", "west R 1")
}
