package usersql

import "regexp"

// wideDays has the functions that give a day from 1970 to 2149 for any other, with those that hold all of Decant's days.
// No setting of ClickHouse keeps them from doing that to text.
var wideDays = map[string]string{"toDate": "toDate32", "toDateOrNull": "toDate32OrNull", "makeDate": "makeDate32"}

// ClickHouse subtracts only days of the narrow type. The cast to that fails for a day that does not fit, and also
// for what lies beneath a null. So a null goes round it, and comes back by the addition.
const narrowed = "arrayMap(_day -> toDate(ifNull(_day, toDate32('1970-01-01'))) + 0 * toYear(_day), [%s])[-1]"

var (
	givesWideDay = regexp.MustCompile(`^(?:toDate(?:OrNull)?|makeDate|toMonday|toStartOf(?:Week|Month|Quarter|Year|ISOYear)|toLastDayOf(?:Week|Month))$`)
	// noDay matches the start of what cannot be a day, after a minus sign.
	noDay = regexp.MustCompile(`^(?:\d|>?$|(?i:interval)$|toInterval)`)
	// narrowedInName matches the cast as ClickHouse spells it in a column's name.
	narrowedInName = regexp.MustCompile(`arrayElement\(arrayMap\(lambda\(tuple\(_day\), .*?toYear\(_day\)\)\)\), \[(.*?)\]\), -1\)`)
)

// subtracted tells whether a call's parentheses, or others, stand beside a minus sign that may be between days.
func (all terms) subtracted(at int) bool {
	isMinus := func(at int) bool { return all.token(at) == "-" && !noDay.MatchString(all.token(at+1)) }
	return all.token(at) == "(" && (isMinus(at+1) || isMinus(at-1) || isMinus(at-2) && wordOrText.MatchString(all.token(at-1)))
}
