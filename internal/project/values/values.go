// Package values puts a project's own values, such as paths and codes, in place of the ${NAME}s in its definitions.
package values

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

const (
	// File has a project's own values.
	File = "values.yaml"
	// DeclaredFile has what head office's standard says of them.
	DeclaredFile = "standards/values.yaml"
)

// Declaration is a value that each branch may set, and must unless it has a default.
type Declaration struct {
	Description string    `yaml:"description"`
	Default     yaml.Node `yaml:"default"`
}

type (
	// Declared is the content of DeclaredFile.
	Declared map[string]Declaration
	// Own is the content of File.
	Own map[string]yaml.Node
)

// Set is all that a project knows of values. A ${NAME} that it neither sets nor declares is plain text.
type Set struct {
	Own      Own
	Declared Declared
}

const reference = `\$\{([\pL\pN_-]+)\}`

var inText = regexp.MustCompile(reference)

// IsSQL tells whether a key has SQL, in a mapping that lies under another key.
func IsSQL(parent, key string) bool {
	if key == "where" && (parent == "sections" || parent == "export") {
		return false // dimension=value
	}
	return parent != "with" && parent != "rows" && (parent == "fix" || slices.Contains([]string{"where", "check", "sql", "filter", "deleted", "if", "find", "query", "expression"}, key))
}

// Mentioned tells whether a tree has a ${NAME}.
func Mentioned(node *yaml.Node) bool {
	return inText.MatchString(node.Value) || slices.ContainsFunc(node.Content, Mentioned)
}

// Whole tells whether a node is one ${NAME} and nothing else.
func Whole(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value != "" && inText.FindString(node.Value) == node.Value
}

// Stamped gives each reference in a text a name that changes with its default.
// Two versions of a standard that differ only in a default then read differently, while a branch's own value still does not show.
func (d Declared) Stamped(text string) string {
	return inText.ReplaceAllStringFunc(text, func(reference string) string {
		name := nameIn(reference)
		if usual := d[name].Default; !usual.IsZero() {
			return fmt.Sprintf("${%s-%.6x}", name, sha256.Sum256(fmt.Appendf(nil, "%q", scalarsOf(&usual))))
		}
		return reference
	})
}

// Stamp makes every text of a tree Stamped.
func (d Declared) Stamp(node *yaml.Node) {
	node.Value = d.Stamped(node.Value)
	for _, child := range node.Content {
		d.Stamp(child)
	}
}

func scalarsOf(node *yaml.Node) (texts []string) {
	if node.Content == nil {
		return []string{node.Value}
	}
	for _, child := range node.Content {
		texts = append(texts, scalarsOf(child)...)
	}
	return texts
}

func nameIn(reference string) string { return reference[len("${") : len(reference)-1] }

// Filler fills the definitions of one file.
type Filler struct {
	Set
	// Fail is told of each value that is missing or does not fit its place.
	Fail func(line int, err error)
	// Unknown, unless it is nil, is told of each name that the Set lacks.
	Unknown func(line int, name string)
}

// find is nil for a reference that stays as it is.
func (f Filler) find(line int, reference string) *yaml.Node {
	name := nameIn(reference)
	own, set := f.Own[name]
	declaration, declared := f.Declared[name]
	for _, value := range []*yaml.Node{&own, &declaration.Default} {
		if value.Alias != nil {
			value = value.Alias
		}
		if !value.IsZero() && value.ShortTag() != "!!null" {
			return value
		}
	}
	switch {
	case declaration.Description != "":
		f.Fail(line, message.Error("values.missing_described", "name", name, "file", File, "description", declaration.Description))
	case set || declared:
		f.Fail(line, message.Error("values.missing", "name", name, "file", File))
	case f.Unknown != nil:
		f.Unknown(line, name)
	}
	return nil
}

// Tree gives a copy with the values in it.
func (f Filler) Tree(root *yaml.Node) *yaml.Node {
	copies := map[*yaml.Node]*yaml.Node{}
	var fill func(node *yaml.Node, parent, key string) *yaml.Node
	fill = func(node *yaml.Node, parent, key string) *yaml.Node {
		filled := new(*node)
		copies[node], filled.Content, filled.Alias = filled, nil, copies[node.Alias]
		switch {
		case node.Kind == yaml.MappingNode:
			for pair := range slices.Chunk(node.Content, 2) {
				filled.Content = append(filled.Content, new(*pair[0]), fill(pair[1], key, pair[0].Value))
			}
		case node.Kind == yaml.SequenceNode:
			for _, item := range node.Content {
				if value := fill(item, parent, key); item.Kind == yaml.ScalarNode && value.Kind == yaml.SequenceNode {
					filled.Content = append(filled.Content, value.Content...)
				} else {
					filled.Content = append(filled.Content, value)
				}
			}
		case IsSQL(parent, key):
			filled.Value = f.SQL(node.Line, node.Value)
		case Whole(node):
			if value := f.find(node.Line, node.Value); value != nil {
				*filled = *At(value, node.Line)
			}
		default:
			filled.Value = f.text(node.Line, node.Value, strings.NewReplacer())
		}
		return filled
	}
	return fill(root, "", "")
}

// At is a deep copy that stands at one line.
func At(node *yaml.Node, line int) *yaml.Node {
	moved := *node
	moved.Line, moved.Content = line, nil
	for _, child := range node.Content {
		moved.Content = append(moved.Content, At(child, line))
	}
	return &moved
}

func (f Filler) text(line int, text string, escape *strings.Replacer) string {
	return inText.ReplaceAllStringFunc(text, func(reference string) string {
		value := f.find(line, reference)
		if value == nil {
			return reference
		} else if value.Kind != yaml.ScalarNode {
			f.Fail(line, message.Error("values.not_single", "reference", reference))
		}
		return escape.Replace(value.Value)
	})
}
