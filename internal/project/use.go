package project

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/project/values"
)

// use is a component with the values that one file gives its parameters.
type use struct {
	*Component
	// values lacks the optional parameters that were left out.
	values map[string]*yaml.Node
	line   int
}

// sqlKeys are the keys under which a value is written into SQL, and must be quoted.
var sqlKeys = []string{"where", "check", "sql", "filter", "expression"}

// expand puts the definition of the component that the document uses, if any, under the document's own keys.
func (d *document) expand(components library) {
	named, with := takeKey(d.root, "use"), takeKey(d.root, "with")
	if named == nil {
		if with != nil {
			d.failLine(with.Line, "component.with_without_use")
		}
		return
	}
	name, version, pinned := strings.Cut(named.Value, "@")
	c, err := components.read(name)
	switch {
	case err != nil:
		d.addLine(named.Line, err)
	case len(c.document.faults) > 0:
		d.faults = append(d.faults, c.document.faults...)
	case !strings.HasPrefix(d.file, folders[c.Kind]+"/"):
		d.failLine(named.Line, "component.wrong_folder", "component", name, "kind", c.Kind, "folder", folders[c.Kind])
	case pinned && version != fmt.Sprint(c.Version):
		d.failLine(named.Line, "component.version_differs", "component", name, "version", c.Version, "wanted", version)
	default:
		d.use = &use{Component: c, values: map[string]*yaml.Node{}, line: named.Line}
		d.use.bind(d, with)
		d.use.findDictionaries(d, components)
		if len(d.faults) == 0 {
			d.root = overlay(d.use.fill(c.body, ""), d.root)
		}
	}
}

func (u *use) bind(d *document, with *yaml.Node) {
	if with == nil || with.ShortTag() == "!!null" {
		with = &yaml.Node{Kind: yaml.MappingNode}
	} else if with.Kind != yaml.MappingNode {
		d.failLine(with.Line, "component.with_invalid")
		return
	}
	for pair := range slices.Chunk(with.Content, 2) {
		if name := pair[0].Value; u.Parameters[name] == nil {
			d.addLine(pair[0].Line, UnknownName("noun.parameter", name, u.ParameterNames()))
		} else {
			u.values[name] = u.Parameters[name].accept(d, name, cmp.Or(pair[1].Alias, pair[1]))
		}
	}
	for _, name := range u.ParameterNames() {
		switch parameter := u.Parameters[name]; {
		case u.values[name] != nil:
		case parameter.Required():
			d.failLine(u.line, "component.parameter_missing", "component", u.Name, "parameter", name, "type", parameter.Type, "description", parameter.Description)
		case !parameter.Default.IsZero():
			u.values[name] = values.At(&parameter.Default, u.line)
		}
	}
}

func (u *use) findDictionaries(d *document, components library) {
	have := maps.Collect(definitions(string(components), folders["dictionary"]))
	for _, name := range u.Needs.Dictionaries {
		if _, isComponent := components.files()[name]; have[name] == "" && isComponent {
			d.failLine(u.line, "component.needs_standard_dictionary", "component", u.Name, "dictionary", name)
		} else if have[name] == "" {
			d.failLine(u.line, "component.needs_dictionary", "component", u.Name, "dictionary", name)
		}
	}
}

// fill copies a part of the component with the parameters' values in it. It is nil if it needs a
// parameter that was left out: a list then does without the item, and the definition without the key.
func (u *use) fill(node *yaml.Node, key string) *yaml.Node {
	filled := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Style: node.Style, Line: u.line}
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			if value := u.fill(item, key); value != nil && item.Kind == yaml.ScalarNode && value.Kind == yaml.SequenceNode {
				filled.Content = append(filled.Content, value.Content...)
			} else if value != nil {
				filled.Content = append(filled.Content, value)
			}
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			name, value := u.fill(pair[0], ""), u.fill(pair[1], pair[0].Value)
			if name == nil || value == nil {
				if node != u.body {
					return nil
				}
			} else if name.Value != "if" {
				filled.Content = append(filled.Content, name, value)
			}
		}
	default:
		return u.fillScalar(filled, node.Value, slices.Contains(sqlKeys, key))
	}
	return filled
}

func (u *use) fillScalar(filled *yaml.Node, text string, inSQL bool) *yaml.Node {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if value := u.values[match[1]]; value == nil {
			return nil
		} else if match[0] == text && !inSQL {
			return values.At(value, value.Line)
		}
	}
	filled.Value = placeholder.ReplaceAllStringFunc(text, func(match string) string {
		name := match[len("${") : len(match)-1]
		if inSQL {
			return u.Parameters[name].sql(u.values[name])
		}
		return strings.Join(scalars(u.values[name]), ", ")
	})
	return filled
}

// bindComponent checks the parameters against the KPI's feed, and gives that the rules which are needed.
func (k *KPI) bindComponent() {
	d, u := k.document, k.document.use
	if u == nil {
		return
	}
	for _, name := range u.ParameterNames() {
		if value := u.values[name]; value != nil {
			if err := u.Parameters[name].fits(k.Feed, value); err != nil {
				d.failLine(value.Line, "component.parameter_invalid", "parameter", name, "cause", err)
			}
		}
	}
	if u.Needs.Rules.IsZero() {
		return
	}
	var rules []*Rule
	filled := cmp.Or(u.fill(&u.Needs.Rules, ""), &yaml.Node{Kind: yaml.SequenceNode})
	d.conform(filled, reflect.TypeOf(rules))
	if err := filled.Decode(&rules); err != nil {
		d.failYAML(err)
	}
	for _, rule := range rules {
		if rule == nil || slices.ContainsFunc(k.Feed.Rules, func(own *Rule) bool { return own.Name == rule.Name }) {
			continue
		}
		d.checkName("", "noun.rule", rule.Name)
		rule.Check.check(d, "")
		rule.Check.At.Line = u.line
		k.Feed.Rules, k.Feed.Steps = append(k.Feed.Rules, rule), append(k.Feed.Steps, rule)
	}
}

// Component is the one that the KPI uses, or nil.
func (k *KPI) Component() *Component {
	if k.document.use == nil {
		return nil
	}
	return k.document.use.Component
}
