package model_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/assert/cmp"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

func (s *shop) draft(query string) (*project.Project, error) {
	return s.Project.With("models/draft.sql", &query, s.Loader.Describer(s.t.Context()))
}

func TestInputsAreThoseThatTheQueryReads(t *testing.T) {
	s := newShop(t, "", nil)
	for query, want := range map[string]string{
		"SELECT 1 AS orders, 'tills' AS t -- FROM daily":                                                "",
		"\ufeffSELECT till AS 柜台\r\nFROM `tills`; -- done\r\n":                                          "tills",
		"SELECT o.id AS id FROM orders AS o, tills AS t, daily":                                         "daily orders tills",
		"SELECT id FROM orders ARRAY JOIN [1] AS x WHERE till IN (SELECT till FROM tills)":              "orders tills",
		"WITH draft AS (SELECT 1 AS x), daily AS (SELECT * FROM draft) SELECT * FROM daily":             "",
		"WITH orders AS (SELECT id FROM orders) SELECT * FROM orders UNION ALL FROM tills SELECT 1":     "orders tills",
		"WITH RECURSIVE n AS (SELECT 1 AS x UNION ALL SELECT x + 1 FROM n WHERE x < 3) SELECT * FROM n": "",
		"SELECT (SELECT max(total) FROM daily) AS top FROM numbers(1)":                                  "daily",
	} {
		p, err := s.draft(query)
		assert.NilError(t, err, query)
		draft, _ := p.Model("draft")
		var names []string
		for _, input := range draft.Inputs() {
			names = append(names, input.Name)
		}
		assert.Check(t, cmp.Equal(strings.Join(names, " "), want), query)
	}
}

func TestAFaultInAQueryHasItsFileAndLine(t *testing.T) {
	s := newShop(t, "", testenv.Files{"kpis/cash.yaml": "feed: daily\nmeasures: [{name: total, sum: total}]"})
	s.run("1,2024-03-01,5,A")
	for query, want := range map[string]string{
		"SELECT id\nFROM order":                            `2: unknown feed, dictionary or model "order"; did you mean "orders"?`,
		"SELECT 1 AS x\nFROM kpi_cash":                     `2: unknown feed, dictionary or model "kpi_cash"`,
		"SELECT 1 AS x\nFROM draft":                        "2: these read one another in a circle: draft → draft",
		"SELECT id,\n  amont\nFROM orders":                 "2: Unknown expression identifier `amont`",
		"SELECT id\nFROM orders\nWHERE AND 1":              `3: ClickHouse cannot read the query at "1"`,
		"SELECT 1 AS x,\n  sum(amount)\nFROM orders":       `2: the column "sum(amount)" needs a name`,
		"SELECT 1 AS x,\n  [1] AS list":                    `2: the column "list" has the type Array(UInt8)`,
		"SELECT id FROM orders\nWHERE day < today()":       "2: today goes by the clock",
		"SELECT 1 AS x\nFROM file('orders.csv')":           "2: ",
		"SELECT 1 AS x,\nfile('orders.csv') AS y":          "2: ",
		"SELECT id\nFROM " + s.Project.Name + "_dw.orders": "2: ",
		"SELECT id\nFROM " + s.Project.Name + ".orders":    "2: write orders in place of",
		"DROP TABLE orders":                                "1: ",
		"SHOW TABLES":                                      "1: a model is one SELECT",
		"SELECT 1 AS x; SELECT 2 AS x":                     " a model is one SELECT",
	} {
		_, err := s.draft(query)
		assert.Check(t, cmp.ErrorContains(err, "models/draft.sql:"+want), query)
	}
	_, err := s.draft("SELECT '\xb9\xf1' AS x")
	assert.ErrorContains(t, err, "not UTF-8")
}

func TestColumnsKeepTheQuerysValues(t *testing.T) {
	s := newShop(t, "", nil)
	p, err := s.draft(`SELECT toUInt64(1) AS i, toInt128(2) AS wide, toDecimal32('1.5', 3) AS d, 1 / 0 AS f, true AS b, toDate('2024-03-01') AS day,
		toDateTime('2024-03-01 08:00:00', 'Asia/Shanghai') AS at, toLowCardinality(toNullable('x')) AS s, CAST('a', 'Enum8(\'a\' = 1)') AS e`)
	assert.NilError(t, err)
	draft, _ := p.Model("draft")
	var table export.Table
	assert.NilError(t, s.Loader.Models().Preview(t.Context(), draft, 5, &table))
	var got []string
	for i, field := range draft.Fields {
		got = append(got, fmt.Sprint(field.TypeText(), "=", table.Rows[0][i].Text))
	}
	assert.Equal(t, strings.Join(got, " "), "int=1 decimal(38, 0)=2 decimal(18, 3)=1.500 float= bool=true date=2024-03-01 datetime=2024-03-01T00:00:00Z string=x string=a")
}

func TestAModelAndAFeedDoNotTakeEachOthersRows(t *testing.T) {
	s := newShop(t, "", nil)
	s.run("1,2024-03-01,5,A")
	s.Folder.Remove("feeds/orders.yaml")
	s.Change(testenv.Files{"models/orders.sql": "SELECT 9 AS id, toDate('2024-03-01') AS day, 9 AS amount, 'A' AS till", "models/orders.yaml": "time: day"})
	_, err := s.Loader.Run(t.Context())
	assert.ErrorContains(t, err, "cannot take each other's place")
	assert.Equal(t, s.rows("SELECT id FROM orders"), "1")
}

func TestANewMaskOnAnInputReachesItsModel(t *testing.T) {
	s := newShop(t, "", testenv.Files{
		"dictionaries/tills.yaml": "columns: [{name: till, type: string}, {name: owner, type: string}]\nkey: till\nrows: [[A, Ann]]",
		"models/owners.sql":       "SELECT * FROM tills",
		"models/old.sql":          "SELECT * FROM owners",
		"models/names.sql":        "SELECT till, upper(owner) AS name FROM owners",
		"models/names.yaml":       "key: till",
		"feeds/counts.yaml":       "source: {files: counts.csv}\ncolumns: [{name: till, type: string}]\nlookups: [{feed: names, match: till, take: name}]",
		"counts.csv":              "till\nA\n",
	})
	s.run()
	assert.Equal(t, s.rows("SELECT owner FROM owners"), "Ann")

	s.Change(testenv.Files{"dictionaries/tills.yaml": "columns: [{name: till, type: string}, {name: owner, type: string, mask: redact}]\nkey: till\nrows: [[A, Ann]]\nallow_loss: [owner]"})
	_, err := s.Loader.Run(t.Context())
	assert.ErrorContains(t, err, `DW has "name" in clear`)
	s.Folder.Remove("feeds/counts.yaml")
	s.Folder.Remove("models/old.sql")
	s.Change(nil)
	_, err = s.Loader.Run(t.Context())
	assert.ErrorContains(t, err, "run `decant drop old` first")
	_, err = s.Loader.Drop(t.Context(), "old")
	assert.NilError(t, err)

	s.Change(testenv.Files{"models/owners.yaml": "rules: [{name: never, check: 'false'}]"})
	assert.Equal(t, outcomes(s.run()), "owners held 1")
	assert.Equal(t, s.rows("SELECT owner FROM owners UNION ALL SELECT name FROM names"), "")
	s.Change(testenv.Files{"models/owners.yaml": ""})
	s.run()
	assert.Equal(t, s.rows("SELECT name FROM names"), s.rows("SELECT owner FROM tills WHERE owner != 'Ann'"))
}

func TestAFeedLooksAModelUp(t *testing.T) {
	s := newShop(t, "", testenv.Files{
		"feeds/counts.yaml": "source: {files: counts*.csv}\ncolumns: [{name: day, type: date}, {name: till, type: string}]\ntime: day\nlookups: [{feed: daily, match: [day, till], take: total}]",
		"counts.csv":        "day,till\n2024-03-01,A\n",
	})
	s.run("1,2024-03-01,5,A")
	assert.Equal(t, s.rows("SELECT till, total FROM counts"), "A,5")

	counts, _ := s.Project.Feed("counts")
	deliver := func(day string) {
		s.Drop(day+".csv", "2,"+day+",6,A")
		s.Folder.Write(testenv.Files{"counts" + day + ".csv": "day,till\n" + day + ",A\n"})
		_, err := s.Loader.RunAlone(t.Context(), s.Orders)
		assert.NilError(t, err)
		_, err = s.Loader.Run(t.Context(), counts)
		assert.NilError(t, err)
	}
	deliver("2024-03-02")
	assert.Equal(t, s.rows("SELECT till, total FROM counts"), "A,5 A,6")
	s.Change(testenv.Files{"models/daily.yaml": dailySettings + "rules: [{name: small, check: total < 6}]"})
	counts, _ = s.Project.Feed("counts")
	deliver("2024-03-01")
	assert.Equal(t, s.rows("SELECT till, total FROM counts"), "A,5 A,6")
}

func TestAQueryAsPeopleWriteItGivesItsRows(t *testing.T) {
	s := newShop(t, "", testenv.Files{
		"models/joined.sql": "SELECT o.id, t.till FROM orders AS o JOIN tills AS t ON o.till = t.till UNION SELECT 1, 'A'",
		"models/born.sql":   "SELECT toStartOfMonth(toDate(toString(day))) AS month FROM orders",
		"models/cut.sql":    "SELECT CAST(day AS Date) AS short FROM orders",
	})
	builds := s.run("1,1960-05-17,5,A")
	assert.Equal(t, outcomes(builds), "born published 1, cut failed 0, daily published 1, joined published 1")
	assert.Assert(t, cmp.Contains(builds[1].Reason, "use toDate32"))
	assert.Equal(t, s.rows("SELECT month, id, till FROM born, joined"), "1960-05-01,1,A")
}
