package usersql

import "regexp"

// wideDays has the functions that give a day from 1970 to 2149 for any other, with those that hold all of Decant's days.
// No setting of ClickHouse keeps them from doing that to text.
var wideDays = map[string]string{"toDate": "toDate32", "toDateOrNull": "toDate32OrNull", "makeDate": "makeDate32"}

// ClickHouse subtracts only days of the narrow type, and a few functions take no others. The cast to that fails for a day that does not fit, and also
// for what lies beneath a null. So a null goes round it, and comes back by the addition.
const narrowed = "arrayMap(_day -> toDate(ifNull(_day, toDate32('1970-01-01'))) + 0 * toYear(_day), [%s])[-1]"

var (
	givesWideDay = regexp.MustCompile(`^(?:toDate(?:OrNull)?|makeDate|toMonday|toStartOf(?:Week|Month|Quarter|Year|ISOYear)|toLastDayOf(?:Week|Month))$`)
	takesNarrow  = regexp.MustCompile(`^(?:toDateOrDefault|accurateCastOrDefault|windowFunnel|(?:median|quantile)\w*)$`)
	givesNumber  = regexp.MustCompile(`^(?i:(?:count|sum|uniq|date_?diff|timestamp_?diff|toYYYY|toYear|toDayOf|toRelative|toU?Int|toFloat|toDecimal)\w*|` +
		`(?:to)?(?:year|quarter|month|week|day)|avg(?:If)?|age|extract|length|abs|round|floor|ceil)$`)
	number = regexp.MustCompile(`^\d+$`)
	// noDay matches the start of what cannot be a day, after a minus sign.
	noDay = regexp.MustCompile(`^(?:\d|>?$|(?i:interval)$|toInterval)`)
	// narrowedInName matches the cast as ClickHouse spells it in a column's name.
	narrowedInName = regexp.MustCompile(`arrayElement\(arrayMap\(lambda\(tuple\(_day\), .*?toYear\(_day\)\)\)\), \[(.*?)\]\), -1\)`)
)

// needsNarrow tells whether some parentheses, a call's or others, stand where ClickHouse takes only days of the narrow type.
func (all terms) needsNarrow(at int) bool {
	isMinus := func(at int) bool {
		return all.token(at) == "-" && !noDay.MatchString(all.token(at+1)) && (!number.MatchString(all.token(at-1)) || isSign(all.token(at-2)))
	}
	after := at + 1
	for isSign(all.token(after)) && number.MatchString(all.token(after+1)) { // toDate(a) + 1 - toDate(b)
		after += 2
	}
	return all.token(at) == "(" && (isMinus(after) || isMinus(at-1) || isMinus(at-2) && wordOrText.MatchString(all.token(at-1)) || takesNarrow.MatchString(all.function(at)))
}

func isSign(token string) bool { return token == "+" || token == "-" }

// passesDay tells whether a day within some brackets may be what they give.
func (all terms) passesDay(at int) bool { return !givesNumber.MatchString(all.function(at)) }

// function names the one whose arguments are at a place. Its parameters may stand between.
func (all terms) function(at int) string {
	if all.token(at-1) == "(" {
		return all.token(at - 2)
	}
	return all.token(at - 1)
}
