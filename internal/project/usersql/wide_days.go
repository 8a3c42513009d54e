package project

import (
	"regexp"
	"slices"
	"strings"
)

// wideDates has the functions that give a day from 1970 to 2149 for any other, with those that hold all of Decant's days.
// No setting of ClickHouse keeps them from doing that to text.
var wideDates = map[string]string{"toDate": "toDate32", "toDateOrNull": "toDate32OrNull", "makeDate": "makeDate32"}

// ClickHouse subtracts only days of the narrow type. The cast to that fails for a day that does not fit, and also
// for what lies beneath a null. So a null goes round it, and comes back by the addition.
const (
	beforeCast = "arrayMap(_day -> toDate(ifNull(_day, toDate32('1970-01-01'))) + 0 * toYear(_day), ["
	afterCast  = "])[-1]"
)

var (
	callOrToken = regexp.MustCompile(`(?:toDate(?:OrNull)?|makeDate|toMonday|toStartOf(?:Week|Month|Quarter|Year|ISOYear)|toLastDayOf(?:Week|Month))\s*\(|` + sqlToken.String())
	// noDay matches the start of what cannot be a day, after a minus sign.
	noDay = regexp.MustCompile(`^(?:\d|>$|(?i:interval)$|toInterval)`)
	// castInName matches the cast as ClickHouse spells it in a column's name.
	castInName = regexp.MustCompile(`arrayElement\(arrayMap\(lambda\(tuple\(_day\), .*?toYear\(_day\)\)\)\), \[(.*?)\]\), -1\)`)
)

// Runnable is a user's SQL as ClickHouse gets it: with its names quoted, and its days in a type that holds them, or else checked.
// SQL that may have a heredoc or a # comment stays as it is, since its words could be text.
func Runnable(sql string) string {
	tokens := callOrToken.FindAllString(sql, -1)
	if slices.Contains(tokens, "$") || slices.Contains(tokens, "#") {
		return sql
	}
	partners := parentheses(tokens)
	inOperand := operandsOfMinus(tokens, partners)
	for at, token := range tokens {
		if name := strings.TrimSpace(strings.TrimSuffix(token, "(")); opens(token) && name != "" {
			if wide := wideDates[name]; wide != "" {
				tokens[at] = wide + "("
			}
			if end, closed := partners[at]; closed && inOperand[at] {
				tokens[at], tokens[end] = beforeCast+tokens[at], ")"+afterCast
			}
		}
	}
	return QuoteNames(withRangeChecks(callOrToken.ReplaceAllStringFunc(sql, func(string) (next string) {
		next, tokens = tokens[0], tokens[1:]
		return next
	})))
}

func opens(token string) bool {
	return strings.HasSuffix(token, "(") && !strings.HasPrefix(token, "--")
}

// parentheses gives the place of each one's partner.
func parentheses(tokens []string) map[int]int {
	partners, open := map[int]int{}, []int(nil)
	for at, token := range tokens {
		if opens(token) {
			open = append(open, at)
		} else if last := len(open) - 1; token == ")" && last >= 0 {
			partners[at], partners[open[last]], open = open[last], at, open[:last]
		}
	}
	return partners
}

// operandsOfMinus marks the tokens of the calls on both sides of each minus sign that may stand between days.
func operandsOfMinus(tokens []string, partners map[int]int) []bool {
	marked := make([]bool, len(tokens))
	for at, token := range tokens {
		if token != "-" || at+1 == len(tokens) || noDay.MatchString(tokens[at+1]) {
			continue
		}
		first, last := at, max(at, partners[at+1])
		if start, closes := partners[at-1]; closes && start < at {
			first = start
		}
		if last == at && at+2 < len(tokens) && tokens[at+2] == "(" {
			last = partners[at+2]
		}
		for i := first; i <= last; i++ {
			marked[i] = true
		}
	}
	return marked
}

// AsWritten gives back the name that a column without an alias would have had, were its query not made Runnable.
func AsWritten(sql, column string) string {
	column = withoutRangeChecks(column)
	for castInName.MatchString(column) {
		column = castInName.ReplaceAllString(column, "$1")
	}
	for narrow, wide := range wideDates {
		if !strings.Contains(sql, wide) {
			column = strings.ReplaceAll(column, wide+"(", narrow+"(")
		}
	}
	return column
}
