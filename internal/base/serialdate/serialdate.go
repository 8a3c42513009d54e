// Package serialdate reads the counts of days that spreadsheets keep for dates and times.
package serialdate

import (
	"fmt"
	"math"
	"time"
)

const (
	millisPerDay = 86_400_000
	// lastSerial is the end of the year 9999.
	lastSerial = 2_958_466
)

// Style tells what a cell's number format shows.
type Style struct{ Date, Clock bool }

// Append writes a serial date of the 1900 or the 1904 system as ISO 8601, to the millisecond. It
// returns false for a number that is no date.
func (s Style) Append(out []byte, serial float64, date1904 bool) ([]byte, bool) {
	if !(serial >= 0 && serial < lastSerial) {
		return out, false
	}
	millis := int64(math.Round(serial * millisPerDay))
	// A time format on a whole date hides the date. On a small number it shows a duration.
	if days := int(millis / millisPerDay); s.Date && (days > 0 || !s.Clock) || days > 366 {
		out, millis = appendDay(out, days, date1904), millis%millisPerDay
		if millis == 0 && !s.Clock {
			return out, true
		}
		out = append(out, ' ')
	}
	out = fmt.Appendf(out, "%02d:%02d:%02d", millis/3_600_000, millis/60_000%60, millis/1000%60)
	if millis%1000 != 0 {
		out = fmt.Appendf(out, ".%03d", millis%1000)
	}
	return out, true
}

func appendDay(out []byte, days int, date1904 bool) []byte {
	switch {
	case date1904:
		days += 1462
	case days == 0: // shown so, and no date
		return append(out, "1900-01-00"...)
	case days == 60: // the 1900 system counts a leap day that never was
		return append(out, "1900-02-29"...)
	case days < 60:
		days++
	}
	return time.Date(1899, time.December, 30+days, 0, 0, 0, 0, time.UTC).AppendFormat(out, time.DateOnly)
}
