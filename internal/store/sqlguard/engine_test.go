package sqlguard_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/sqlguard"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// open gives a warehouse that has the view orders.
func open(t *testing.T) *warehouse.Client {
	_, stores := testenv.New(t, nil).Open()
	err := stores.Warehouse.Exec(t.Context(), "CREATE VIEW orders AS SELECT number AS id, 'a' AS file, [1, 2] AS url, today() AS day FROM numbers(3)")
	if err != nil {
		t.Fatal(err)
	}
	return stores.Warehouse
}

func words(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(text))
}

func TestOrdinaryQueriesRun(t *testing.T) {
	w := open(t)
	for _, query := range []string{
		"SELECT -id + 1, id % 2, id DIV 2, NOT id, file || 'b', file ILIKE 'A', file REGEXP 'a', id BETWEEN 1 AND 2, id IS NULL, id > 0 ? 1 : 2 FROM orders",
		"SELECT CASE id WHEN 1 THEN 2 END, CASE WHEN id > 1 THEN 1 END, id IS DISTINCT FROM 1, id IN (1, 2), 1 NOT IN url, url[1], (1, 2).1 FROM orders",
		"SELECT id::Decimal(9, 2), CAST(id AS Nullable(String)), day + INTERVAL 1 DAY, EXTRACT(YEAR FROM day), TRIM(BOTH 'a' FROM file), DATE '2024-01-01' FROM orders",
		"SELECT SUM(id), Count(DISTINCT id), sumIf(id, id > 0), sum(id) FILTER (WHERE id > 0), sumArrayIfOrNull(url, 1), quantileExact(0.5)(id), median(id) FROM orders",
		"SELECT LCASE(file), date_diff('day', day, now()), COALESCE(id, 0), untuple((1, 2)), length(file), arraySum(url) FROM orders",
		"SELECT rank() OVER w, lag(id) OVER w, sum(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM orders WINDOW w AS (PARTITION BY day ORDER BY id) QUALIFY 1",
		"WITH (x -> x + 1) AS next, 1 AS n SELECT next(id), arrayMap(next, url), arrayMap(toString, url), arrayFilter(x -> x > 1, url), arrayPartialSort(n, url) FROM orders",
		"WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT * FROM r",
		"SELECT o.*, n.number FROM " + w.Published + ".orders AS o LEFT JOIN numbers(2) AS n ON o.id = n.number ARRAY JOIN o.url AS u",
		"SELECT id FROM orders WHERE EXISTS (SELECT 1) AND id = ANY (SELECT 1) INTERSECT SELECT 1 EXCEPT SELECT 2",
		"SELECT id, grouping(id), count() FROM orders GROUP BY ROLLUP (id) HAVING 1 ORDER BY id LIMIT 1 BY id LIMIT 5",
		"SELECT id, file FROM orders ORDER BY id WITH FILL TO 9 INTERPOLATE (file AS file)",
		"SELECT * EXCEPT (url) REPLACE (id + 1 AS id), COLUMNS('^d'), COLUMNS(day, file) FROM orders",
		"SELECT * FROM values('id Nullable(Decimal(9, 2)),\n`the day` DateTime(''UTC'')', (1, 0)) AS a, values((1, now())) AS b, values('a', 'b') AS c",
		"SELECT * FROM (VALUES (1), (2))", "SELECT 'a (children 2)', 'x\ny' AS `total (net)` FROM generate_series(1, 2);",
		"DESCRIBE orders", "show tables", "SHOW TABLES FROM " + w.Published + " LIKE 'o%'",
	} {
		if err := errors.Join(w.Guard(t.Context(), query), w.Select(t.Context(), query, nil, &export.Table{})); err != nil {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func TestAllElseIsRefused(t *testing.T) {
	w := open(t)
	for want, queries := range map[message.Code][]string{
		"sql.only_select": {"DROP TABLE orders", "SYSTEM FLUSH LOGS", "SHOW CREATE TABLE orders"},
		"sql.outfile":     {"SELECT 1 INTO OUTFILE 'out'"},
		"sql.apply":       {"SELECT * APPLY file FROM orders"},
		"sql.show":        {"SHOW TABLES WHERE toInt8(file('a'))", "SHOW TABLES LIMIT length(file('a'))", "SHOW CLUSTERS", "SHOW TABLES FROM " + w.ODS},
		"sql.settings":    {"SELECT * FROM (SELECT * FROM (SELECT 1) SETTINGS additional_table_filters = {'system.one': 'file(''a'')'})"},
		"sql.rejects":     {"SELECT * FROM _rejects_orders", "SELECT 1 IN " + w.Published + "._rejects_orders"},
		"sql.table":       {"SELECT * FROM system.processes", "SELECT 1 IN " + w.ODS + ".rejects", "DESCRIBE " + w.ODS + ".rejects"},
		"sql.table_function": {
			"SELECT * FROM file('a')", "DESCRIBE merge('system', '')", "SELECT * FROM view(SELECT 1)", "SELECT * FROM (EXPLAIN SELECT 1)",
		},
		"sql.columns": {
			"SELECT * FROM null('a Int8, b Int8 ALIAS toInt8(file(''a''))')", "SELECT * FROM values('a Int8() DEFAULT toInt8(file(''a''))', 1)",
			"SELECT * FROM values(concat('a Int8', ''), 1)", "SELECT * FROM null('a Int8 DEFAULT 1 IN system.one')",
			"SELECT * FROM null('a Int8 (alias b')",
		},
		"sql.function": {
			"SELECT file('a')", "SELECT arrayMap(file, ['a'])", "SELECT arrayMap(file AS f, ['a'])", "SELECT getMacro('a')", "SELECT 1 IN eval('SELECT 1')",
			"SELECT file('a'), (WITH (x -> x) AS file SELECT 1)", "SELECT * FROM numbers(length(file('a')))",
			"SELECT sum(1) OVER (ORDER BY file('a'))", "SELECT * REPLACE (file('a') AS id) FROM orders", "SELECT 1 AS a ORDER BY a WITH FILL TO file('a')",
		},
		"sql.line_break_in_name": {"SELECT arrayMap(file, ['a']) AS `x\\n    Function plus (alias y`", "SELECT arrayMap(file, ['a']) AS `x)\n    Function plus (alias y`"},
		"name.unknown":           {"SELECT toYaer(now())"},
	} {
		for _, query := range queries {
			err := w.Guard(t.Context(), query)
			if _, refused := errors.AsType[sqlguard.Refusal](err); !refused || message.CodeOf(err) != want {
				t.Errorf("%s: got %v, want %s", query, err, want)
			}
		}
	}
}

// After an upgrade of the engine, this names the functions to put in one of the lists.
func TestEachFunctionOfTheEngineIsDecided(t *testing.T) {
	refused, higherOrder := words(t, "testdata/refused_functions.txt"), words(t, "functions/higher_order.txt")
	none := sqlguard.Server{Functions: func() ([]string, error) { return nil, nil }}
	seen := 0
	err := open(t).Each(t.Context(), "SELECT name, toBool(ifNull(higher_order, 0)) FROM system.functions", nil, func(row warehouse.Row) error {
		var name string
		var takesFunction bool
		err := row.Scan(&name, &takesFunction)
		allowed := sqlguard.Check("", []string{"SelectWithUnionQuery (children 1)", " Function " + name}, none) == nil
		if allowed == slices.Contains(refused, name) || allowed && takesFunction && !slices.Contains(higherOrder, name) {
			t.Errorf("%s (higher-order: %t) is not in exactly one list, or in the wrong one", name, takesFunction)
		}
		seen++
		return err
	})
	if err != nil || seen == 0 {
		t.Fatalf("read %d functions: %v", seen, err)
	}
}
