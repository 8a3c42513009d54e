// Package method tells whether two definitions compute the same thing. It gives each a short digest, on which layout,
// comments, line ends, labels and a project's own values have no effect.
package method

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/project/values"
)

// sum is the digest of some texts in their order.
func sum(parts ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

var (
	sqlToken   = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\x60(?:[^\x60\\]|\\.)*\x60|(` + values.SQLComment + `)|[\pL\pN_]+|\S`)
	quotedWord = regexp.MustCompile(`^[\x60"](\pL[\pL\pN_]*)[\x60"]$`)
	keywords   = strings.Fields("SELECT FROM WHERE GROUP ORDER BY HAVING JOIN LEFT INNER ON USING AS AND OR NOT IN IS NULL LIKE BETWEEN CASE WHEN THEN ELSE END")
)

// OfSQL is the digest of a query's or an expression's words.
func OfSQL(sql string) string {
	var words []string
	for _, token := range sqlToken.FindAllStringSubmatch(strings.ReplaceAll(sql, "\r\n", "\n"), -1) {
		if upper := strings.ToUpper(token[0]); slices.Contains(keywords, upper) {
			words = append(words, upper)
		} else if token[1] == "" && token[0] != ";" {
			words = append(words, quotedWord.ReplaceAllString(token[0], "$1"))
		}
	}
	return sum(words...)
}

// mapping has the values of a YAML mapping by their keys.
type mapping map[string]*yaml.Node

func resolved(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// itemsOf lets one value stand for a list of one.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node == nil {
		return nil
	} else if node = resolved(node); node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	return node.Content
}

// mappingOf is empty for a node that is none. Keys that are merged in by << count as its own.
func mappingOf(node *yaml.Node) mapping {
	var nodes map[string]yaml.Node
	if node != nil {
		_ = node.Decode(&nodes)
	}
	m := mapping{}
	for key, value := range nodes {
		m[key] = &value
	}
	return m
}

func (m mapping) text(key string) string {
	if m[key] == nil {
		return ""
	}
	return resolved(m[key]).Value
}

// digests remembers those of the nodes that aliases refer to.
type digests map[*yaml.Node]string

// of is the digest of what a mapping, which lies under the key parent, has under a key.
func (d digests) of(node *yaml.Node, parent, key string) string {
	if target := node.Alias; target != nil {
		if _, known := d[target]; !known {
			d[target] = "" // an alias may lie within what it refers to
			d[target] = d.of(target, parent, key)
		}
		return d[target]
	}
	switch {
	case node.Kind == yaml.MappingNode:
		return d.ofMapping(mappingOf(node), key)
	case node.Kind == yaml.SequenceNode && len(node.Content) == 1:
		return d.of(node.Content[0], parent, key)
	case node.Kind == yaml.SequenceNode:
		parts := []string{"list"}
		for _, item := range node.Content {
			parts = append(parts, d.of(item, parent, key))
		}
		return sum(parts...)
	case values.IsSQL(parent, key):
		return OfSQL(node.Value)
	}
	return sum(node.Value)
}

func (d digests) ofMapping(m mapping, parent string) string {
	parts := []string{"mapping"}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		parts = append(parts, key, d.of(m[key], parent, key))
	}
	return sum(parts...)
}

// OfKeys gives the digest of each top-level key of a YAML file, labels included. It is false for one that is no sound mapping.
func OfKeys(text []byte) (map[string]string, bool) {
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal(text, &nodes); err != nil {
		return nil, false
	}
	byKey, d := map[string]string{}, digests{}
	for key, node := range nodes {
		byKey[key] = d.of(&node, "", key)
	}
	return byKey, true
}
