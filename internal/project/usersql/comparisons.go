package usersql

import "regexp"

var (
	// dashedDay leaves out the texts that may be numbers, and the year 0000, which is rightly read as before all days.
	dashedDay  = regexp.MustCompile(`^[1-9]\d{3}-`)
	comparison = regexp.MustCompile(`^(?i:[=<>!]|BETWEEN|AND)$`)
)

// comparesNoDay finds a literal such as '2024-02-31' in a comparison, where ClickHouse would read it as 2 March if the other side is a day.
func (all terms) comparesNoDay(at int) bool {
	text, ok := all[at : at+1].literal()
	if !ok || !dashedDay.MatchString(text) || !noSuchDay.pattern.MatchString(text) {
		return false
	}
	return all.token(at+1) != ":" && (comparison.MatchString(all.token(at-1)) || comparison.MatchString(all.token(at+1)) && beforeOperand.MatchString(all.token(at-1)))
}

// ComparesNoDay tells whether SQL has such a literal, for which Runnable makes it fail if the other side is a day.
func ComparesNoDay(sql string) bool {
	all, _ := parse(sql)
	return all.anyComparesNoDay()
}

func (all terms) anyComparesNoDay() bool {
	for at, t := range all {
		if all.comparesNoDay(at) || t.inner.anyComparesNoDay() {
			return true
		}
	}
	return false
}
