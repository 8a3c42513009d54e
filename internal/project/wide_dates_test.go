package project

import (
	"testing"

	"gotest.tools/v3/assert"
)

func TestOnlyCallsGetTheWideDates(t *testing.T) {
	const rest = "'toDate(', `toDate(x)`, toDateTime(toDate), mytoDate(x), (1) -- toDate("
	assert.Equal(t, Runnable("toDate (生日), toDateOrNull(makeDate(1, 2)), "+rest), "toDate32(`生日`), toDate32OrNull(makeDate32(1, 2)), "+rest)
	assert.Equal(t, Runnable("$a$toDate($a$"), "$a$toDate($a$")
}
