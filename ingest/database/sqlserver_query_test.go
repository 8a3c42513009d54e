package database

import (
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
)

func TestAQueryIsCutSoThatSQLServerCanNestIt(t *testing.T) {
	for query, want := range map[string]string{
		"SELECT a FROM t": "<SELECT a FROM t>",
		"SELECT a FROM t WITH (NOLOCK) order by a; --":                                 "<SELECT a FROM t WITH (NOLOCK) >",
		";with x (a) as (select 1), [y)] AS (SELECT ')' b) select * from x Order By a": "with x (a) as (select 1), [y)] AS (SELECT ')' b) < select * from x >",
		"/* a /* ( */ ' */ WITH 客户 AS (SELECT 1 a) (SELECT a FROM 客户) UNION SELECT 2":  "/* a /* ( */ ' */ WITH 客户 AS (SELECT 1 a) < (SELECT a FROM 客户) UNION SELECT 2>",
		"WITH x AS (SELECT 1 a) SELECT a FROM x ORDER BY a OPTION (MAXRECURSION 0)":    "WITH x AS (SELECT 1 a) < SELECT a FROM x > OPTION (MAXRECURSION 0)",
		"WITH XMLNAMESPACES ('u' AS n) SELECT 1 a":                                     "WITH XMLNAMESPACES ('u' AS n) < SELECT 1 a>",
		"SELECT TOP (5) a FROM t ORDER BY a":                                           "<SELECT TOP (5) a FROM t ORDER BY a>",
		"SELECT a FROM t ORDER BY a OFFSET 5 ROWS":                                     "<SELECT a FROM t ORDER BY a OFFSET 5 ROWS>",
		"SELECT a FROM t UNION SELECT TOP 5 a FROM u ORDER BY a":                       "<SELECT a FROM t UNION SELECT TOP 5 a FROM u >",
		"SELECT (SELECT TOP 1 b FROM u ORDER BY b) c FROM t ORDER BY c":                "<SELECT (SELECT TOP 1 b FROM u ORDER BY b) c FROM t >",
		"SELECT [order], 'it''s order by', RANK() OVER (ORDER BY a) r -- order by":     "<SELECT [order], 'it''s order by', RANK() OVER (ORDER BY a) r -- order by>",
		"WITH x AS (SELECT '": "<WITH x AS (SELECT '>",
		"":                    "<>",
	} {
		n := nestTransactSQL(query)
		if got := strings.ReplaceAll(n.around("<"+n.body+">"), "\n", " "); got != want {
			t.Errorf("%s\n got: %s\nwant: %s", query, got, want)
		}
	}
}

func TestEveryStatementHasTheQuerysWith(t *testing.T) {
	standIn := *sqlite
	standIn.nest = sqlServer.nest
	db := scratch(t, &standIn, "CREATE TABLE sales (id int)", "INSERT INTO sales VALUES (1), (2), (3), (4)")
	s := &Source{db: db, feed: &project.Feed{}}
	s.feed.Source.Query, s.feed.Source.Where = "WITH late AS (SELECT id FROM sales WHERE id > 1) SELECT id FROM late ORDER BY id -- newest last", "id < 4"
	must(t, s.locate(t.Context()))
	s.selected = s.columns
	rows, err := db.texts(t.Context(), s.query("", ""))
	must(t, err)
	highest, err := s.nth(t.Context(), s.columns[0], s.ref(s.columns[0]), "DESC", 0)
	if got := slices.Concat(rows...); !slices.Equal(got, []string{"2", "3"}) || highest != "3" || strings.Contains(s.from, "WITH") {
		t.Errorf("%s gives %q, of which the highest is %q (%v)", s.from, got, highest, err)
	}
}
