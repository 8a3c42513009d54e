package project

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/coltype"
)

// SandboxName is the name of what a Sandbox makes of its component, and of a KPI's feed there.
const SandboxName = "trial"

// Sandbox writes, into an empty folder, the smallest project that uses the component as one of its
// examples does. Dir is the project whose components and dictionaries it may need.
//
// A KPI gets a feed with a column for each column that a parameter names, by default the
// parameter's own name. The first datetime or date among them is its time, or else `at`.
func (c *Component) Sandbox(dir, folder string, example *Example) (*Project, error) {
	with := mapping()
	for _, name := range c.ParameterNames() {
		if value, given := example.With[name]; given {
			with.Content = append(with.Content, scalar(name), &value)
		} else if c.Kind == "kpi" && c.Parameters[name].Type == columnParameter && c.Parameters[name].Default.IsZero() {
			with.Content = append(with.Content, scalar(name), scalar(name))
		}
	}
	user := mapping(scalar("use"), scalar(c.Name), scalar("with"), with)
	files := map[string]*yaml.Node{File: mapping(scalar("name"), scalar(SandboxName)), folders[c.Kind] + "/" + SandboxName + ".yaml": user}
	switch c.Kind {
	case "kpi":
		user.Content = append(user.Content, scalar("feed"), scalar(SandboxName))
		files["feeds/"+SandboxName+".yaml"] = c.sandboxFeed(with)
	case "dictionary":
		user.Content = append(user.Content, scalar("rows"), flowList())
	}
	needed, err := withNeeds(dir, []*Component{c}, func() (*Project, error) { return Load(dir) }) // even a partial one has its dictionaries
	if err != nil {
		return nil, err
	}
	for _, other := range needed {
		files[componentFolder+"/"+other.Name+".yaml"] = other.document.root
		if other != c {
			files["dictionaries/"+other.Name+".yaml"] = mapping(scalar("use"), scalar(other.Name), scalar("rows"), flowList())
		}
	}
	if err := writeNodes(folder, files); err != nil {
		return nil, err
	}
	return Load(folder)
}

func (c *Component) sandboxFeed(with *yaml.Node) *yaml.Node {
	columns, clock := &yaml.Node{Kind: yaml.SequenceNode}, ""
	var names []string
	add := func(name string, of coltype.Type) {
		if slices.Contains(names, name) {
			return
		}
		column := mapping(scalar("name"), scalar(name), scalar("type"), scalar(string(of)))
		if of.Sized() {
			column.Content = append(column.Content, scalar("scale"), scalar("4"))
		}
		names, columns.Content = append(names, name), append(columns.Content, column)
		if of.Temporal() {
			clock = cmp.Or(clock, name)
		}
	}
	for _, name := range c.ParameterNames() {
		parameter := c.Parameters[name]
		value := &parameter.Default
		if at := valueAt(with, name); at > 0 {
			value = with.Content[at]
		}
		if parameter.Type == columnParameter || parameter.Type == columnsParameter {
			for _, column := range scalars(value) {
				add(column, append(slices.Clone(parameter.Of), coltype.String)[0])
			}
		}
	}
	if clock == "" {
		add("at", coltype.DateTime)
	}
	return mapping(scalar("columns"), columns, scalar("time"), scalar(clock))
}

func writeNodes(dir string, files map[string]*yaml.Node) error {
	for file, node := range files {
		path := filepath.Join(dir, file)
		text, err := marshal(node)
		if err := errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}
