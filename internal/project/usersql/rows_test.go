package usersql

import (
	"fmt"
	"testing"

	"gotest.tools/v3/assert"
)

func TestOnlyAQueryThatPicksRowsTakesAColumn(t *testing.T) {
	query, limit, ok := WithColumn("SELECT a, extract(day FROM b) FROM t WHERE c = 'LIMIT' ORDER BY a LIMIT 5 -- x", "o")
	assert.Equal(t, fmt.Sprint(query, limit, ok), "SELECT a, extract(day FROM b) \n, o FROM t WHERE c = 'LIMIT' ORDER BY a \n5 true")
	for _, other := range []string{
		"SELECT DISTINCT a FROM t", "SELECT a FROM t LIMIT 1, 5", "SELECT a FROM t LIMIT 1 BY a", "SELECT tuple(*) FROM t", "SELECT neighbor(a, 1) FROM t",
		"SELECT a FROM t ORDER BY a WITH FILL", "SELECT a FROM t GROUP BY a", "SELECT 1",
	} {
		_, _, ok := WithColumn(other, "o")
		assert.Assert(t, !ok, other)
	}
}
