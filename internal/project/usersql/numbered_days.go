package usersql

import (
	"fmt"
	"regexp"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// A Fault is why a check of numbers has failed. ClickHouse's error quotes it.
type Fault string

// Each has ten characters, which is what ClickHouse quotes of a text that it cannot read as a day.
const (
	// NoSuchDay is for numbers that name none from 1900 to 2299, of which ClickHouse makes 1 January 1970 or the start of the next month.
	NoSuchDay Fault = "not_a_date"
	// NotSeconds is for a number such as 20240305, of which toDate makes a day in 1970.
	NotSeconds Fault = "not_second"
	// Unquoted is for such a number where it is compared with a day or a time, as if it were seconds.
	Unquoted Fault = "not_quoted"
)

const startOfDemand = "toUInt8(toDate32(if(ifNull("

// unless is SQL that is true, or fails with the fault. Unlike throwIf, it is a constant if the condition is one.
func (f Fault) unless(condition string) string {
	return fmt.Sprintf("%s%s, 1), '2000-01-01', '%s')))", startOfDemand, condition, f)
}

// checking is a value that fails with the fault unless a condition holds.
func (f Fault) checking(value, condition string) string {
	return fmt.Sprintf("if(%s, %[2]s, %[2]s)", f.unless(condition), value)
}

const ofFamily = "match(toTypeName(%s), '^(?:Nullable.|LowCardinality.)*(?:%s)')"

var (
	notSeconds  = regexp.MustCompile(coltype.NotSeconds)
	takesParts  = regexp.MustCompile(`^(?i)makeDate(?:32|Time(?:64)?)?$`)
	takesDigits = regexp.MustCompile(`^(?i)YYYYMMDD(hhmmss)?ToDate(?:32|Time(?:64)?)?$`)
)

// mayBeSeconds is false for a number that is hardly meant so. For a value of any other type it is a constant.
func mayBeSeconds(value string) string {
	return fmt.Sprintf("NOT match(if(%s, toString(%s), ''), '%s')", fmt.Sprintf(ofFamily, value, "U?Int[0-9]|Float|Decimal"), value, coltype.NotSeconds)
}

// namesADay is the condition under which a call that makes a day of numbers gives the one that they name. It is empty for any other call.
func (c conversion) namesADay() string {
	switch digits := takesDigits.FindStringSubmatch(c.function); {
	case digits != nil && digits[1] == "":
		return fmt.Sprintf("toYYYYMMDD(YYYYMMDDToDate32(%[1]s)) = (%[1]s)", c.value)
	case digits != nil:
		return fmt.Sprintf("toYYYYMMDD(YYYYMMDDToDate32(%[1]s)) = %[1]s", fmt.Sprintf("intDiv(%s, 1000000)", c.value))
	case !takesParts.MatchString(c.function) || len(c.rest) == 0:
		return ""
	case len(c.rest) == 1: // a year, and a day of it
		return fmt.Sprintf("toYear(makeDate32(%[1]s, %[2]s)) * 1000 + toDayOfYear(makeDate32(%[1]s, %[2]s)) = (%[1]s) * 1000 + (%[2]s)", c.value, c.rest[0])
	}
	return fmt.Sprintf("toYYYYMMDD(makeDate32(%[1]s, %[2]s, %[3]s)) = (%[1]s) * 10000 + (%[2]s) * 100 + (%[3]s)", c.value, c.rest[0], c.rest[1])
}
