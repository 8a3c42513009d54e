package coltype

import (
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

// NoStart and NoEnd are stored for the dates that sources write where a span is open. They are the ends of ClickHouse's range.
const (
	NoStart = "1900-01-01"
	NoEnd   = "2299-12-31"
)

var openAsTime = &Problem{"range", message.New("cell.open_end_as_time")}

// fitRange checks that a moment can be stored. One that stands for "no start" or "no end" becomes midnight of the day that is stored for that.
func (p *Parser) fitRange(m moment) (moment, *Problem) {
	if m.seconds >= firstSecond && m.seconds < endSecond {
		return m, nil
	}
	written := time.Unix(m.seconds, 0).UTC()
	// Parquet has the stored end as an instant in UTC, where it may fall on another day.
	if instant := m.seconds - int64(m.offset); m.hasOffset {
		if local := time.Unix(instant+int64(p.offsetAt(instant)), 0).UTC(); local.Format(time.DateTime) == NoEnd+" 00:00:00" {
			written = local
		}
	}
	day, stored := written.Format(time.DateOnly), NoEnd
	switch {
	case slices.Contains([]int{2999, 3000, 4712, 9999}, written.Year()) || day == NoEnd:
	// With a time of day, it is how Access and Excel write a time that has no date.
	case slices.Contains([]string{"0001-01-01", "1899-12-30", "1899-12-31"}, day) && m.seconds%secondsPerDay == 0:
		stored = NoStart
	default:
		return m, yearRange
	}
	if p.Bounded {
		return m, openAsTime
	}
	midnight, _ := time.Parse(time.DateOnly, stored)
	if !written.Equal(midnight) {
		p.Value.Repairs, p.Value.Open = p.Value.Repairs|RepairOpenEnd, written.Truncate(secondsPerDay*time.Second).Unix()/secondsPerDay
	}
	return moment{seconds: midnight.Unix()}, nil
}
