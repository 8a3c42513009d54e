package coltype

import (
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// Date is a day of the calendar, counted from 1970.
const Date Type = "date"

func init() {
	Register(Date, Temporal, func(Size) Definition {
		return Definition{
			Parse: parseDate,
			Canonical: func(v *Value) string {
				return time.Unix(v.Number(0).IntPart()*secondsPerDay, 0).UTC().Format(time.DateOnly)
			},
			Literal: func(text string, _ *time.Location) (string, bool) {
				day, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
				return day.Format(time.DateOnly), err == nil
			},
			Storage:    stored("Date32"),
			Layout:     LayoutInt32,
			Parquet:    parquet.Date,
			Normalise:  func(text string) string { return strings.TrimSuffix(text, " 00:00:00") },
			ConvertSQL: convertMoment,
		}
	})
}

var hasClock = typeProblem("cell.has_time_of_day")

func parseDate(p *Parser, text []byte) *Problem {
	m, wrong := p.readMoment(text)
	if wrong != nil {
		return wrong
	}
	if _, epoch := epochUnits[p.Format]; epoch && m.hasOffset {
		m.seconds += int64(p.offsetAt(m.seconds))
	}
	if m, wrong = p.fitRange(m); wrong != nil {
		return wrong
	} else if m.seconds%secondsPerDay != 0 || m.nanos != 0 {
		return hasClock
	}
	p.Value.SetInt(m.seconds / secondsPerDay)
	p.Value.Plain = len(text) == len(time.DateOnly) && isoDate(text) && p.Format == "" && p.Value.Open == 0
	return nil
}
