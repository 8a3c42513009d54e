package query_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
)

func TestAQueryWithinAScopeSeesNoOtherRow(t *testing.T) {
	t.Parallel()
	s := apptest.NewShop(t, "")
	s.Load("1,2024-01-01,10,A", "2,2024-01-01,200,B", "3,2024-01-02,30,A", "4,2024-01-02,400,B")
	sets := [][]string{{"A"}, {"A", "B"}, {"it's"}}
	for query, want := range map[string][3]string{
		"SELECT * FROM orders ORDER BY amount DESC LIMIT 1;":                                        {"3,2024-01-02,30,A", "4,2024-01-02,400,B", ""},
		"SELECT id, 'B' AS till FROM orders WHERE amount > 10 ORDER BY 1 -- FROM":                   {"3,B", "2,B|3,B|4,B", ""},
		"SELECT toDateOrNull(concat('1949-02-2', id + 7)) FROM orders WHERE id < 3 ORDER BY id":     {"1949-02-28", "1949-02-28|", ""},
		"SELECT sum(amount) FROM orders":                                                            {"40", "640", ""},
		"SELECT id FROM orders WHERE amount = (SELECT max(amount) FROM orders)":                     {"3", "4", ""},
		"SELECT rank() OVER (ORDER BY amount DESC) FROM orders WHERE day = '2024-01-01' ORDER BY 1": {"1", "1|2", ""},
		"SELECT count() FROM orders AS a, orders AS b":                                              {"4", "16", "0"},
		"SELECT till FROM tills ORDER BY till":                                                      {"A", "A|B", ""},
		"WITH s AS (SELECT total FROM kpi_sales) SELECT count() FROM s WHERE total > 100":           {"0", "2", "0"},
	} {
		statement, err := s.Loader.Rows.Prepare(t.Context(), query)
		assert.NilError(t, err, query)
		tables, err := statement.Each(t.Context(), "till", sets)
		assert.NilError(t, err, query)
		for i, table := range tables {
			assert.Equal(t, strings.Join(apptest.Lines(table), "|"), want[i], query)
		}
		alone, err := statement.Within(t.Context(), map[string][]string{"till": sets[0]})
		assert.NilError(t, err, query)
		assert.DeepEqual(t, alone, tables[0])
	}
	for query, refusal := range map[string]string{
		"SELECT * FROM " + s.Stores.Warehouse.Published + ".orders":  "write orders in place",
		"WITH orders AS (SELECT * FROM orders) SELECT * FROM orders": "hides the table",
	} {
		_, err := s.Loader.Rows.Prepare(t.Context(), query)
		assert.ErrorContains(t, err, refusal)
	}
	statement, err := s.Loader.Rows.Prepare(t.Context(), "SELECT * FROM kpi_sales")
	assert.NilError(t, err)
	_, err = statement.Within(t.Context(), map[string][]string{"id": {"1"}})
	assert.ErrorContains(t, err, `kpi_sales has no column "id"`)
}
