package usersql

import (
	"fmt"
	"regexp"
)

// Of numbers that name no day from 1900 to 2299, such as 0 or 99991231, ClickHouse makes 1 January 1970 or the start of the next month.
// So the day is turned back into numbers, and unless those are the same, a text that is no day is converted. As in the range checks, a constant stays one.
const (
	sameNumbers = "toUInt8(toDate32(if(ifNull("
	numberCheck = "if(" + sameNumbers + "%[2]s, 1), '2000-01-01', '" + impossible + "'))), %[1]s, %[1]s)"
)

// toDate and its like take 20240305 for seconds, and so give a day in 1970. Such a number may mean either, so it fails in the same way.
// unambiguous is otherwise true, and is a constant for a value of any other type.
const (
	digitsOfADay = `^(?:19|2[0-2]|99)[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])(?:[0-9]{6})?$`
	numberAsText = "if(match(toTypeName(%[1]s), '^(?:Nullable.|LowCardinality.)*(?:U?Int[0-9]|Float|Decimal)'), toString(%[1]s), '')"
	unambiguous  = "toUInt8(toDate32(if(ifNull(match(" + numberAsText + ", '" + digitsOfADay + "'), 0), 'ambiguous ', '2000-01-01')))"
)

var (
	spellsADay  = regexp.MustCompile(digitsOfADay)
	takesParts  = regexp.MustCompile(`^(?i)makeDate(?:32|Time(?:64)?)?$`)
	takesDigits = regexp.MustCompile(`^(?i)YYYYMMDD(hhmmss)?ToDate(?:32|Time(?:64)?)?$`)
)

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
