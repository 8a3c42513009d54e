package ingest

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/ingest/internal/notation"
	"github.com/decant-etl/decant/ingest/internal/xlsx"
)

// The years that ClickHouse and its driver both carry exactly.
const firstYear, lastYear = 1900, 2261

const secondsPerDay = 86400

var (
	notDate       = typeProblem("not a date or time in a known spelling; declare its `format`, which may also be epoch, epoch_ms or excel")
	noSuchDate    = typeProblem("no such date or time")
	yearRange     = &problem{"range", fmt.Sprintf("outside the years %d to %d; if it stands for no date, list it in `nulls`", firstYear, lastYear)}
	dateAmbiguous = &problem{"ambiguous", "the order of day, month and year is ambiguous; declare the `format`, such as \"%d/%m/%Y\""}
	hasClock      = typeProblem("a date column would lose the time of day; make its type datetime")
	tooPrecise    = &problem{"scale", "finer than a microsecond; set `round: true`"}
	clockSkipped  = &problem{"ambiguous", "a clock change in the project's `timezone` skips this local time; give it an offset, or set the column's `clock_change` to earlier or later"}
	clockRepeated = &problem{"ambiguous", "a clock change in the project's `timezone` repeats this local time; give it an offset, or set the column's `clock_change` to earlier or later"}
)

// moment is a date and time as it was written.
type moment struct {
	// seconds counts from 1970 as if the wall clock were UTC.
	seconds   int64
	nanos     int
	offset    int
	hasOffset bool
}

// formatExcel is a spreadsheet's count of days, in a cell that is not shown as a date.
const formatExcel = "excel"

func (c *column) checkFormat() error {
	if _, epoch := notation.EpochUnits[c.Format]; epoch || c.Format == "" || c.Format == formatExcel {
		return nil
	}
	sample := time.Date(2024, time.November, 25, 0, 0, 0, 0, time.UTC)
	read, err := strftime.Parse(c.Format, strftime.Format(c.Format, sample))
	if err != nil {
		return fmt.Errorf("`format` cannot be used for reading: %w", err)
	}
	if read.Year() != sample.Year() || read.Month() != sample.Month() {
		return fmt.Errorf("`format` must be strftime with at least a year and a month, such as %q", "%d/%m/%Y")
	}
	return nil
}

// readMoment goes by the declared format. ISO 8601 is read as well, since it cannot be mistaken.
func (c *column) readMoment(text []byte) (moment, *problem) {
	if c.Format == "" {
		m, wrong := scanMoment(text)
		if wrong == notDate {
			return scanMoment([]byte(westernise(c.narrow(text))))
		}
		return m, wrong
	}
	written := c.narrow(text)
	if unit, epoch := notation.EpochUnits[c.Format]; epoch {
		if count, err := decimal.NewFromString(written); err == nil && len(written) < 40 && reasonable(count) {
			seconds := count.Shift(unit)
			if seconds.Abs().GreaterThan(decimal.New(1, 11)) {
				return moment{}, yearRange
			}
			return moment{seconds: seconds.Floor().IntPart(), nanos: int(seconds.Sub(seconds.Floor()).Shift(9).IntPart()), hasOffset: true}, nil
		}
	} else if c.Format == formatExcel {
		if serial, err := strconv.ParseFloat(strings.Replace(written, ",", ".", 1), 64); err == nil {
			if iso, ok := xlsx.AppendMoment(nil, serial); ok {
				return scanMoment(iso)
			}
		}
	} else if t, err := strftime.Parse(c.Format, written); err == nil {
		_, offset := t.Zone()
		return moment{t.Unix() + int64(offset), t.Nanosecond(), offset, strings.Contains(c.Format, "%z") || strings.Contains(c.Format, "%:z")}, nil
	} else if strings.Contains(err.Error(), "out of range") {
		return moment{}, noSuchDate
	}
	if len(written) >= len(time.DateOnly) && written[4] == '-' && written[7] == '-' && !strings.HasPrefix(c.Format, "%Y-%d") {
		return scanMoment([]byte(written))
	}
	return moment{}, typeProblem("not a date or time in the format " + c.Format)
}

func (c *column) parseDate(text []byte) *problem {
	m, wrong := c.readMoment(text)
	if wrong != nil {
		return wrong
	}
	if _, epoch := notation.EpochUnits[c.Format]; epoch && m.hasOffset {
		m.seconds += int64(c.zone.offsetAt(m.seconds))
	}
	switch {
	case !inRange(m.seconds):
		return yearRange
	case m.seconds%secondsPerDay != 0 || m.nanos != 0:
		return hasClock
	}
	c.value.setInt(m.seconds / secondsPerDay)
	c.value.plain = len(text) == len(time.DateOnly) && isoDate(text) && c.Format == ""
	return nil
}

func (c *column) parseDateTime(text []byte) *problem {
	m, wrong := c.readMoment(text)
	if wrong != nil {
		return wrong
	}
	if !inRange(m.seconds) {
		return yearRange
	}
	if !m.hasOffset {
		if m.offset, wrong = c.zone.offsetOfWallClock(m.seconds); wrong != nil {
			if c.ClockChange == "" {
				return wrong
			}
			m.offset, m.hasOffset = c.zone.offsetAtChange(m.seconds, c.ClockChange), true
			c.value.repairs |= repairClock
		}
	}
	if m.nanos%1000 != 0 {
		if !c.Round {
			return tooPrecise
		}
		c.value.repairs |= repairRound
	}
	c.value.setInt((m.seconds-int64(m.offset))*1e6 + int64(m.nanos+500)/1000)
	c.value.plain = len(text) == len(time.DateTime) && isoDate(text) && text[10] == ' ' && text[13] == ':' && text[16] == ':' &&
		!m.hasOffset && c.Format == "" && string(text[11:13]) != "24"
	return nil
}

func isoDate(text []byte) bool { return text[4] == '-' && text[7] == '-' && text[9]-'0' <= 9 }

var (
	firstSecond = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	endSecond   = time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

func inRange(seconds int64) bool { return seconds >= firstSecond && seconds < endSecond }
