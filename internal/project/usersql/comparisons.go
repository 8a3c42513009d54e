package usersql

import (
	"regexp"
	"strings"
)

var (
	// dashedDay leaves out the texts that may be numbers, and the year 0000, which is rightly read as before all days.
	dashedDay   = regexp.MustCompile(`^[1-9]\d{3}-`)
	comparison  = regexp.MustCompile(`^(?i:[=<>!]|BETWEEN|AND)$`)
	startsQuery = regexp.MustCompile(`^(?i:SELECT|WITH)$`)
)

// comparesNoDay finds a literal such as '2024-02-31' in a comparison, where ClickHouse would read it as 2 March if the other side is a day.
func (all terms) comparesNoDay(at int) bool {
	if _, ok := all[at : at+1].noDayLiteral(); !ok {
		return false
	}
	return all.token(at+1) != ":" && (comparison.MatchString(all.token(at-1)) || comparison.MatchString(all.token(at+1)) && beforeOperand.MatchString(all.token(at-1)))
}

// listsNoDay finds such a literal in the list of an IN.
func (all terms) listsNoDay(at int) (text string, ok bool) {
	list := all[at].inner
	if !strings.EqualFold(all.token(at-1), "IN") || startsQuery.MatchString(list.token(0)) {
		return "", false
	}
	for _, element := range list.arguments() {
		if text, ok := element.noDayLiteral(); ok {
			return text, true
		}
	}
	return "", false
}

func (all terms) noDayLiteral() (text string, ok bool) {
	text, ok = all.literal()
	return text, ok && dashedDay.MatchString(text) && noSuchDay.pattern.MatchString(text)
}

// ComparesNoDay tells whether SQL has such a literal, for which Runnable makes it fail if the other side is a day.
func ComparesNoDay(sql string) bool {
	all, _ := parse(sql)
	return all.anyComparesNoDay()
}

func (all terms) anyComparesNoDay() bool {
	for at, t := range all {
		if _, listed := all.listsNoDay(at); listed || all.comparesNoDay(at) || t.inner.anyComparesNoDay() {
			return true
		}
	}
	return false
}
