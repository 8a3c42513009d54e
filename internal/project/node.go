package project

import (
	"bytes"
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// valueAt is where a mapping has the value of a key in its Content, or 0.
func valueAt(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i + 1
		}
	}
	return 0
}

// takeKey removes a key from a mapping, and gives its value, or nil.
func takeKey(mapping *yaml.Node, key string) *yaml.Node {
	at := valueAt(mapping, key)
	if at == 0 {
		return nil
	}
	value := mapping.Content[at]
	mapping.Content = slices.Delete(mapping.Content, at-1, at+1)
	return value
}

// namedLists are the lists to which a file adds, item by item, when its component has them too.
var namedLists = []string{"dimensions", "measures", "bounds", "columns", "rules", "lookups", "derive"}

// overlay writes the keys of top over those of base. An item of a named list changes the item of
// its name, or else is added.
func overlay(base, top *yaml.Node) *yaml.Node {
	if base.Kind != yaml.MappingNode || top.Kind != yaml.MappingNode {
		return top
	}
	base.Line = top.Line
	for pair := range slices.Chunk(top.Content, 2) {
		at := valueAt(base, pair[0].Value)
		switch {
		case at == 0:
			base.Content = append(base.Content, pair...)
		case slices.Contains(namedLists, pair[0].Value) && base.Content[at].Kind == yaml.SequenceNode:
			overlayItems(base.Content[at], pair[1])
		case pair[0].Value == "source":
			base.Content[at] = overlay(base.Content[at], pair[1])
		default:
			base.Content[at-1], base.Content[at] = pair[0], pair[1]
		}
	}
	return base
}

func overlayItems(list, top *yaml.Node) {
	nameOf := func(item *yaml.Node) string {
		if at := cmp.Or(valueAt(item, "name"), valueAt(item, "dictionary")); at > 0 {
			return item.Content[at].Value
		}
		return item.Value
	}
	items, own := top.Content, len(list.Content)
	if top.Kind != yaml.SequenceNode {
		items = []*yaml.Node{top}
	}
	for _, item := range items {
		if at := slices.IndexFunc(list.Content[:own], func(old *yaml.Node) bool { return nameOf(old) == nameOf(item) }); at >= 0 && nameOf(item) != "" {
			list.Content[at] = overlay(list.Content[at], item)
		} else {
			list.Content = append(list.Content, item)
		}
	}
}

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

func mapping(keysAndValues ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: keysAndValues}
}

func flowList(texts ...string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, text := range texts {
		list.Content = append(list.Content, scalar(text))
	}
	return list
}

func marshal(node *yaml.Node) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(node)
	return text.Bytes(), err
}
