package usersql

// term is a token of SQL, or a pair of brackets with all that they hold.
type term struct {
	// space is what stands before it, with any comments.
	space string
	// token is the opening bracket, if it is a pair. Then end is the closing one, with the space before it.
	token, end string
	inner      terms
	// isDay is set for a conversion that has been rewritten, which gives a day or a time.
	isDay bool
}

type terms []term

// parse is not ok for SQL with a bracket that is never closed. The last term is empty, and has the space at the end.
func parse(sql string) (all terms, ok bool) {
	var open []terms
	end := 0
	for _, at := range places(sql) {
		t := term{space: sql[end:at[0]], token: sql[at[0]:at[1]]}
		switch end = at[1]; {
		case t.token == "(" || t.token == "[":
			open, all = append(open, append(all, t)), nil
		case (t.token == ")" || t.token == "]") && len(open) > 0:
			outer := open[len(open)-1]
			outer[len(outer)-1].inner, outer[len(outer)-1].end = all, t.space+t.token
			open, all = open[:len(open)-1], outer
		default:
			all = append(all, t)
		}
	}
	return append(all, term{space: sql[end:]}), len(open) == 0
}

// String leaves out the space before the first term.
func (all terms) String() string {
	if len(all) == 0 {
		return ""
	}
	return all.spaced()[len(all[0].space):]
}

func (all terms) spaced() string { return string(all.appendTo(nil)) }

func (all terms) appendTo(text []byte) []byte {
	for _, t := range all {
		text = append(t.inner.appendTo(append(append(text, t.space...), t.token...)), t.end...)
	}
	return text
}

// token is that of the term at a place, and empty beyond the ends.
func (all terms) token(at int) string {
	if at < 0 || at >= len(all) {
		return ""
	}
	return all[at].token
}

// arguments splits terms at their commas. Each part shares its terms with the whole.
func (all terms) arguments() (arguments []terms) {
	start := 0
	for at, t := range all {
		if t.token == "," {
			arguments, start = append(arguments, all[start:at]), at+1
		}
	}
	return append(arguments, all[start:])
}

// replaced puts one term in the place of all from first on.
func (all terms) replaced(first int, by term) terms {
	by.space = all[first].space
	return append(all[:first], by)
}

// literal is what the terms say, if they are one quoted text.
func (all terms) literal() (text string, ok bool) {
	if len(all) != 1 || len(all[0].token) < 2 || all[0].token[0] != '\'' {
		return "", false
	}
	return all[0].token[1 : len(all[0].token)-1], true
}
