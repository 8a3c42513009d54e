package query_test

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/project/usersql"
)

func TestNumbersThatNameNoDayAreNotReadAsAnother(t *testing.T) {
	t.Parallel()
	answer := answerer(t)
	const parts = "intDiv(n, 10000), intDiv(n, 100) % 100, n % 100"
	for form := range strings.SplitSeq("YYYYMMDDToDate32(n); yyyymmddtodate(n); YYYYMMDDToDate32(toDecimal64(n, 0)); YYYYMMDDhhmmssToDateTime64(n * 1000000 + 93000); "+
		"makeDate("+parts+"); makeDateTime("+parts+", 9, 30, 0); makeDateTime64("+parts+", 9, 30, 0); makeDate32(intDiv(n, 10000), if(n = 20240229, 60, 367))", "; ") {
		for _, none := range []int{0, 20230229, 20241301, 99991231} {
			_, err := answer(fmt.Sprintf("SELECT %s FROM (SELECT materialize(%d) AS n)", form, none))
			assert.Check(t, strings.Contains(fmt.Sprint(err), "numbers that name no day"), "%s of %d gives %v", form, none, err)
		}
		got, err := answer(fmt.Sprintf("SELECT groupArray(toYYYYMMDD(if(n IN (0, 99991231), NULL, %s))) FROM (SELECT arrayJoin([0, 20240229, 99991231, NULL]) AS n)", form))
		assert.NilError(t, err, form)
		assert.Check(t, got.Rows[0][0].Text == "[20240229]", "%s gives %v", form, got.Rows)
	}

	const query = "SELECT makeDate(1949, 10, 1), makeDate(2024, 3, 5) - makeDate(2024, 3, 1) AS days, toDateOrNull(toString(99991231)) AS last, toDateOrNull(toString(0)) AS none"
	got, err := answer(query)
	assert.NilError(t, err)
	assert.Equal(t, usersql.AsWritten(query, got.Columns[0].Name), "makeDate(1949, 10, 1)")
	assert.DeepEqual(t, []string{got.Rows[0][0].Text, got.Rows[0][1].Text, got.Rows[0][2].Text, got.Rows[0][3].Text}, []string{"1949-10-01", "4", "2299-12-31", ""})
}

func TestANumberThatSpellsADayIsNotTakenForSeconds(t *testing.T) {
	t.Parallel()
	answer := answerer(t)
	for form := range strings.SplitSeq("toDate(n); toDate(toNullable(n)); toDateTime(n / 1); toDateTime64(toDecimal64(n, 2), 3); CAST(n AS Date32); toDateTime64(n * 1000000 + 93000, 3); toDate(47121231); toDate(n * 100000)", "; ") {
		_, err := answer("SELECT " + form + " FROM (SELECT materialize(20240305) AS n)")
		assert.Check(t, strings.Contains(fmt.Sprint(err), "may not mean seconds"), "%s gives %v", form, err)
	}
	const row = " FROM (SELECT materialize(20240305) AS n, makeDate(2024, 3, 5 + n * 0) AS day, toDateTime64(day, 6) AS at) AS t"
	for form := range strings.SplitSeq("day IN (20240305); t.day NOT IN [1, 20240305]; n > 0 AND at < 20240306; toDate(at) IN 20240305; at NOT BETWEEN 20240301 AND 20240331", "; ") {
		_, err := answer("SELECT " + form + row)
		assert.Check(t, strings.Contains(fmt.Sprint(err), "Write the day in quotes"), "%s gives %v", form, err)
	}
	for form, name := range map[string]string{
		"n IN (1, 20240305)": "in(n, (1, 20240305))", "toYYYYMMDD(day) >= 20240305": "greaterOrEquals(toYYYYMMDD(day), 20240305)",
		"toString(day) IN ('2024-02-30', '2024-03-05')": "in(toString(day), ('2024-02-30', '2024-03-05'))",
	} {
		got, err := answer("SELECT " + form + row + " GROUP BY " + form)
		assert.NilError(t, err, form)
		assert.DeepEqual(t, []string{usersql.AsWritten(form, got.Columns[0].Name), got.Rows[0][0].Text}, []string{name, "1"})
	}
	const query = "SELECT toDate(n), toDate(midnight), toDate(fromUnixTimestamp(day)), toDateOrNull(toString(day)) " +
		"FROM (SELECT materialize(1709632800) AS n, materialize(20217600) AS midnight, materialize(20240305) AS day)"
	got, err := answer(query)
	assert.NilError(t, err)
	assert.Equal(t, usersql.AsWritten(query, got.Columns[0].Name), "toDate(n)")
	assert.DeepEqual(t, []string{got.Rows[0][0].Text, got.Rows[0][1].Text, got.Rows[0][2].Text, got.Rows[0][3].Text}, []string{"2024-03-05", "1970-08-23", "1970-08-23", "2024-03-05"})
}
