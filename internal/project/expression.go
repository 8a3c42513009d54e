package project

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/project/values"
)

// Expression is ClickHouse SQL that a user wrote.
type Expression struct {
	Text string   `json:"text"`
	At   Position `json:"-"`
}

// UnmarshalYAML reads the expression's text.
func (e *Expression) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return nodeError(node, message.Error("expression.unquoted"))
	}
	e.Text = strings.TrimSpace(node.Value)
	return nil
}

// Empty tells whether the expression was left out.
func (e Expression) Empty() bool { return e.Text == "" }

// SQL is the expression as one operand. The line break ends any comment in it.
func (e Expression) SQL() string { return "(" + usersql.Runnable(e.Text) + "\n)" }

// Names lists the words that may be columns: all but text, comments and the names of functions.
func (e Expression) Names() []string {
	var names []string
	tokens := usersql.Token.FindAllString(e.Text, -1)
	for i, token := range tokens {
		if name := strings.Trim(token, "\"`“”"); name != token {
			names = append(names, name)
		} else if namePattern.MatchString(token) && (i+1 == len(tokens) || tokens[i+1] != "(") {
			names = append(names, token)
		}
	}
	return names
}

// check makes sure that the text cannot reach outside the parentheses that SQL puts around it.
func (e *Expression) check(d *document, path string) {
	e.At = d.at(path)
	if e.Empty() {
		d.fail(path, "expression.missing")
	}
	if name := values.Unfilled(e.Text); name != "" {
		d.fail(path, "values.missing", "name", name, "file", values.File)
	}
	tokens, depth := usersql.Token.FindAllString(e.Text, -1), 0
	for _, token := range tokens {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		case "'", `"`, "`", ";":
			d.fail(path, "expression.stray", "token", token)
			return
		}
		if depth < 0 {
			break
		}
	}
	if depth != 0 {
		d.fail(path, "expression.unbalanced")
	} else if barsJoinComparisons(tokens) {
		d.fail(path, "expression.double_bar")
	}
}

// barsJoinComparisons finds || where OR is meant. ClickHouse reads a = 1 || b = 2 as (a = concat(1, b)) = 2,
// and then fails only when it meets a row, or is false for all.
func barsJoinComparisons(tokens []string) bool {
	// operand is what has come since the last AND, comma or the like, at one depth of brackets.
	type operand struct{ compared, barred, between bool }
	open, before := []operand{{}}, ""
	for _, token := range tokens {
		now := &open[len(open)-1]
		switch token = strings.ToUpper(token); token {
		case "SELECT", "$": // a query has more keywords than these, and a heredoc any word
			return false
		case "(", "[":
			open = append(open, operand{})
		case ")", "]":
			open = open[:max(1, len(open)-1)]
		case "AND":
			*now = operand{compared: now.between}
		case "OR", ",", "?", ":", "WHEN", "THEN", "ELSE", "END":
			*now = operand{}
		case "|":
			now.barred = now.compared
		case "=", "<", ">", "IN", "IS", "LIKE", "ILIKE", "BETWEEN":
			if now.barred {
				return true
			}
			*now = operand{compared: before+token != "->", between: token == "BETWEEN"}
		}
		before = token
	}
	return false
}
