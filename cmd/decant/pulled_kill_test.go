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
	b := &business{operator: s.operator(t, "api: 'header?since={cursor}', increment: {cursor: at}, cut_at: 150B", "")}
	topic := k.project(", cut_at: 60B", "")
	b.Write(files{
		"feeds/tills.yaml": topic["feeds/sales.yaml"],
		"decant.yaml":      strings.TrimSuffix(topic["decant.yaml"], "}") + ", " + s.connection() + "}",
	})
	random, kills := rand.New(rand.NewPCG(7, 1)), 0
	for limit := 200 * time.Millisecond; b.runsFor(limit); limit += time.Duration(float64(limit) * random.Float64() / 2) {
		kills++
	}
	cmd, output := b.process("sql", allSales+" UNION ALL "+strings.Replace(allSales, "sales", "tills", 1))
	if err := cmd.Run(); err != nil || kills == 0 {
		t.Fatalf("after %d kills: %v\n%s", kills, err, output)
	}
	const each = "0 1 2 3 4 5 6 7 8 9 10 11"
	outcome{t: t, stdout: output.String()}.has("n", each, each)
}
