package project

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
	atAnEnd    = "ifNull(if(has([0, 65535, 4294967295], "
	wideNumber = atAnEnd + "toUInt32(%[1]s)), nullIf(toInt64(%[2]s), 4294967295), 0), 0)"
	dayCheck   = "if(toUInt8(toDate(toDate32(" + wideNumber + "))), %[1]s, %[1]s)"
	timeCheck  = "if(toUInt8(toDateTime(toDateTime64(" + wideNumber + ", 0))), %[1]s, %[1]s)"
)

var (
	checkInName = regexp.MustCompile(`^toUInt8\(toDate(?:Time)?\(toDate(?:32|Time64)\(` + regexp.QuoteMeta(atAnEnd))
	// withPlaces matches the functions that take a value, perhaps a number of places, and a zone. With no places, even most "64" ones give a DateTime.
	withPlaces = regexp.MustCompile(`^(toDateTime|parseDateTime|YYYYMMDDhhmmssToDateTime)(32|64)?((?:BestEffort(?:US)?)?)((?:Or(?:Null|Zero|Default))?)$`)
	narrowType = regexp.MustCompile(`^(?i)(?:Nullable\s*\(\s*)?(?:(Date)|(?:DateTime(?:32)?|TIMESTAMP)(?:\s*\(\s*('[^'\\]*')\s*\))?)\s*\)?$`)
	castName   = regexp.MustCompile(`^(?:(?i:_?CAST)|accurateCast(?:OrNull|OrDefault)?)$`)
	wordOrText = regexp.MustCompile("^[\\pL_'\"`]")
	// beforeOperand matches what may stand before an operand, and is no part of it.
	beforeOperand = regexp.MustCompile(`^(?i:|[-+*/%,=<>|?]|AND|OR|NOT|BETWEEN|CASE|WHEN|THEN|ELSE|SELECT|DISTINCT|WITH|FROM|TO|ON|WHERE|BY|HAVING)$`)
)

// withRangeChecks makes the conversions to Date and DateTime fail for a value that those types cannot hold.
func withRangeChecks(sql string) string {
	return rewriteTerms(sql, func(sofar terms, next string) terms {
		last := len(sofar) - 1
		first, check, wide := last-1, "", ""
		if start, operand, name := castByColons(sofar); start >= 0 && next != "(" {
			first = start
			check, wide = wideCast(operand, name)
		} else if strings.HasPrefix(sofar.text(last), "'") && beforeOperand.MatchString(sofar.text(last-2)) { // DATE '2024-03-05'
			check, wide = wideCast(sofar.text(last), sofar.text(first))
		} else if sofar.inParentheses(last) && len(sofar[last].inner) > 0 {
			check, wide = wideCall(sofar.text(first), sofar[last])
		}
		if check == "" {
			return sofar
		}
		return sofar.replaced(first, fmt.Sprintf(check, sofar[first].text+sofar[first+1:].spaced(), wide))
	})
}

// withoutRangeChecks takes them out of a column's name.
func withoutRangeChecks(column string) string {
	return rewriteTerms(column, func(sofar terms, _ string) terms {
		last := len(sofar) - 1
		if arguments := sofar[last].arguments(); sofar.text(last-1) == "if" && len(arguments) == 3 && checkInName.MatchString(arguments[0]) {
			return sofar.replaced(last-1, arguments[1])
		}
		return sofar
	})
}

// wideCall gives the check that a call needs, if any, and the call that reads the same value in a wide type.
func wideCall(name string, parentheses term) (check, wide string) {
	arguments := parentheses.arguments()
	call := func(name string, arguments ...[]string) string {
		return name + "(" + strings.Join(slices.Concat(arguments...), ", ") + ")"
	}
	value, rest, onePlace := arguments[:1], arguments[1:], []string{"1"}
	switch {
	case castName.MatchString(name) && len(rest) > 0:
		return wideCast(value[0], strings.ReplaceAll(strings.ReplaceAll(unquoted(strings.TrimSpace(rest[0])), `\'`, "'"), "''", "'"))
	case castName.MatchString(name):
		for at, t := range slices.Backward(parentheses.inner) {
			if strings.EqualFold(t.text, "AS") {
				return wideCast(parentheses.inner[:at].String(), parentheses.inner[at+1:].String())
			}
		}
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
		second = strings.TrimSpace(rest[0])
	}
	hasPlaces := second != "" && strings.Trim(second, "0123456789") == ""
	switch {
	case second == "0" && (parts[2] == "" || parts[3]+parts[4] != ""):
		rest = rest[1:]
	case hasPlaces || parts[2] == "64":
		return "", ""
	}
	if parts[4] == "OrDefault" { // the default has the narrow type
		rest = slices.DeleteFunc(rest, func(argument string) bool { return !strings.HasPrefix(strings.TrimSpace(argument), "'") })
	}
	return timeCheck, call(parts[1]+"64"+parts[3]+parts[4], value, onePlace, rest)
}

func unquoted(text string) string {
	if len(text) < 2 || text[0] != '\'' {
		return ""
	}
	return text[1 : len(text)-1]
}

// wideCast is wideCall for a cast of a value to the type of this name.
func wideCast(value, name string) (check, wide string) {
	parts := narrowType.FindStringSubmatch(strings.TrimSpace(name))
	if parts == nil {
		return "", ""
	} else if parts[1] != "" {
		return dayCheck, "CAST(" + value + " AS Nullable(Date32))"
	}
	return timeCheck, "CAST(" + value + " AS Nullable(DateTime64(" + strings.TrimSuffix("1, "+parts[2], ", ") + ")))"
}

// castByColons reads OPERAND::TYPE at the end of some terms. It gives -1 for its start if there is none, or if it is in doubt.
func castByColons(sofar terms) (first int, operand, name string) {
	typeAt := len(sofar) - 1
	if sofar.inParentheses(typeAt) {
		typeAt--
	}
	if sofar.text(typeAt-1)+sofar.text(typeAt-2) != "::" {
		return -1, "", ""
	}
	first = typeAt - 3
	if sofar.inParentheses(first) && !beforeOperand.MatchString(sofar.text(first-1)) {
		first-- // a function's name
	}
	for sofar.text(first-1) == "." {
		first -= 2
	}
	if !beforeOperand.MatchString(sofar.text(first-1)) || !sofar.inParentheses(first) && !wordOrText.MatchString(sofar.text(first)) {
		return -1, "", ""
	}
	return first, sofar[first : typeAt-2].String(), sofar[typeAt:].String()
}
