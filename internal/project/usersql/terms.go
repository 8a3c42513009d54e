package project

import "strings"

// term is a token of SQL, or a pair of brackets with all that they hold.
type term struct {
	// space is what stands before it.
	space, text string
	inner       terms
}

type terms []term

func (all terms) String() string { return strings.TrimLeft(all.spaced(), " ") }

func (all terms) spaced() string {
	var text strings.Builder
	for _, t := range all {
		text.WriteString(t.space + t.text)
	}
	return text.String()
}

// text is that of the term at a place, and empty beyond the ends.
func (all terms) text(at int) string {
	if at < 0 || at >= len(all) {
		return ""
	}
	return all[at].text
}

func (all terms) inParentheses(at int) bool { return strings.HasPrefix(all.text(at), "(") }

// arguments splits what a pair of parentheses holds at its commas.
func (t term) arguments() (arguments []string) {
	start := 0
	for at, inner := range t.inner {
		if inner.text == "," {
			arguments, start = append(arguments, t.inner[start:at].String()), at+1
		}
	}
	return append(arguments, t.inner[start:].String())
}

// rewriteTerms offers rewrite the terms so far within the same brackets, after each new one, from the innermost outwards.
// It gets the text of the next term too. Comments count as space, and SQL with a bracket that is never closed stays as it is.
func rewriteTerms(sql string, rewrite func(sofar terms, next string) terms) string {
	var tokens terms
	end := 0
	for _, place := range sqlToken.FindAllStringIndex(sql, -1) {
		if token := sql[place[0]:place[1]]; !strings.HasPrefix(token, "--") && !strings.HasPrefix(token, "/*") {
			tokens, end = append(tokens, term{space: sql[end:place[0]], text: token}), place[1]
		}
	}
	open, sofar := []terms(nil), terms(nil)
	for at, token := range tokens {
		if token.text == "(" || token.text == "[" {
			open, sofar = append(open, append(sofar, token)), nil
			continue
		} else if last := len(open) - 1; (token.text == ")" || token.text == "]") && last >= 0 {
			outer := open[last]
			first := outer[len(outer)-1]
			token = term{first.space, first.text + sofar.spaced() + token.space + token.text, sofar}
			open, sofar = open[:last], outer[:len(outer)-1]
		}
		sofar = rewrite(append(sofar, token), tokens.text(at+1))
	}
	if len(open) > 0 {
		return sql
	}
	return sofar.spaced() + sql[end:]
}

// replaced puts one term in the place of all from first on.
func (all terms) replaced(first int, text string) terms {
	return append(all[:first], term{space: all[first].space, text: text})
}
