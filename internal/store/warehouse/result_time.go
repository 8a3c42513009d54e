package warehouse

import (
	"math"
	"regexp"
	"strconv"
	"time"
)

var timeType = regexp.MustCompile(`DateTime(?:64\((\d))?`)

// tickOf is the finest step of the times in a type, and 0 if it has none.
func tickOf(typeName string) (tick time.Duration) {
	for _, found := range timeType.FindAllStringSubmatch(typeName, -1) {
		places, _ := strconv.Atoi(found[1])
		if step := time.Second / time.Duration(math.Pow10(places)); tick == 0 || step < tick {
			tick = step
		}
	}
	return tick
}

// unwrapped mends a time from the driver, which counts in nanoseconds and so wraps round every 584 years.
// Each turn moves the time off its ticks, which tells how many there were.
func unwrapped(t time.Time, tick time.Duration) time.Time {
	const turnSeconds, turnNanos = 1 << 64 / 1_000_000_000, 1 << 64 % 1_000_000_000
	for _, turns := range [...]int64{0, 1, -1, 2, -2, 3, -3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14} { // the years 0 to 9999, the nearest first
		if nanos := int64(t.Nanosecond()) + turns*turnNanos; nanos%int64(tick) == 0 {
			return time.Unix(t.Unix()+turns*turnSeconds, nanos)
		}
	}
	return t
}
