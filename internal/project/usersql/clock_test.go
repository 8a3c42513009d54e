package usersql

import (
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func TestClockInNamesTheZoneOnlyInCalls(t *testing.T) {
	for sql, want := range map[string]string{
		"at > NOW( ) - 60":                     "at > now('UTC') - 60",
		"day IN (today(), yesterday())":        "day IN (toDate(now('UTC')), (toDate(now('UTC')) - 1))",
		"CURRENT_DATE < now64(6)":              "toDate(now('UTC')) < now64(6, 'UTC')",
		"note = 'today()' AND `current_date`":  "note = 'today()' AND `current_date`",
		"snow() + current_dates + now('Asia')": "snow() + current_dates + now('Asia')",
	} {
		if got := ClockIn(time.UTC, sql); got != want {
			t.Errorf("%s becomes %s, want %s", sql, got, want)
		}
	}
}

func TestDaysTakeThePlaceOfParametersButNotOfText(t *testing.T) {
	assert.Equal(t, WithDays("{from:Date} '{to:Date}' { to : Date32 }", "a", "b"), "toDate('a') '{to:Date}' toDate32('b')")
}
