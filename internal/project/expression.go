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
func (e Expression) SQL() string { return "(" + e.Text + "\n)" }

var sqlToken = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"[^"]*"|` + "`[^`]*`" + `|--[^\n]*|/\*.*?\*/|[\pL\pN_]+|\S`)

// Names lists the words that may be columns: all but text, comments and the names of functions.
func (e Expression) Names() []string {
	var names []string
	tokens := sqlToken.FindAllString(e.Text, -1)
	for i, token := range tokens {
		if token[0] == '"' || token[0] == '`' {
			names = append(names, strings.Trim(token, "\"`"))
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
