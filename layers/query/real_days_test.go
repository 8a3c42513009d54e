package query_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/testenv"
)

// answerer runs queries as a user's are run.
func answerer(t *testing.T) func(query string) (export.Table, error) {
	_, stores := testenv.New(t, nil).Open()
	return func(query string) (table export.Table, err error) {
		return table, stores.Warehouse.Select(t.Context(), usersql.Runnable(query), nil, &table)
	}
}

func TestTextThatNamesNoDayIsNotReadAsAnother(t *testing.T) {
	t.Parallel()
	answer := answerer(t)
	gives := func(query, want string) {
		t.Helper()
		got, err := answer(query)
		assert.NilError(t, err, query)
		assert.Check(t, got.Rows[0][0].Text == want, "%s gives %v, want %s", query, got.Rows, want)
	}
	impossible := []string{"'0000-00-00 00:00:00'", "'00000000'", "'2023-02-29'", "'20240431'", "'2024-13-01 00:00:00'", "'2024-03-00'", "'9999-99-99'"}
	for form := range strings.SplitSeq("toDateOrNull(x); toDateTimeOrNull(x); toDateTime64OrNull(x, 3); parseDateTime64BestEffortOrNull(x); CAST(x AS Nullable(Date32)); accurateCastOrNull(x, 'DateTime')", "; ") {
		gives(fmt.Sprintf("SELECT count(%s) FROM (SELECT arrayJoin([%s, NULL]) AS x)", form, strings.Join(impossible, ", ")), "0")
		gives(fmt.Sprintf("SELECT sum(toYYYYMMDD(%s) = 20240229) FROM (SELECT arrayJoin(['2024-02-29', '20240229', NULL]) AS x)", form), "2")
	}
	for i, form := range strings.Split("toDate(x); toDateTime(x); toDateTime64(x, 3); parseDateTimeBestEffort(x); x::Date; CAST(x AS DateTime64(3)); toDate(toFixedString(x, 10))", "; ") {
		text := impossible[i]
		_, err := answer(fmt.Sprintf("SELECT %s FROM (SELECT materialize(%s) AS x)", form, text))
		assert.Check(t, strings.Contains(fmt.Sprint(err), "may name no day"), "%s of %s gives %v", form, text, err)
	}
	for form := range strings.SplitSeq("DATE '2024-02-30'; toDate(x) # a comment\n; [x][1]::Date; x::String::Date; CASE WHEN x > '' THEN x END::Date; "+
		"day BETWEEN '2024-02-01' AND '2024-02-31'; '2023-02-29' = day; day IN ('2024-02-30'); toNullable(day) not in ['2024-01-01', '2024-02-30']", "; ") {
		_, err := answer("SELECT " + form + " FROM (SELECT materialize('2024-02-30') AS x, materialize(toDate('2024-03-01')) AS day)")
		assert.Check(t, strings.Contains(fmt.Sprint(err), "may name no day"), "%s gives %v", form, err)
	}
	gives("SELECT x = '2024-02-30' AND x > '0000-00-00' AND x IN ('2024-02-30') AND (1, x) IN (SELECT 1, '2024-02-30') FROM (SELECT materialize('2024-02-30') AS x)", "1")

	gives("SELECT toString(toDateTimeOrNull(materialize('20240305093000')))", "2024-03-05 09:30:00")
	gives("SELECT if(x = '00000000', NULL, toDate(x)) AS day FROM (SELECT arrayJoin(['00000000', '20240305']) AS x) ORDER BY day", "2024-03-05")
	gives("SELECT toString(toDate(max(at))) FROM (SELECT toDateTime64('1960-03-05 10:00:00', 6) AS at) GROUP BY toDate(at)", "1960-03-05")
	gives("SELECT toDate(t.n) FROM (SELECT CAST((1, 2), 'Tuple(n Int64, m Int64)') AS t)", "1970-01-02")

	t.Log("only what needs the narrow type gets it")
	for query, want := range map[string]string{
		"2024 - toYear(toDate(born))": "75", "count() - countIf(toDateOrNull(born) IS NULL)": "1", "dateDiff('year', toDate(born), toDate(day)) - length(day)": "65",
		"toDate(day) + 1 - toDate('2024-03-01')": "5", "addDays(toDate(day), 1) - toDate('2024-03-01')": "5", "median(toDate(day))": "2024-03-05", "toDateOrDefault('x', toDate(day))": "2024-03-05",
	} {
		gives("SELECT "+query+" FROM (SELECT materialize('1949-10-01') AS born, materialize('2024-03-05') AS day) GROUP BY born, day", want)
	}
	_, err := answer("SELECT today() - toDate32(0)")
	assert.ErrorContains(t, err, "write dateDiff")

	t.Log("times at the ends")
	_, err = answer("SELECT toDateTime(toDate(x), 'Asia/Shanghai') FROM (SELECT materialize('1970-01-01') AS x)")
	assert.ErrorContains(t, err, "out of bounds")
	for _, places := range []int{1, 3, 6, 7} {
		for _, at := range []string{"9999-12-31T23:59:59Z", "2299-12-31T00:00:00Z", "1700-01-01T00:00:00Z", "0001-01-02T00:00:00Z"} {
			gives(fmt.Sprintf("SELECT parseDateTime64BestEffort('%s', %d)", at, places), at)
		}
	}
}

func TestAValueOfAnyTypeIsConvertedAsClickHouseDoes(t *testing.T) {
	t.Parallel()
	_, stores := testenv.New(t, nil).Open()
	for value := range strings.SplitSeq("'2024-03-05'; toLowCardinality('2024-03-05'); toFixedString('2024-03-05', 10); toNullable('2024-03-05'); NULL; 19787; 1709632800.5; "+
		"makeDate32(2024, 3, 5); makeDateTime64(2024, 3, 5, 23, 0, 0, 0, 6, 'America/Lima'); CAST('2024-03-05', 'Dynamic')", "; ") {
		var columns []string
		for _, form := range []string{"toDate32(%s)", "toString(toDateTime(%s))", "toString(toDateTime64(%s, 3))", "CAST(%s AS Nullable(Date))"} {
			for _, place := range []string{"x", "constant", "any(x)", "arrayJoin([constant])", "any(x) OVER ()", "(SELECT " + value + ")"} {
				columns = append(columns, fmt.Sprintf(form, place))
			}
		}
		query := fmt.Sprintf("WITH %[1]s AS constant SELECT %[2]s FROM (SELECT materialize(%[1]s) AS x) GROUP BY x SETTINGS allow_suspicious_types_in_group_by = 1", value, strings.Join(columns, ", "))
		var got, want export.Table
		assert.NilError(t, stores.Warehouse.Select(t.Context(), query, nil, &want), value)
		assert.NilError(t, stores.Warehouse.Select(t.Context(), usersql.Runnable(query), nil, &got), value)
		assert.Check(t, len(got.Rows) == 1 && fmt.Sprint(got.Rows) == fmt.Sprint(want.Rows), "of %s: got %v\nwant %v", value, got.Rows, want.Rows)
	}
}

func TestAConversionOfATimeStillSkipsPartitions(t *testing.T) {
	t.Parallel()
	_, stores := testenv.New(t, nil).Open()
	w := stores.Warehouse
	table := w.Published + ".times"
	assert.NilError(t, w.Exec(t.Context(), "CREATE DATABASE IF NOT EXISTS "+w.Published))
	assert.NilError(t, w.Exec(t.Context(), "CREATE TABLE "+table+" ENGINE MergeTree PARTITION BY toYYYYMM(at) ORDER BY () AS SELECT toDateTime64('2024-01-01', 6) + INTERVAL number DAY AS at FROM numbers(100)"))
	var got export.Table
	assert.NilError(t, w.Select(t.Context(), usersql.Runnable("EXPLAIN ESTIMATE SELECT * FROM "+table+" WHERE toDate(at) = '2024-02-03'"), nil, &got))
	assert.Equal(t, got.Rows[0][3].Text, "29", "the rows to read are those of February")
}

func TestAConditionThatComparesADayWithNoneIsRefusedBeforeItMeetsARow(t *testing.T) {
	t.Parallel()
	p, stores := testenv.New(t, testenv.Files{"feeds/f.yaml": "source: {files: f.csv}\ncolumns: [{name: day, type: date}, {name: text, type: string}]"}).Open()
	check := func(condition string) error {
		return stores.Warehouse.CheckCondition(t.Context(), project.Expression{Text: condition}, p.Feeds[0].Fields)
	}
	assert.ErrorContains(t, check("NOT (day BETWEEN '2024-02-01' AND '2024-02-31')"), "may name no day")
	assert.ErrorContains(t, check("day IN ('2024-02-29', '2024-02-30')"), "may name no day")
	assert.NilError(t, check("text <= '2024-02-31' AND day <= '2024-02-29'"))
}
