package coltype

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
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
	yearBC        = typeProblem("cell.year_bc")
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

// CheckFormat refuses a format with which no date can be read. Call it before the first cell.
func (p *Parser) CheckFormat() error {
	if _, epoch := epochUnits[p.Format]; epoch || p.Format == "" || p.Format == formatExcel {
		return nil
	}
	sample := time.Date(2024, time.November, 25, 0, 0, 0, 0, time.UTC)
	format := p.Format
	if m := writtenYear.FindStringSubmatch(format); m != nil {
		p.year, p.yearless = m[1]+m[2], strings.Replace(format, m[0], "", 1)
		format = "%Y " + p.yearless
	}
	read, err := strftime.Parse(format, strftime.Format(format, sample))
	if err != nil {
		return message.Error("column.format_unreadable", "cause", err)
	}
	if read.Year() != sample.Year() || read.Month() != sample.Month() {
		return message.Error("column.format_incomplete", "example", "%d/%m/%Y")
	}
	return nil
}

// beforeChrist matches a year BC as Oracle and PostgreSQL spell it.
var beforeChrist = regexp.MustCompile(`^(?:-\d{4}-\d\d-\d\d|\d{4}-\d\d-\d\d.* BC$)`)

func (p *Parser) readMoment(text []byte) (moment, *Problem) {
	m, wrong := p.readInFormat(text)
	if wrong != nil && beforeChrist.Match(text) {
		return m, yearBC
	}
	return m, wrong
}

// readInFormat goes by the declared format. ISO 8601 is read as well, since it cannot be mistaken.
func (p *Parser) readInFormat(text []byte) (moment, *Problem) {
	if p.Format == "" {
		m, wrong := scanMoment(text, p.Century)
		if wrong == notDate {
			return scanMoment([]byte(westernise(p.narrow(text))), p.Century)
		}
		return m, wrong
	}
	written := p.narrow(text)
	iso := len(written) >= len(time.DateOnly) && written[4] == '-' && written[7] == '-' && !strings.HasPrefix(p.Format, "%Y-%d")
	if unit, epoch := epochUnits[p.Format]; epoch {
		if count, err := decimal.NewFromString(written); err == nil && len(written) < 40 && Reasonable(count) {
			seconds := count.Shift(unit)
			if seconds.Abs().GreaterThan(decimal.New(3, 11)) {
				return moment{}, yearRange
			}
			return moment{seconds: seconds.Floor().IntPart(), nanos: int(seconds.Sub(seconds.Floor()).Shift(9).IntPart()), hasOffset: true}, nil
		}
	} else if p.Format == formatExcel {
		if serial, err := strconv.ParseFloat(strings.Replace(written, ",", ".", 1), 64); err == nil {
			if day, ok := (serialdate.Style{Date: true}).Append(nil, serial, false); ok {
				return scanMoment(day, 0)
			}
		}
	} else if t, err := p.parseFormat(written); err == nil {
		return p.momentOf(t)
	} else if strings.Contains(err.Error(), "out of range") && !iso {
		return moment{}, noSuchDate
	}
	if iso {
		return scanMoment([]byte(written), p.Century)
	}
	return moment{}, typeProblem("cell.not_in_format", "format", p.Format)
}

// writtenYear is a year that a format spells out, with what parts it from the rest.
var writtenYear = regexp.MustCompile(`^((?:19|2\d)\d\d)[-/., 年]*|[-/., ]+((?:19|2\d)\d\d)\b`)

// parseFormat gives a date without a year the one that the format spells out.
func (p *Parser) parseFormat(text string) (time.Time, error) {
	if p.year != "" {
		return strftime.Parse("%Y "+p.yearless, p.year+" "+text)
	}
	return strftime.Parse(p.Format, text)
}

func (p *Parser) momentOf(t time.Time) (moment, *Problem) {
	if strings.Contains(p.Format, "%y") || strings.Contains(p.Format, "%D") || strings.Contains(p.Format, "%x") {
		year, wrong := wholeYear(t.Year()%100, p.Century)
		moved := t.AddDate(year-t.Year(), 0, 0)
		if wrong != nil || moved.Day() != t.Day() {
			return moment{}, cmp.Or(wrong, noSuchDate)
		}
		t = moved
	}
	_, offset := t.Zone()
	return moment{t.Unix() + int64(offset), t.Nanosecond(), offset, strings.Contains(p.Format, "%z") || strings.Contains(p.Format, "%:z")}, nil
}

func isoDate(text []byte) bool { return text[4] == '-' && text[7] == '-' && text[9]-'0' <= 9 }

var (
	firstSecond = time.Date(firstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	endSecond   = time.Date(lastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

// NotSeconds is a pattern for the numbers that people seldom mean as seconds, as ClickHouse reads them: the digits of a day, and those of a time or of milliseconds.
// No midnight is among the first, since it ends in 00.
const NotSeconds = `^(?:[0-9]{4}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])|99999999|-?[0-9]{12,})$`

// convertMoment is ConvertSQL for dates and times.
func convertMoment(c Conversion) (value, exact string) {
	value = c.Cast(c.SQL)
	if c.Family != "String" {
		exact = fmt.Sprintf("toYear(%s) BETWEEN %d AND %d", value, firstYear, lastYear)
		if !c.Bounded {
			exact += fmt.Sprintf(" OR toDate32(%s) = '%s'", value, NoEnd)
		}
		if !strings.HasPrefix(c.Family, "Date") && c.Family != "FixedString" {
			exact = fmt.Sprintf("(%s) AND NOT match(toString(%s), '%s')", exact, c.SQL, NotSeconds)
		}
		return value, exact
	}
	// ClickHouse would turn 30 February into 1 March; the day must read back as it was written.
	return value, fmt.Sprintf(`extractAll(left(toString(%s), 10), '0*(\\d+)') = arraySlice(extractAll(ifNull(%s, ''), '0*(\\d+)'), 1, 3)
			OR toString(toYYYYMMDD(%[1]s)) = %[2]s`, "assumeNotNull("+value+")", c.SQL)
}
