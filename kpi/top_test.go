package kpi

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/testenv"
)

func TestTheTopOfTooManyGroupsIsThatOfAllAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	tree := []string{"[top, null]", "[even, top]", "[odd, top]"}
	for i := range 400 {
		tree = append(tree, fmt.Sprintf("[c%d, %s]", i, []string{"even", "odd"}[i%2]))
	}
	s := newSite(t, `dimensions: [shop, {name: customer, hierarchy: customers}]
measures: [{name: total, sum: amount}, {name: mean, avg: amount}, {name: sizes, distinct: amount}, {name: balance, closing: amount}]`, testenv.Files{
		"dictionaries/customers.yaml": "columns: [{name: id, type: string}, {name: above, type: string}]\nkey: id\nparent: above\nrows: [" + strings.Join(tree, ", ") + "]",
	})
	_, err := s.loader.Run(t.Context())
	s.must(err)
	lines := []string{"0,2024-01-05 10:00:00,a,,999"}
	for i := range 900 {
		amount := []string{"", "1", "2.5", "7", "-3"}[random.IntN(5)]
		lines = append(lines, fmt.Sprintf("%d,%s 10:00:00,%c,c%d,%s", i+1, []string{"2023-12-31", "2024-01-05", "2024-02-05"}[i%3], 'a'+random.IntN(3), random.IntN(400), amount))
	}
	s.load(lines...)
	customers := []string{"customer"}
	for _, request := range []Request{
		{By: customers, Top: 10, Measures: []string{"total", "sizes"}, Compare: []string{"rank", "share"}},
		{By: []string{"shop", "customer"}, Top: 7, Measures: []string{"mean"}, Sort: []string{"mean"}, Subtotals: true, Compare: []string{"rank", "share"}},
		{By: customers, Top: 4, Grain: "month", Fill: true, Measures: []string{"total"}, Sort: []string{"-total_pop"}, Compare: []string{"pop", "rank"}},
		{By: customers, Top: 5, From: "2024-02-01", To: "2024-02-29", Measures: []string{"balance"}, Sort: []string{"balance_year_start"}, Compare: []string{"year_start"}},
		{Rollup: "customer", Top: 9, Measures: []string{"total"}, Compare: []string{"rank"}},
	} {
		s.project.MaxAnswerRows = 10_000
		want, err := s.Query(t.Context(), s.sales().KPI, request)
		s.must(err)
		s.project.MaxAnswerRows = 300
		got, err := s.Query(t.Context(), s.sales().KPI, request)
		s.must(err)
		assert.Assert(t, strings.Contains(strings.Join(got.SQL, ""), "HAVING cityHash64") && len(got.Rows) >= request.Top, "%+v", request)
		assert.DeepEqual(t, got.Rows, want.Rows)
	}
	for _, request := range []Request{{By: customers, Top: 350}, {By: customers, Top: 3, Compare: []string{"rank"}, Sort: []string{"total_rank"}}} {
		_, err := s.Query(t.Context(), s.sales().KPI, request)
		assert.Assert(t, errors.Is(err, errTooLarge), "%+v: %v", request, err)
	}
}
