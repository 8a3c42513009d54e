package project

import (
	"regexp"
	"strings"
)

// wideDates has the functions that give a day from 1970 to 2149 for any other, with those that hold all of Decant's days.
// No setting of ClickHouse keeps them from doing that to text.
var wideDates = map[string]string{"toDate": "toDate32", "toDateOrNull": "toDate32OrNull", "makeDate": "makeDate32"}

var callOrToken = regexp.MustCompile(`(?:toDate|toDateOrNull|makeDate)\s*\(|` + sqlToken.String())

// Runnable is a user's SQL as ClickHouse gets it: with its names quoted, and its days in a type that holds them.
// SQL that may have a heredoc or a # comment stays as it is, since its words could be text.
func Runnable(sql string) string {
	plain := true
	widened := callOrToken.ReplaceAllStringFunc(sql, func(token string) string {
		plain = plain && token != "$" && token != "#"
		if name, isCall := strings.CutSuffix(token, "("); isCall && wideDates[strings.TrimSpace(name)] != "" {
			return wideDates[strings.TrimSpace(name)] + "("
		}
		return token
	})
	if !plain {
		return sql
	}
	return QuoteNames(widened)
}

// AsWritten gives back the name that a column without an alias would have had, were its query not made Runnable.
func AsWritten(sql, column string) string {
	for narrow, wide := range wideDates {
		if !strings.Contains(sql, wide) {
			column = strings.ReplaceAll(column, wide+"(", narrow+"(")
		}
	}
	return column
}
