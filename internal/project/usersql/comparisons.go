package usersql

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// dashedDay leaves out the texts that may be numbers, and the year 0000, which is rightly read as before all days.
	dashedDay  = regexp.MustCompile(`^[1-9]\d{3}-`)
	comparison = regexp.MustCompile(`^(?i:[=<>!]|BETWEEN|AND)$`)
	comparer   = regexp.MustCompile(`^(?i:[=<>!]|BETWEEN|IN|NOT|GLOBAL)$`)
	// addedToList matches in a column's name what was added for a list with no day.
	addedToList = regexp.MustCompile(`, '` + impossible + `[^']*'([)\]])`)
	startsQuery = regexp.MustCompile(`^(?i:SELECT|WITH)$`)
)

// comparesNoDay finds a literal such as '2024-02-31' in a comparison, where ClickHouse would read it as 2 March if the other side is a day.
func (all terms) comparesNoDay(at int) bool {
	if _, ok := all[at : at+1].noDayLiteral(); !ok {
		return false
	}
	return all.token(at+1) != ":" && (comparison.MatchString(all.token(at-1)) || comparison.MatchString(all.token(at+1)) && beforeOperand.MatchString(all.token(at-1)))
}

// isList tells whether a term has the values of an IN.
func (all terms) isList(at int) bool {
	return strings.EqualFold(all.token(at-1), "IN") && all[at].end != "" && !startsQuery.MatchString(all[at].inner.token(0))
}

// listsNoDay finds such a literal in the list of an IN.
func (all terms) listsNoDay(at int) (text string, ok bool) {
	if !all.isList(at) {
		return "", false
	}
	for _, element := range all[at].inner.arguments() {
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

// checkComparedNumber makes a number such as 20240305 fail if it is compared with a day or a time.
// The terms end in that number, or in the list of an IN, of which one number is enough. It gives the bytes that it has added.
func (all terms) checkComparedNumber(next string) (added int) {
	if len(next) == 1 && strings.Contains(".+-*/%:", next) { // the number is only a part of what is compared
		return 0
	}
	last := len(all) - 1
	numbers := []terms{all[last:]}
	if all.isList(last) {
		numbers = all[last].inner.arguments()
	}
	for _, n := range numbers {
		if len(n) == 1 && notSeconds.MatchString(n[0].token) {
			if operand := all.comparedWith(last); operand != nil {
				n[0].token = Unquoted.checking(n[0].token, "NOT "+fmt.Sprintf(ofFamily, operand, "Date"))
				added = len(n[0].token)
			}
			break
		}
	}
	return added
}

// comparedWith gives the operand on the left of the comparison that has a term on its right. It is nil if there is none, or its start is in doubt.
func (all terms) comparedWith(at int) terms {
	end := at
	for comparer.MatchString(all.token(end - 1)) {
		end--
	}
	if end == at || strings.EqualFold(all.token(at-1), "NOT") {
		return nil
	}
	if first := all.operandEndingAt(end - 1); first >= 0 && beforeOperand.MatchString(all.token(first-1)) {
		return all[first:end]
	}
	return nil
}
