package usersql

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func TestOnlyCallsGetTheWideDays(t *testing.T) {
	const rest = "'toDate(', `toDate(x)`, toDateTime64(1, 3), mytoDate(x), (1), [toDate] -- toDate("
	assert.Equal(t, Runnable("toDate (1), toDateOrNull('x'), makeDate(年), "+rest), "toDate32 (1), toDate32OrNull('x'), makeDate32(`年`), "+rest)
	assert.Equal(t, Runnable("toDate(1) # it's 年\n, toDate(2) // toDate("), "toDate32(1) # it's 年\n, toDate32(2) // toDate(")
	assert.Equal(t, Runnable("toDate(1) AS v$day"), "toDate32(1) AS v$day")
	for _, doubtful := range []string{"$a$toDate($a$", "x $$toDate(1)$$", "toDate(1"} {
		assert.Equal(t, Runnable(doubtful), doubtful)
	}
}

func TestDaysThatMayBeSubtractedAreCastBack(t *testing.T) {
	assert.Equal(t, Runnable("toDate(1) - 1, toDate(2) - INTERVAL 1 DAY, x -> toDate(3)"), "toDate32(1) - 1, toDate32(2) - INTERVAL 1 DAY, x -> toDate32(3)")
	cast := func(call string) string { return fmt.Sprintf(narrowed, call) }
	assert.Equal(t, Runnable("toDate(1) - max(toStartOfMonth(f(')'))), toDate(2), x - y"), cast("toDate32(1)")+" - max("+cast("toStartOfMonth(f(')'))")+"), toDate32(2), x - y")
}

func TestAConversionOfAConversionIsNotCheckedAgain(t *testing.T) {
	assert.Equal(t, Runnable("toDate(toDate(x))"), "toDate32("+Runnable("toDate(x)")+")")
}

func TestExactlyTheDaysOfTheCalendarAreRead(t *testing.T) {
	for _, year := range []int{0, 1900, 1999, 2000, 2023, 2024, 2100, 2296, 2400, 9999} {
		for month := range 22 {
			for day := range 42 {
				y, m, d := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Date()
				real := year > 0 && y == year && int(m) == month && d == day
				for _, form := range []string{"%04d-%02d-%02d", " %04d/%d/%d 9:00", "%04d%02d%02d", "%04d%02d%02d093000"} {
					if text := fmt.Sprintf(form, year, month, day); noSuchDay.pattern.MatchString(text) == real {
						t.Errorf("%q is a day: %t, and is not taken so", text, real)
					}
				}
			}
		}
	}
	for _, other := range []string{"1709632800", "170963280", "1709632800123", "30/02/2024", "2024-13", ""} {
		assert.Check(t, !noSuchDay.pattern.MatchString(other), other)
	}
}

func TestConversionsThatAreNestedTooDeeplyAreRefused(t *testing.T) {
	nested := func(depth int) string {
		return Runnable(strings.Repeat("toDateTime(f(", depth) + "x" + strings.Repeat("))", depth))
	}
	assert.Check(t, !strings.Contains(nested(3)+Runnable(strings.Repeat("toDateTime(opened_at), ", 1000)), "nested too deeply"))
	assert.Check(t, strings.HasPrefix(nested(200), "SELECT throwIf(true, 'the conversions"))
}

func TestOnlyANumberThatIsComparedAsAWholeIsChecked(t *testing.T) {
	const others = "a > 20240305.50, at > 1709605800123 / 1000, x -> 20240305, sum(a) OVER w < 20240305, a AND NOT 20240305, a = 20240300"
	assert.Equal(t, Runnable(others), others)
	assert.Check(t, strings.Contains(Runnable("t.a <= 20240305"), "toTypeName(t.a)"))
}

func TestAColumnNamedEndClosesNoCase(t *testing.T) {
	assert.Equal(t, Runnable("CASE WHEN a THEN end::Date END"), "CASE WHEN a THEN "+Runnable("end::Date")+" END")
	assert.Check(t, Runnable("end::Date") != "end::Date")
}

func TestAnyJumbleIsRewrittenAndOneWithoutAConversionStaysAsItIs(t *testing.T) {
	plain := []string{"(", ")", "[", "]", ",", ".", "::", ":", "-", "+", "=", "1", "x", "'t'", "'", " ", "\n", "AS ", "CASE ", "END ", "CAST", "if", "-- c\n", "/* ( */"}
	all := append([]string{"toDate", "toDateTime", "Date", "DateTime64", "makeDateTime", "YYYYMMDDToDate", "IN ", "20240305 ", "'2024-02-30'", "AND "}, plain...)
	random := rand.New(rand.NewPCG(1, 2))
	jumble := func(pieces []string) (sql string) {
		for range random.IntN(12) {
			sql += pieces[random.IntN(len(pieces))]
		}
		return sql
	}
	for range 10_000 {
		sql := jumble(plain)
		assert.Equal(t, Runnable(sql), sql)
		sql = jumble(all)
		assert.Check(t, len(AsWritten(sql, Runnable(sql))) > 0 || sql == "", sql)
	}
}
