package query_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestATimeThatItsTypeCannotHoldFailsAndAllOthersStayAsTheyAre(t *testing.T) {
	t.Parallel()
	_, stores := testenv.New(t, nil).Open()
	w := stores.Warehouse
	answer := func(query string) (table export.Table, err error) {
		return table, w.Select(t.Context(), query, nil, &table)
	}
	for _, c := range []struct{ forms, within, beyond string }{
		{
			"toDateTime(x); toDateTime32(x, 'UTC'); toUnixTimestamp(x); if(toDateTime(x) > now(), NULL, toDateTime(x)); isNull(x) OR toDateTime(x) > now()",
			"'2024-03-05 10:00:00', '1970-01-01T00:00:00Z', '2106-02-07T06:28:15Z', NULL", "'1960-01-01 00:00:00', '9999-12-31 00:00:00'",
		}, {
			"toDateTimeOrNull(x); toDateTimeOrZero(x); toDateTimeOrDefault(x, 'UTC', toDateTime(5, 'UTC')); toDateTime64OrNull(x, 0); parseDateTime32BestEffortOrNull(x); " +
				"parseDateTimeOrZero(x); parseDateTimeInJodaSyntaxOrZero(x, 'yyyy-MM-dd HH:mm:ss'); CAST(x AS Nullable(DateTime('UTC'))); accurateCastOrNull(x, 'DateTime(''UTC'')'); t.x::Nullable(datetime)",
			"'2024-03-05 10:00:00', '2024-03-05 10:00:00.5', 'junk', '', NULL", "'1960-01-01 00:00:00'",
		},
		{"toDateOrZero(x); toDateOrDefault(x); CAST(x, 'Nullable(Date)')", "'2024-03-05', '1970-01-01', '2149-06-06', 'junk', NULL", "'2200-01-01'"},
		{"date(x); trim(x)::Date; toDateTime(x, 0); parseDateTimeBestEffortUS(x); parseDateTime64BestEffort(x, 0, 'UTC')", "'2024-03-05', '1970-01-01'", "'1960-01-01'"},
		{"if(x IN ('', 'junk', '1900-01-01'), NULL, toDateTime(x))", "'2024-03-05', '', 'junk', '1900-01-01', NULL", "'1960-01-01'"},
		{"toDateTime(x); fromUnixTimestamp(x)", "0, 65535, 4294967295, NULL", "-5, 17000000000"},
		{"makeDateTime(x, 3, 5, 0, 0, 0, 'UTC'); YYYYMMDDToDate(x * 10000 + 305); YYYYMMDDhhmmssToDateTime(x * 10000000000 + 305000000)", "2024, NULL", "1960"},
	} {
		var columns []string
		for form := range strings.SplitSeq(c.forms, "; ") {
			columns = append(columns, form, "toTypeName("+form+")")
			for beyond := range strings.SplitSeq(c.beyond, ", ") {
				_, err := answer(usersql.Runnable(fmt.Sprintf("SELECT %s FROM (SELECT materialize(%s) AS x) AS t", form, beyond)))
				assert.Check(t, strings.Contains(fmt.Sprint(err), "out of bounds of type Date"), "%s of %s gives %v", form, beyond, err)
			}
		}
		query := fmt.Sprintf("SELECT %s FROM (SELECT arrayJoin([%s]) AS x) AS t", strings.Join(columns, ", "), c.within)
		want, err := answer(query)
		assert.NilError(t, err)
		assert.NilError(t, w.Guard(t.Context(), usersql.Runnable(query)))
		got, err := answer(usersql.Runnable(query))
		assert.NilError(t, err)
		for i, column := range got.Columns {
			got.Columns[i].Name = usersql.AsWritten(query, column.Name)
		}
		assert.Check(t, len(got.Rows) > 0 && fmt.Sprint(got) == fmt.Sprint(want), "got %v\nwant %v", got, want)
	}

	_, err := answer(usersql.Runnable("SELECT TIMESTAMP '1960-01-01 00:00:00'"))
	assert.ErrorContains(t, err, "out of bounds")
	filled, err := answer(usersql.Runnable("SELECT toDateTime(2 -- a comment\n) AS at WHERE toDateTime(0) IN (toDateTime(0), DATE '2024-03-05') ORDER BY at WITH FILL FROM toDateTime(0)"))
	assert.NilError(t, err, "a constant stays one")
	assert.Equal(t, len(filled.Rows), 3)
}
