// Package usersql reads and rewrites the ClickHouse SQL that people write, without a store.
package usersql

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/decant-etl/decant/internal/project/values"
)

// Token matches a text, a quoted name, a comment, a word or a sign.
var Token = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\x60(?:[^\x60\\]|\\.)*\x60|‘[^’]*’|“[^”]*”|` + values.SQLComment + `|[\pL\pN_]+|\S`)

var (
	wordBeyondASCII = regexp.MustCompile(`^\w*[^\PL[:ascii:]]`)
	plainName       = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// IsComment tells a comment from the other tokens.
func IsComment(token string) bool {
	return len(token) > 1 && strings.ContainsRune("-/#", rune(token[0]))
}

// places gives the start and the end of each token that is not a comment.
func places(sql string) [][]int {
	return slices.DeleteFunc(Token.FindAllStringIndex(sql, -1), func(at []int) bool { return IsComment(sql[at[0]:at[1]]) })
}

// inDoubt finds SQL that may have a heredoc. It is not rewritten, since its words could be text. A dollar sign within a name begins none.
func inDoubt(sql string) bool {
	if !strings.Contains(sql, "$") {
		return false
	}
	endOfName := -1
	for _, at := range places(sql) {
		if token := sql[at[0]:at[1]]; token == "$" && at[0] != endOfName {
			return true
		} else if plainName.MatchString(token) {
			endOfName = at[1]
		}
	}
	return false
}

// QuoteNames puts bare words with letters beyond ASCII in backquotes, without which ClickHouse refuses them.
func QuoteNames(sql string) string {
	if !strings.ContainsFunc(sql, func(r rune) bool { return r > unicode.MaxASCII }) || inDoubt(sql) {
		return sql
	}
	return Token.ReplaceAllStringFunc(sql, func(token string) string {
		if wordBeyondASCII.MatchString(token) {
			return "`" + token + "`"
		}
		return token
	})
}
