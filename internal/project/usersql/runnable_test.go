package project

import (
	"testing"

	"gotest.tools/v3/assert"
)

func TestOnlyCallsGetTheWideDates(t *testing.T) {
	const rest = "'toDate(', `toDate(x)`, toDateTime64(toDate, 3), mytoDate(x), (1) -- toDate("
	assert.Equal(t, Runnable("toDate (生日), toDateOrNull(makeDate(1, 2)), "+rest), "toDate32(`生日`), toDate32OrNull(makeDate32(1, 2)), "+rest)
	assert.Equal(t, Runnable("$a$toDate($a$"), "$a$toDate($a$")
}

func TestDaysThatMayBeSubtractedAreCastBack(t *testing.T) {
	assert.Equal(t, Runnable("toDate(a) - 1, toDate(b) - INTERVAL 1 DAY, x -> x"), "toDate32(a) - 1, toDate32(b) - INTERVAL 1 DAY, x -> x")
	cast := func(call string) string { return beforeCast + call + afterCast }
	assert.Equal(t, Runnable("toDate(a) - max(toStartOfMonth(f(')'))), toDate(b), x - y"), cast("toDate32(a)")+" - max("+cast("toStartOfMonth(f(')'))")+"), toDate32(b), x - y")
}
