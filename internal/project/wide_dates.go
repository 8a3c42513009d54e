package project

import (
	"regexp"
	"slices"
	"strings"
)

// wideDates has the functions that give a day from 1970 to 2149 for any other, with those that hold all of Decant's days.
// No setting of ClickHouse keeps them from doing that to text.
var wideDates = map[string]string{"toDate": "toDate32", "toDateOrNull": "toDate32OrNull", "makeDate": "makeDate32"}

const dayCall = `(?:toDate(?:OrNull)?|makeDate|toMonday|toStartOf(?:Week|Month|Quarter|Year|ISOYear)|toLastDayOf(?:Week|Month))\s*\(`

var (
	callOrToken = regexp.MustCompile(dayCall + `|` + sqlToken.String())
	// noDay matches the start of what cannot be a day, after a minus sign.
	noDay = regexp.MustCompile(`^(?:\d|>$|(?i:interval)$|toInterval)`)
)

// Runnable is a user's SQL as ClickHouse gets it: with its names quoted, and its days in a type that holds them.
// ClickHouse cannot subtract that type, so SQL that may subtract days casts each back, which fails for one that does not fit.
// SQL that may have a heredoc or a # comment stays as it is, since its words could be text.
func Runnable(sql string) string {
	tokens := callOrToken.FindAllString(sql, -1)
	if !isPlain(tokens) {
		return sql
	}
	castBack := subtracts(tokens)
	var closers []string
	return QuoteNames(callOrToken.ReplaceAllStringFunc(sql, func(token string) string {
		name, opens := strings.CutSuffix(token, "(")
		if token == ")" && len(closers) > 0 {
			token, closers = closers[len(closers)-1], closers[:len(closers)-1]
		}
		if !opens || strings.HasPrefix(token, "--") {
			return token
		}
		if wide := wideDates[strings.TrimSpace(name)]; wide != "" {
			token = wide + "("
		}
		if closers = append(closers, ")"); castBack && name != "" {
			token, closers[len(closers)-1] = "toDate("+token, "))"
		}
		return token
	}))
}

func isPlain(tokens []string) bool {
	return !slices.Contains(tokens, "$") && !slices.Contains(tokens, "#")
}

func subtracts(tokens []string) bool {
	for i, token := range tokens {
		if token == "minus" || token == "-" && i+1 < len(tokens) && !noDay.MatchString(tokens[i+1]) {
			return true
		}
	}
	return false
}

// AsWritten gives back the name that a column without an alias would have had, were its query not made Runnable.
func AsWritten(sql, column string) string {
	if tokens := callOrToken.FindAllString(sql, -1); isPlain(tokens) && subtracts(tokens) {
		var casts []bool
		column = callOrToken.ReplaceAllStringFunc(column, func(token string) string {
			isCast := token == "toDate("
			if strings.HasSuffix(token, "(") {
				casts = append(casts, isCast)
			} else if token == ")" && len(casts) > 0 {
				isCast, casts = casts[len(casts)-1], casts[:len(casts)-1]
			}
			if isCast {
				return ""
			}
			return token
		})
	}
	for narrow, wide := range wideDates {
		if !strings.Contains(sql, wide) {
			column = strings.ReplaceAll(column, wide+"(", narrow+"(")
		}
	}
	return column
}
