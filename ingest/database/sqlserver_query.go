package database

import (
	"regexp"
	"slices"
	"strings"
)

// nesting is a user's query, cut so that its body can stand in FROM. The rest goes before and after the whole statement.
type nesting struct{ before, body, after string }

func (n nesting) around(statement string) string { return n.before + statement + n.after }

// nestTransactSQL takes out of a query what SQL Server refuses in a derived table: WITH, OPTION, and an ORDER BY that picks no rows.
func nestTransactSQL(query string) (n nesting) {
	words := outerWords(query)
	index := func(texts ...string) int {
		return slices.IndexFunc(words, func(w word) bool { return slices.Contains(texts, w.text) })
	}
	start, end := 0, len(query)
	cutFrom := func(at int) { end, words = words[at].start, words[:at] }
	if len(words) > 0 && words[0].text == ";" {
		start, words = words[0].end, words[1:]
	}
	if last := len(words) - 1; last >= 0 && words[last].text == ";" {
		cutFrom(last)
	}
	if index("with") == 0 {
		for i, w := range words[:len(words)-1] {
			if next := words[i+1].text; w.text == "(" && next != "," && next != "as" {
				n.before, start, words = query[start:w.end]+"\n", w.end, words[i+1:]
				break
			}
		}
	}
	if at := index("option"); at >= 0 {
		n.after = "\n" + query[words[at].start:end]
		cutFrom(at)
	}
	if at := index("order"); at >= 0 {
		picks := index("top") >= 0 && index("union", "except", "intersect") < 0
		if !picks && !slices.ContainsFunc(words[at:], func(w word) bool { return w.text == "row" || w.text == "rows" || w.text == "for" }) {
			cutFrom(at)
		}
	}
	n.body = query[start:end]
	return n
}

// word is a token in lower case. All that stands in parentheses is the one word "(".
type word struct {
	text       string
	start, end int
}

var (
	transactToken = regexp.MustCompile(`^(?s:--[^\r\n]*|/\*|'(?:[^']|'')*'|"(?:[^"]|"")*"|\[(?:[^\]]|\]\])*\]|[\pL\pN_@#$]+|.)`)
	commentMarks  = regexp.MustCompile(`/\*|\*/`)
)

// outerWords lists the tokens of a statement, without its comments.
func outerWords(query string) (words []word) {
	for at, depth := 0, 0; at < len(query); {
		token, start := transactToken.FindString(query[at:]), at
		at += len(token)
		switch {
		case token == "/*":
			at = start + commentLength(query[start:])
		case strings.HasPrefix(token, "--"), strings.TrimSpace(token) == "":
		case depth == 0:
			words = append(words, word{strings.ToLower(token), start, at})
		default:
			words[len(words)-1].end = at
		}
		if token == "(" {
			depth++
		} else if token == ")" && depth > 0 {
			depth--
		}
	}
	return words
}

// commentLength measures a comment in /* and */, which may have others in it.
func commentLength(text string) int {
	depth := 0
	for _, mark := range commentMarks.FindAllStringIndex(text, -1) {
		if text[mark[0]] == '/' {
			depth++
		} else if depth--; depth == 0 {
			return mark[1]
		}
	}
	return len(text)
}
