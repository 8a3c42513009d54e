package coltype

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
	"github.com/shopspring/decimal"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/serialdate"
)

// The years that ClickHouse and its driver both carry exactly.
const firstYear, lastYear = 1900, 2261

const secondsPerDay = 86400

var (
	notDate       = typeProblem("cell.not_a_date")
	noSuchDate    = typeProblem("cell.no_such_date")
	yearRange     = &Problem{"range", message.New("cell.year_out_of_range", "first", firstYear, "last", lastYear)}
	dateAmbiguous = &Problem{"ambiguous", message.New("cell.date_ambiguous")}
	clockSkipped  = &Problem{"ambiguous", message.New("cell.clock_skipped")}
	clockRepeated = &Problem{"ambiguous", message.New("cell.clock_repeated")}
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

// epochUnits gives the power of ten that turns a count in each epoch `format` into seconds.
var epochUnits = map[string]int32{"%s": 0, "epoch": 0, "%Q": -3, "epoch_ms": -3}

// Tick is the unit of a format that counts from 1970, and 0 for any other.
func Tick(format string) time.Duration {
	if unit, epoch := epochUnits[format]; epoch {
		return time.Duration(math.Pow10(9 + int(unit)))
	}
	return 0
}

// CheckFormat refuses a format with which no date can be read.
func (p *Parser) CheckFormat() error {
	if _, epoch := epochUnits[p.Format]; epoch || p.Format == "" || p.Format == formatExcel {
		return nil
	}
	sample := time.Date(2024, time.November, 25, 0, 0, 0, 0, time.UTC)
	read, err := strftime.Parse(p.Format, strftime.Format(p.Format, sample))
	if err != nil {
		return message.Error("column.format_unreadable", "cause", err)
	}
	if read.Year() != sample.Year() || read.Month() != sample.Month() {
		return message.Error("column.format_incomplete", "example", "%d/%m/%Y")
	}
	return nil
}

// readMoment goes by the declared format. ISO 8601 is read as well, since it cannot be mistaken.
func (p *Parser) readMoment(text []byte) (moment, *Problem) {
	if p.Format == "" {
		m, wrong := scanMoment(text)
		if wrong == notDate {
			return scanMoment([]byte(westernise(p.narrow(text))))
		}
		return m, wrong
	}
	written := p.narrow(text)
	if unit, epoch := epochUnits[p.Format]; epoch {
		if count, err := decimal.NewFromString(written); err == nil && len(written) < 40 && Reasonable(count) {
			seconds := count.Shift(unit)
			if seconds.Abs().GreaterThan(decimal.New(1, 11)) {
				return moment{}, yearRange
			}
			return moment{seconds: seconds.Floor().IntPart(), nanos: int(seconds.Sub(seconds.Floor()).Shift(9).IntPart()), hasOffset: true}, nil
		}
	} else if p.Format == formatExcel {
		if serial, err := strconv.ParseFloat(strings.Replace(written, ",", ".", 1), 64); err == nil {
			if iso, ok := (serialdate.Style{Date: true}).Append(nil, serial, false); ok {
				return scanMoment(iso)
			}
		}
	} else if t, err := strftime.Parse(p.Format, written); err == nil {
		_, offset := t.Zone()
		return moment{t.Unix() + int64(offset), t.Nanosecond(), offset, strings.Contains(p.Format, "%z") || strings.Contains(p.Format, "%:z")}, nil
	} else if strings.Contains(err.Error(), "out of range") {
		return moment{}, noSuchDate
	}
	if len(written) >= len(time.DateOnly) && written[4] == '-' && written[7] == '-' && !strings.HasPrefix(p.Format, "%Y-%d") {
		return scanMoment([]byte(written))
	}
	return moment{}, typeProblem("cell.not_in_format", "format", p.Format)
}

func isoDate(text []byte) bool { return text[4] == '-' && text[7] == '-' && text[9]-'0' <= 9 }

var (
	firstSecond = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	endSecond   = time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

func inRange(seconds int64) bool { return seconds >= firstSecond && seconds < endSecond }

// convertMoment is ConvertSQL for dates and times.
func convertMoment(c Conversion) (value, exact string) {
	value = c.Cast(c.SQL)
	if c.Family != "String" {
		return value, fmt.Sprintf("toYear(%s) BETWEEN %d AND %d", value, firstYear, lastYear)
	}
	// ClickHouse would turn 30 February into 1 March; the day must read back as it was written.
	return value, fmt.Sprintf(`extractAll(left(toString(%s), 10), '0*(\\d+)') = arraySlice(extractAll(ifNull(%s, ''), '0*(\\d+)'), 1, 3)
			OR toString(toYYYYMMDD(%[1]s)) = %[2]s`, "assumeNotNull("+value+")", c.SQL)
}
