package project

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Dimension is a column that a KPI can be split and filtered by.
type Dimension struct {
	Name  string
	Label string
	Field *Field
}

// UnmarshalYAML reads a column's name, or {name: …, label: …}.
func (d *Dimension) UnmarshalYAML(node *yaml.Node) error {
	d.Name = node.Value
	if node.Kind == yaml.SequenceNode {
		return nodeError(node, "write a dimension as a column's name, or as {name: …, label: …}")
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch pair[0].Value {
		case "name":
			d.Name = pair[1].Value
		case "label":
			d.Label = pair[1].Value
		default:
			return nodeError(pair[0], Unknown("key", pair[0].Value, []string{"name", "label"}))
		}
	}
	return nil
}

// Aggregate is the kind of a measure.
type Aggregate string

// The kinds of measure.
const (
	Sum      Aggregate = "sum"
	Count    Aggregate = "count"
	Avg      Aggregate = "avg"
	Min      Aggregate = "min"
	Max      Aggregate = "max"
	Distinct Aggregate = "distinct"
	Ratio    Aggregate = "ratio"
)

// Measure is one figure of a KPI.
type Measure struct {
	Name     string     `yaml:"name"`
	Label    string     `yaml:"label"`
	Where    Expression `yaml:"where"`
	Sum      string     `yaml:"sum"`
	Count    string     `yaml:"count"`
	Avg      string     `yaml:"avg"`
	Min      string     `yaml:"min"`
	Max      string     `yaml:"max"`
	Distinct string     `yaml:"distinct"`
	Ratio    []string   `yaml:"ratio"`

	Kind Aggregate `yaml:"-"`
	// Field is the column measured. A ratio and a count of rows have none.
	Field *Field `yaml:"-"`
}

func (m *Measure) check(k *KPI, d *document, path string) {
	d.checkName(path+".name", "measure", m.Name)
	if !m.Where.Empty() {
		m.Where.check(d, path+".where")
	}
	kinds, column := 0, ""
	for kind, name := range map[Aggregate]string{Sum: m.Sum, Count: m.Count, Avg: m.Avg, Min: m.Min, Max: m.Max, Distinct: m.Distinct} {
		if name != "" {
			kinds, m.Kind, column = kinds+1, kind, name
		}
	}
	if m.Ratio != nil {
		kinds, m.Kind = kinds+1, Ratio
	}
	var err error
	switch {
	case kinds != 1:
		d.fail(path, "a measure needs exactly one of sum, count, avg, min, max, distinct and ratio")
	case m.Kind == Ratio:
		m.checkRatio(k, d, path+".ratio")
	case m.Kind == Count && column == "*":
	default:
		if m.Field, err = k.Feed.Field(column); err != nil {
			d.fail(path, "%v", err)
		} else if (m.Kind == Sum || m.Kind == Avg) && !m.Field.Type.Numeric() {
			d.fail(path, "`%s` needs a number, and %q is a %s", m.Kind, column, m.Field.Type)
		}
	}
}

func (m *Measure) checkRatio(k *KPI, d *document, path string) {
	if len(m.Ratio) != 2 {
		d.fail(path, "`ratio` needs two measures: [numerator, denominator]")
	}
	for _, name := range m.Ratio {
		if part, err := k.Measure(name); err != nil {
			d.fail(path, "%v", err)
		} else if part.Ratio != nil {
			d.fail(path, "%q is a ratio itself", name)
		}
	}
}
