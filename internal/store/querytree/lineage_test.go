package querytree_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/store/querytree"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestLineageFollowsWhatTheQueryShows(t *testing.T) {
	_, stores := testenv.New(t, nil).Open()
	tables := fmt.Sprintf("WITH t AS (%s), u AS (%s)", querytree.AsTable("t", "SELECT * FROM null('a Int8, b Int8')"), querytree.AsTable("u", "SELECT * FROM null('a Int8, c Int8')"))
	for query, want := range map[string]string{
		"SELECT * FROM t": "a=t.a b=t.b",
		"SELECT a AS b, t.b AS c, 1 AS d, count() AS n FROM t WHERE a > 0 GROUP BY ALL": "b=t.a c=t.b",
		"SELECT a + 1 AS b, b * 2 AS c FROM t":                                          "b=t.a c=t.a",
		"SELECT x.b AS p, y.a + c AS q FROM t AS x JOIN u AS y ON x.a = y.a":            "p=t.b q=u.a,u.c",
		"SELECT a FROM t FULL JOIN u USING a":                                           "a=t.a,u.a",
		"SELECT u.* FROM t, u":                                                          "c=u.c u.a=u.a",
		"SELECT * EXCEPT a REPLACE (a + b AS b) FROM t":                                 "b=t.a,t.b",
		"SELECT b FROM (SELECT a, b FROM t) AS v(b, a)":                                 "b=t.a",
		"WITH u AS (SELECT b AS c FROM t), 2 * c AS d SELECT d FROM u":                  "d=t.b",
		"WITH t AS (SELECT * FROM null('a Int8')) SELECT a FROM t":                      "",
		"SELECT a, b FROM t UNION ALL SELECT c, a FROM u":                               "a=t.a,u.c b=t.b,u.a",
		"SELECT a FROM t EXCEPT SELECT c FROM u":                                        "a=t.a",
		"SELECT b / (SELECT max(c) FROM u WHERE a = 1) AS share FROM t":                 "share=t.b,u.c",
		"SELECT sum(a) OVER w AS s FROM t WINDOW w AS (ORDER BY b)":                     "s=t.a,t.b",
		"SELECT arraySum(a -> a + 1, [b]) AS s, e FROM t ARRAY JOIN [a] AS e":           "e=t.a s=t.b",
		"SELECT a + number AS s FROM t, numbers(2) AS n":                                "s=t.a",
		"SELECT `名 称` AS `金额` FROM (SELECT b AS `名 称` FROM t)":                          "金额=t.b",
		// These cannot be known, and so nothing is said of them.
		"WITH RECURSIVE r AS (SELECT a AS n, b AS m FROM t UNION ALL SELECT m, n FROM r WHERE 0) SELECT n FROM r": "",
		"SELECT a + EXISTS (SELECT * FROM u) AS x, b FROM t":                                                      "b=t.b",
		"SELECT p FROM (SELECT a AS `p q`, b AS p FROM t)":                                                        "",
	} {
		lines, err := stores.Warehouse.Strings(t.Context(), querytree.Resolve(tables+" SELECT * FROM ("+query+")"))
		lineage := querytree.Parse(lines).Lineage()
		var got []string
		for _, name := range slices.Sorted(maps.Keys(lineage)) {
			var from []string
			for _, column := range lineage[name] {
				from = append(from, column.Table+"."+column.Name)
			}
			got = append(got, name+"="+strings.Join(from, ","))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: %q, want %q: %v", query, got, want, err)
		}
	}
}
