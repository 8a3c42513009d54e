package ddl

import (
	"slices"
	"strings"
)

// tokens is a statement, or what is left of it to read.
type tokens []token

// at gives the zero token past the end.
func (ts tokens) at(i int) token {
	if i < len(ts) {
		return ts[i]
	}
	return token{}
}

// starts tells whether these words come next.
func (ts tokens) starts(phrase string) bool {
	i := 0
	for text := range strings.SplitSeq(phrase, " ") {
		if !ts.at(i).is(text) {
			return false
		}
		i++
	}
	return true
}

// take passes the first of the phrases that comes next.
func (ts *tokens) take(phrases ...string) bool {
	at := slices.IndexFunc(phrases, ts.starts)
	if at >= 0 {
		*ts = (*ts)[strings.Count(phrases[at], " ")+1:]
	}
	return at >= 0
}

func (ts *tokens) next() token {
	first := ts.at(0)
	*ts = (*ts)[min(1, len(*ts)):]
	return first
}

// value reads a string or a word, after an equals sign if there is one.
func (ts *tokens) value() string {
	ts.take("=")
	if ts.at(1).kind == quoted {
		ts.take("n", "_utf8", "_utf8mb4")
	}
	return ts.next().text
}

// path reads a name and those that qualify it. DB2 pads them with spaces, and Hive puts them all in one quote.
func (ts *tokens) path() (parts []string) {
	for ok := true; ok && len(*ts) > 0 && ts.at(0).kind != sign; ok = ts.take(".") {
		for part := range strings.SplitSeq(ts.next().text, ".") {
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	return parts
}

// group reads what is in the brackets that come next.
func (ts *tokens) group() (inner tokens, closed bool) {
	if !ts.starts("(") {
		return nil, false
	}
	depth := 0
	for i, t := range *ts {
		if depth += t.nesting(); depth == 0 {
			inner, *ts = (*ts)[1:i], (*ts)[i+1:]
			return inner, true
		}
	}
	*ts = nil
	return nil, false
}

// skip passes a token, or a group.
func (ts *tokens) skip() {
	if _, closed := ts.group(); !closed {
		ts.next()
	}
}

// items splits a list at the commas outside brackets, and outside Hive's map<…, …>. An item keeps its comma's remark.
func (ts tokens) items() (items []tokens) {
	depth, angles, start := 0, 0, 0
	for i, t := range ts {
		switch depth += t.nesting(); {
		case depth > 0:
		case t.is("<"):
			angles++
		case t.is(">") && angles > 0:
			angles--
		case t.is(",") && angles == 0:
			if i > start && t.remark != "" {
				ts[i-1].remark = t.remark
			}
			items, start = append(items, ts[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(items, ts[start:]), func(item tokens) bool { return len(item) == 0 })
}

// statements also ends one where the next plainly starts, since pasted layouts often lack semicolons.
func (ts tokens) statements() (all []tokens) {
	depth, start := 0, 0
	for i, t := range ts {
		switch rest := ts[i:]; {
		case t.is(";"):
			all, start, depth = append(all, ts[start:i]), i+1, 0
		case depth == 0 && t.is("create") || slices.ContainsFunc([]string{"create table", "alter table", "comment on", "drop table"}, rest.starts):
			all, start, depth = append(all, ts[start:i]), i, 0
		default:
			depth = max(0, depth+t.nesting())
		}
	}
	return append(all, ts[start:])
}
