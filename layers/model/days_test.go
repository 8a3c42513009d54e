package model

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/store/control"
)

func TestDaysAreASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func() (numbers []int) {
		for range random.IntN(12) {
			numbers = append(numbers, random.IntN(20))
		}
		return numbers
	}
	where := func(has func(day int) bool) days {
		var numbers []int
		for day := -5; day < 25; day++ {
			if has(day) {
				numbers = append(numbers, day)
			}
		}
		return daysOf(numbers...)
	}
	for range 500 {
		a, b := some(), some()
		inA, inB := func(day int) bool { return slices.Contains(a, day) }, func(day int) bool { return slices.Contains(b, day) }
		assert.DeepEqual(t, daysOf(a...).with(daysOf(b...)), where(func(day int) bool { return inA(day) || inB(day) }))
		assert.DeepEqual(t, daysOf(a...).without(daysOf(b...)), where(func(day int) bool { return inA(day) && !inB(day) }))
		assert.DeepEqual(t, daysOf(a...).within(daysOf(b...)), where(func(day int) bool { return inA(day) && inB(day) }))
		assert.DeepEqual(t, daysOf(a...).widened(2, 1), where(func(day int) bool { return inA(day+2) || inA(day+1) || inA(day) || inA(day-1) }))
	}
}

func TestDaysAreSpeltAsRanges(t *testing.T) {
	february := daysIn([]control.Month{202402})
	assert.Equal(t, february.with(daysOf(0)).String(), "1970-01-01, 2024-02-01 to 2024-02-29")
	assert.Equal(t, february.complement().String(), "the days up to 2024-01-31, the days from 2024-03-01")
	assert.Equal(t, allDays.widened(9, 9).String(), "all days")
}
