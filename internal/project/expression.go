package project

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Expression is ClickHouse SQL that a user wrote.
type Expression struct {
	Text string   `json:"text"`
	At   Position `json:"-"`
}

// UnmarshalYAML reads the expression's text.
func (e *Expression) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return nodeError(node, "put this SQL expression in quotes")
	}
	e.Text = strings.TrimSpace(node.Value)
	return nil
}

// Empty tells whether the expression was left out.
func (e Expression) Empty() bool { return e.Text == "" }

// SQL is the expression as one operand. The line break ends any comment in it.
func (e Expression) SQL() string { return "(" + QuoteNames(e.Text) + "\n)" }

var sqlToken = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\x60(?:[^\x60\\]|\\.)*\x60|‘[^’]*’|“[^”]*”|--[^\n]*|/\*.*?\*/|[\pL\pN_]+|\S`)

var wordBeyondASCII = regexp.MustCompile(`^\w*[^\PL[:ascii:]]`)

// QuoteNames puts bare words with letters beyond ASCII in backquotes, without which ClickHouse refuses them.
// SQL that may have a heredoc or a # comment stays as it is, since its words could be text.
func QuoteNames(sql string) string {
	plain := true
	quoted := sqlToken.ReplaceAllStringFunc(sql, func(token string) string {
		if plain = plain && token != "$" && token != "#"; wordBeyondASCII.MatchString(token) {
			return "`" + token + "`"
		}
		return token
	})
	if !plain {
		return sql
	}
	return quoted
}

// Names lists the words that may be columns: all but text, comments and the names of functions.
func (e Expression) Names() []string {
	var names []string
	tokens := sqlToken.FindAllString(e.Text, -1)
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
		d.fail(path, "an SQL expression is needed here")
	}
	depth := 0
	for _, token := range sqlToken.FindAllString(e.Text, -1) {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		case "'", `"`, "`", ";":
			d.fail(path, "the expression has a stray %s", token)
			return
		}
		if depth < 0 {
			break
		}
	}
	if depth != 0 {
		d.fail(path, "the expression's parentheses do not pair up")
	}
}
