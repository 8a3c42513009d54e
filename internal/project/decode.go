package project

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func decodeDocument[T definition](d *document, target *T) {
	if len(d.faults) == 0 {
		d.conform(d.root, reflect.TypeFor[T]())
	}
	if len(d.faults) == 0 {
		if err := d.root.Decode(target); err != nil {
			d.failYAML(err)
		}
	}
}

// conform reports keys that the type lacks, and lets one value stand for a list of one.
func (d *document) conform(node *yaml.Node, want reflect.Type) {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	decodesItself := reflect.PointerTo(want).Implements(reflect.TypeFor[yaml.Unmarshaler]())
	if decodesItself || want == reflect.TypeFor[yaml.Node]() || node.Kind == yaml.AliasNode {
		return
	}
	if node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" {
		if want.Kind() == reflect.String && node.Value != "" {
			node.Tag = "!!str" // NULL in a list of spellings is a spelling
		}
		return
	}
	switch want.Kind() {
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			only := *node
			*node = yaml.Node{Kind: yaml.SequenceNode, Line: only.Line, Content: []*yaml.Node{&only}}
		}
		for _, item := range node.Content {
			d.conform(item, want.Elem())
		}
	case reflect.Struct:
		d.conformMapping(node, want)
	case reflect.Map:
		if node.Kind != yaml.MappingNode {
			d.failLine(node.Line, "expected names and values here, such as {name: …}")
		}
		for i := 1; i < len(node.Content) && want.Elem() != reflect.TypeFor[*string](); i += 2 {
			d.conform(node.Content[i], want.Elem())
		}
	default:
		if node.Kind != yaml.ScalarNode {
			d.failLine(node.Line, "expected one value here; put text that holds [ or { in quotes")
		}
	}
}

func (d *document) conformMapping(node *yaml.Node, want reflect.Type) {
	var keys []string
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(want) {
		if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
			keys, types[key] = append(keys, key), field.Type
		}
	}
	if node.Kind != yaml.MappingNode {
		d.failLine(node.Line, "%s", cmp.Or(slipIn(node.Value, keySlips), "expected keys and values here, such as {"+keys[0]+": …}"))
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if field, ok := types[pair[0].Value]; ok {
			d.conform(pair[1], field)
		} else if cause := slipIn(pair[0].Value, keySlips); cause != "" {
			d.failLine(pair[0].Line, "%q: %s", pair[0].Value, cause)
		} else if node.Style == yaml.FlowStyle && pair[1].Value == "" && !namePattern.MatchString(pair[0].Value) {
			d.failLine(pair[0].Line, "the comma before %q ends a value; put a value with commas in quotes", pair[0].Value)
		} else if pair[0].Value != "<<" {
			d.failLine(pair[0].Line, "%s", Unknown("key", pair[0].Value, keys))
		}
	}
}
