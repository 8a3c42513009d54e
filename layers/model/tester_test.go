package model_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestTheTestsFindADifferenceAndAWrongExample(t *testing.T) {
	s := newShop(t, "", testenv.Files{
		"models/daily.sql": "SELECT day, till, avg(amount) AS total FROM orders GROUP BY day, till",
		"models/daily.yaml": dailySettings + `examples:
  - name: right
    inputs: {orders: [{day: 2024-03-01, amount: 1}, {day: 2024-03-01, amount: 1}, {day: 2024-03-01, amount: 2}, {day: 2024-03-02, till: "it's", amount: 4}]}
    expect: [{till: "it's", total: 4}, {day: 2024-03-01, till: null, total: 1.33}]
  - name: wrong
    inputs: {orders: [{day: 2024-03-01, till: A, amount: 1}]}
    expect: [{total: 2}]`,
		"kpis/cash.yaml": "feed: daily\nmeasures: [{name: total, sum: total}]\nexamples: [{name: one, rows: [{day: 2024-03-01, till: A, total: 2}], expect: [{total: 2}]}]",
	})
	s.run("1,2024-03-01,5,A")
	s.passesKPITests()
	results, err := s.Loader.Models().Test(t.Context(), s.model("daily"))
	assert.NilError(t, err)
	assert.Equal(t, fmt.Sprint(results), "[{daily recomputation true } {daily example: right true } "+
		"{daily example: wrong false expected, and not in the result: total=2; in the result, and not expected: day=2024-03-01, till=A, total=1}]")

	w := s.Stores.Warehouse
	assert.NilError(t, w.Alter(t.Context(), "ALTER TABLE", feedtable.Of(w.Databases, s.model("daily")).Rows, "UPDATE total = 5.001 WHERE 1 SETTINGS mutations_sync = 2"))
	results, err = s.Loader.Models().Test(t.Context(), s.model("daily"))
	assert.NilError(t, err)
	assert.Assert(t, !results[0].Passed && strings.Contains(results[0].Detail, "5.001"), results[0])
}
