package project

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Dimension is a column that a KPI can be split and filtered by.
type Dimension struct {
	Name  string
	Label string
	Field *Field
	// Hierarchy is the dictionary whose `parent` column arranges the values in a tree, if there is one.
	Hierarchy *Feed

	hierarchyName string
}

// UnmarshalYAML reads a column's name, or {name: …, label: …, hierarchy: …}.
func (d *Dimension) UnmarshalYAML(node *yaml.Node) error {
	d.Name = node.Value
	if node.Kind == yaml.SequenceNode {
		return nodeError(node, message.Error("kpi.dimension_invalid"))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch pair[0].Value {
		case "name":
			d.Name = pair[1].Value
		case "label":
			d.Label = pair[1].Value
		case "hierarchy":
			d.hierarchyName = pair[1].Value
		default:
			return nodeError(pair[0], UnknownName("noun.key", pair[0].Value, []string{"name", "label", "hierarchy"}))
		}
	}
	return nil
}

func (d *Dimension) check(p *Project, k *KPI, path string) {
	var err error
	if d.Field, err = k.Feed.Field(d.Name); err != nil {
		k.document.add(path, err)
		return
	}
	if d.hierarchyName == "" {
		d.Hierarchy = k.Feed.hierarchyOf(d.Name)
		return
	}
	if d.Hierarchy, err = p.Feed(d.hierarchyName); err != nil {
		k.document.add(path, err)
	} else if node := d.Hierarchy.NodeField(); node == nil {
		k.document.fail(path, "kpi.not_a_hierarchy", "dictionary", d.hierarchyName)
	} else if node.Type != d.Field.Type {
		k.document.fail(path, "kpi.hierarchy_type_differs", "dimension", d.Name, "type", d.Field.Type, "dictionary", d.hierarchyName, "key_type", node.Type)
	}
}

// NodeField is the key column that a dictionary's `parent` points at, or nil if it is no hierarchy.
func (f *Feed) NodeField() *Field {
	if f.Parent == "" || len(f.Key) != 1 {
		return nil
	}
	field, _ := f.Field(f.Key[0])
	return field
}
