package main

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestKilledRunsLoadEachPulledRecordOnceWithoutAKey(t *testing.T) {
	k, s := newKafka(t), newShop(t)
	for n := range 12 {
		s.sales = append(s.sales, atTen(n, n%5))
		k.sends(int32(n%2), counted(n, n)...)
	}
	u := s.operator(t, "api: 'header?since={cursor}', increment: {cursor: at}, cut_at: 150B", "")
	topic := k.project(", cut_at: 60B", "")
	u.Write(files{
		"feeds/tills.yaml": topic["feeds/sales.yaml"],
		"decant.yaml":      strings.TrimSuffix(topic["decant.yaml"], "}") + ", " + s.connection() + "}",
	})
	random, kills := rand.New(rand.NewPCG(7, 1)), 0
	for limit := 200 * time.Millisecond; u.runsFor(limit); limit += time.Duration(float64(limit) * random.Float64() / 2) {
		kills++
	}
	if kills == 0 {
		t.Fatal("no run was killed")
	}
	const each = "0 1 2 3 4 5 6 7 8 9 10 11"
	u.startOnSharedStores("sql", allSales+" UNION ALL "+strings.Replace(allSales, "sales", "tills", 1)).ends(exitDone).has("n", each, each)
}
