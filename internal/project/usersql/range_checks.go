package usersql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Given text or a number that Date or DateTime cannot hold, ClickHouse gives the nearest end of the type's range, under any setting.
// The wide types read text a little differently, and compute differently, so they cannot take the place of such a conversion.
// It stays as written. Only where it gives an end is the value read again in the wide type, and narrowed, which fails if it does not fit.
// Unlike throwIf, that leaves a constant a constant. The last second of DateTime is spared, since ClickHouse refuses to narrow it.
const (
	atAnEnd    = "ifNull(if(has([0, 65535], "
	wideNumber = ", nullIf(toInt64(%[2]s), 4294967295), 0), 0)"
	dayCheck   = "if(toUInt8(toDate(toDate32(" + atAnEnd + "toUInt32(%[1]s))" + wideNumber + "))), %[1]s, %[1]s)"
	// A day's midnight may wrap round instead, so all within 65,536 seconds of an end count.
	timeCheck = "if(toUInt8(toDateTime(toDateTime64(" + atAnEnd + "intDiv(toUInt32(%[1]s), 65536))" + wideNumber + ", 0))), %[1]s, %[1]s)"
)

var (
	rangeCheckInName = regexp.MustCompile(`^toUInt8\(toDate(?:Time)?\(toDate(?:32|Time64)\(` + regexp.QuoteMeta(atAnEnd))
	// withPlaces matches the functions that take a value, perhaps a number of places, and a zone. With no places, even most "64" ones give a DateTime.
	withPlaces = regexp.MustCompile(`^(toDateTime|parseDateTime|YYYYMMDDhhmmssToDateTime)(32|64)?((?:BestEffort(?:US)?)?)((?:Or(?:Null|Zero|Default))?)$`)
	narrowType = regexp.MustCompile(`^(?i)(?:Nullable\s*\(\s*)?(?:(Date)|(?:DateTime(?:32)?|TIMESTAMP)(?:\s*\(\s*('[^'\\]*')\s*\))?)\s*\)?$`)
)

// withRangeCheck spells a conversion that fails for a value that its type cannot hold.
func (c conversion) withRangeCheck() string {
	if check, wide := c.rangeCheck(); check != "" {
		return fmt.Sprintf(check, c.whole, wide)
	}
	return c.whole.String()
}

// rangeCheck gives the check that a conversion needs, if any, and the SQL that reads the same value in a wide type.
func (c conversion) rangeCheck() (check, wide string) {
	if c.function == "" {
		return wideCast(c.value.String(), c.typeName)
	}
	arguments := []string{c.value.String()}
	for _, argument := range c.rest {
		arguments = append(arguments, argument.String())
	}
	return wideCall(c.function, arguments)
}

func wideCall(name string, arguments []string) (check, wide string) {
	call := func(name string, arguments ...[]string) string {
		return name + "(" + strings.Join(slices.Concat(arguments...), ", ") + ")"
	}
	value, rest, onePlace := arguments[:1], arguments[1:], []string{"1"}
	switch {
	case strings.EqualFold(name, "DATE"):
		return dayCheck, call("toDate32", arguments)
	case name == "toDateOrZero", name == "toDateOrDefault":
		return wideCast(value[0], "Date")
	case name == "YYYYMMDDToDate":
		return dayCheck, call(name+"32", arguments)
	case name == "toUnixTimestamp", (name == "fromUnixTimestamp" || strings.EqualFold(name, "FROM_UNIXTIME")) && len(rest) == 0:
		return timeCheck, call("toDateTime64", value, onePlace, rest)
	case name == "makeDateTime" && len(arguments) >= 6:
		return timeCheck, call(name+"64", arguments[:6], []string{"0"}, onePlace, arguments[6:])
	case name == "parseDateTimeOrZero", name == "parseDateTimeInJodaSyntaxOrZero":
		if len(rest) == 0 { // the wide functions have another default format
			return timeCheck, call("toDateTime64OrZero", value, onePlace)
		}
		return timeCheck, call(strings.Replace(name, "Time", "Time64", 1), arguments)
	}
	parts := withPlaces.FindStringSubmatch(name)
	if parts == nil || parts[1] == "parseDateTime" && parts[3] == "" { // with a format, that refuses such a year by itself
		return "", ""
	}
	second := ""
	if len(rest) > 0 {
		second = rest[0]
	}
	hasPlaces := second != "" && strings.Trim(second, "0123456789") == ""
	switch {
	case second == "0" && (parts[2] == "" || parts[3]+parts[4] != ""):
		rest = rest[1:]
	case hasPlaces || parts[2] == "64":
		return "", ""
	}
	if parts[4] == "OrDefault" { // the default has the narrow type
		rest = slices.DeleteFunc(rest, func(argument string) bool { return !strings.HasPrefix(argument, "'") })
	}
	return timeCheck, call(parts[1]+"64"+parts[3]+parts[4], value, onePlace, rest)
}

func wideCast(value, name string) (check, wide string) {
	parts := narrowType.FindStringSubmatch(strings.TrimSpace(name))
	if parts == nil {
		return "", ""
	} else if parts[1] != "" {
		return dayCheck, "CAST(" + value + " AS Nullable(Date32))"
	}
	return timeCheck, "CAST(" + value + " AS Nullable(DateTime64(" + strings.TrimSuffix("1, "+parts[2], ", ") + ")))"
}
