package dated

import (
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// Day counts from 1970-01-01, as ClickHouse does.
type Day int32

const secondsInDay = 24 * 60 * 60

// NoEnd is the last day of an open version.
var NoEnd = DayOf(coltype.NoEnd)

// DayOf reads a date that Decant has written.
func DayOf(date string) Day {
	midnight, _ := time.Parse(time.DateOnly, date)
	return Day(midnight.Unix() / secondsInDay)
}

// Span is the days on which a version holds, both ends included.
type Span struct{ From, To Day }

func (s Span) covers(day Day) bool { return s.From <= day && day <= s.To }
