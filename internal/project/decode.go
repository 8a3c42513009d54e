package project

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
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
			d.addLine(node.Line, cmp.Or(slipIn(node.Value, keySlips), message.Error("yaml.map_expected")))
		}
		for i := 1; i < len(node.Content) && want.Elem() != reflect.TypeFor[*string](); i += 2 {
			d.conform(node.Content[i], want.Elem())
		}
	default:
		if node.Kind != yaml.ScalarNode {
			d.failLine(node.Line, "yaml.scalar_expected")
		}
	}
}

// structKeys are the keys that a struct takes, in their order, and the type of each.
type structKeys struct {
	keys  []string
	types map[string]reflect.Type
}

func (d *document) keysOf(want reflect.Type) ([]string, map[string]reflect.Type) {
	known, found := d.structs[want]
	if !found {
		known.types = map[string]reflect.Type{}
		for _, field := range reflect.VisibleFields(want) {
			if key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); key != "" && key != "-" {
				known.keys, known.types[key] = append(known.keys, key), field.Type
			}
		}
		if d.structs == nil {
			d.structs = map[reflect.Type]structKeys{}
		}
		d.structs[want] = known
	}
	return known.keys, known.types
}

func (d *document) conformMapping(node *yaml.Node, want reflect.Type) {
	keys, types := d.keysOf(want)
	if node.Kind != yaml.MappingNode {
		d.addLine(node.Line, cmp.Or(slipIn(node.Value, keySlips), message.Error("yaml.keys_expected", "key", keys[0])))
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if field, ok := types[pair[0].Value]; ok {
			d.conform(pair[1], field)
		} else if cause := slipIn(pair[0].Value, keySlips); cause != nil {
			d.failLine(pair[0].Line, "yaml.key_mistyped", "key", pair[0].Value, "cause", cause)
		} else if node.Style == yaml.FlowStyle && pair[1].Value == "" && !namePattern.MatchString(pair[0].Value) {
			d.failLine(pair[0].Line, "yaml.comma_ends_value", "text", pair[0].Value)
		} else if pair[0].Value != "<<" {
			d.addLine(pair[0].Line, UnknownName("noun.key", pair[0].Value, keys))
		}
	}
}
