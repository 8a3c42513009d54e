package kpi

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/testenv"
)

func TestEachSetGetsWhatItWouldAsAScope(t *testing.T) {
	s := newSite(t, `dimensions: [{name: shop, hierarchy: shops}, customer]
measures:
  - {name: total, sum: amount}
  - {name: buyers, distinct: customer}
  - {name: middle, quantile: amount}
  - {name: latest, last: amount, per: customer}
  - {name: balance, closing: amount}`, testenv.Files{
		"dictionaries/shops.yaml": "columns: [{name: id, type: string}, {name: above, type: string}]\nkey: id\nparent: above\nrows: [[top, null], [ab, top], [a, ab], [b, ab], [c, top]]",
	})
	_, err := s.loader.Run(t.Context())
	s.must(err)
	random, lines := rand.New(rand.NewPCG(1, 2)), []string{"0,2024-01-05 10:00:00,,c1,999"}
	for i := range 90 {
		lines = append(lines, fmt.Sprintf("%d,2024-0%d-05 10:00:00,%s,c%d,%d", i+1, 1+i%3, []string{"a", "b", "c", "ab", "it's"}[random.IntN(5)], random.IntN(12), random.IntN(100)))
	}
	s.load(lines...)
	sets, total := [][]string{{"a", "ab", "b", "c", "top"}, {"a", "ab", "b"}, {"it's"}, {"nobody"}}, []string{"total"}
	for _, request := range []Request{
		{From: "2024-02-01", To: "2024-02-29", Compare: []string{"pop"}},
		{By: []string{"shop", "customer"}, Measures: total, Top: 3, Subtotals: true, Compare: []string{"rank", "share"}},
		{Rollup: "shop", Measures: []string{"total", "buyers"}, Subtotals: true, Compare: []string{"rank"}},
		{Rollup: "shop", Depth: 2, Grain: "month", Measures: total, Fill: true, From: "2024-01-01", To: "2024-04-30"},
	} {
		// The smaller limit is too small for all sets at once.
		for _, s.project.MaxAnswerRows = range []uint32{1000, 70} {
			got, err := s.QueryEach(t.Context(), s.sales().KPI, request, "shop", sets)
			s.must(err)
			assert.Equal(t, len(got), len(sets))
			for i, set := range sets {
				scoped := request
				scoped.Scope = map[string][]string{"shop": set}
				want, err := s.Query(t.Context(), s.sales().KPI, scoped)
				s.must(err)
				assert.DeepEqual(t, got[i].Table, want.Table)
			}
		}
	}
}
