package usersql

import (
	"fmt"
	"regexp"
	"strings"
)

// ClickHouse makes some day of text that names none: 1 March of 2024-02-30, and of 0000-00-00 the first day of 1900 or of this year.
// No setting stops that. So such text is made unreadable first, and the conversion then does what it does with any other junk.

// impossible is put before such a text. ClickHouse's error quotes the first ten characters.
const impossible = "impossible "

// respelling changes a text before it is read.
type respelling struct {
	pattern *regexp.Regexp
	by      string
}

var (
	readsText = regexp.MustCompile(`^(?:(?:toDate(?:32|Time(?:32|64)?)?|parseDateTime(?:32|64)?BestEffort(?:US)?)(?:Or(?:Null|Zero|Default))?|toUnixTimestamp|(?i:DATE|TIMESTAMP))$`)
	dayType   = regexp.MustCompile(`^(?i)(?:Nullable\s*\(\s*)?(?:Date(?:Time)?(?:32|64)?|TIMESTAMP)\b`)
	// numberOrQuery matches the start of a value that is left alone. A query without its own parentheses can only be a sole argument.
	numberOrQuery = regexp.MustCompile(`^(?:\d+|(?i:SELECT|WITH))$`)
	// readsSeconds matches the functions and types that may take 20240305 for a number of seconds.
	readsSeconds = regexp.MustCompile(`^(?i)(?:to|Nullable\s*\(\s*)?(?:DateTime|(?:Unix)?Timestamp)`)

	noSuchDay  = respelling{regexp.MustCompile(`^\s*(?:(?:` + impossibleDays(`\D`, `0?`) + `)|(?:` + impossibleDays(``, `0`) + `)(?:\d{6})?)(?:\D|$)`), impossible + "$0"}
	withDashes = []respelling{
		{regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$`), "$1-$2-$3 $4:$5:$6"},
		{regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)($|[ T]\d\d:)`), "$1-$2-$3$4"},
	}
)

// unlessText picks one of two conversions by the value's type. ClickHouse drops the other before it plans, so partitions can still be skipped.
// It may compute both for a constant, so the one for text must not fail for a value of another type.
const (
	isText     = "match(toTypeName(%[1]s), " + textType + ")"
	textType   = "'^[^,]*String[^,]*$'"
	unlessText = "if(" + isText + " = 0 AND %[4]s, %[2]s, %[3]s)"
	asText     = "if(" + isText + ", toString(%[1]s), '2000-01-01')"
)

var unlessTextInName = regexp.MustCompile(`^and\(equals\(match\(toTypeName\((?s:.*)` + regexp.QuoteMeta(textType))

// impossibleDays is a pattern for year, month and day, given those for what parts them and for a leading zero.
func impossibleDays(separator, zero string) string {
	const commonYear = `(?:\d\d(?:[02468][1235679]|[13579][01345789])|(?:[02468][1235679]|[13579][01345789])00)`
	days := []string{
		`0000/_/_`,
		`\d{4}/(?:~0|1[3-9]|[2-9]\d)/_`,
		`\d{4}/_/(?:~0|3[2-9]|[4-9]\d)`,
		`\d{4}/(?:(?:~[2469]|11)/31|~2/30)`,
		commonYear + `/~2/29`,
	}
	return strings.NewReplacer("/", separator, "~", zero, "_", `\d`+strings.Replace(zero, "0", `\d`, 1)).Replace(strings.Join(days, "|"))
}

func (c conversion) readsText() bool {
	return readsText.MatchString(c.function) || dayType.MatchString(c.typeName)
}

// readingRealDays spells a conversion that reads a text as the day that it names, or else not at all.
func (c conversion) readingRealDays() string {
	value := c.value.String()
	if len(c.value) == 1 && c.value[0].isDay || numberOrQuery.MatchString(c.value.token(0)) && !notSeconds.MatchString(c.value.token(0)) {
		return c.withRangeCheck()
	}
	respellings := []respelling{noSuchDay}
	if readsSeconds.MatchString(c.function + c.typeName) {
		respellings = append(respellings, withDashes...)
	}
	if text, ok := c.value.literal(); ok { // in some places only a literal may stand
		for _, r := range respellings {
			text = r.pattern.ReplaceAllString(text, r.by)
		}
		c.setValue("'" + text + "'")
		return c.withRangeCheck()
	}
	asWritten, text := c.withRangeCheck(), fmt.Sprintf(asText, value)
	for _, r := range respellings {
		text = fmt.Sprintf("replaceRegexpOne(%s, '%s', '%s')", text, strings.ReplaceAll(r.pattern.String(), `\`, `\\`), strings.ReplaceAll(r.by, "$", `\\`))
	}
	c.setValue(text)
	return fmt.Sprintf(unlessText, value, asWritten, c.withRangeCheck(), NotSeconds.unless(mayBeSeconds(value)))
}
