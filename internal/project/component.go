package project

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed components
var builtIn embed.FS

const componentFolder = "components"

// Component is a definition with parameters, from which KPIs, feeds or dictionaries are made.
type Component struct {
	Version     int                   `yaml:"version"`
	Description string                `yaml:"description"`
	Parameters  map[string]*Parameter `yaml:"parameters"`
	Needs       Needs                 `yaml:"needs"`
	// One of these three is the definition.
	KPI        yaml.Node  `yaml:"kpi"`
	Feed       yaml.Node  `yaml:"feed"`
	Dictionary yaml.Node  `yaml:"dictionary"`
	Examples   []*Example `yaml:"examples"`

	Name    string `yaml:"-"`
	BuiltIn bool   `yaml:"-"`
	// Kind is kpi, feed or dictionary.
	Kind string `yaml:"-"`

	body     *yaml.Node
	document *document
}

// Needs is what a component relies on outside its own definition.
type Needs struct {
	// Dictionaries must be in the project.
	Dictionaries []string `yaml:"dictionaries"`
	// Rules are added to a KPI's feed, unless that has one of the same name.
	Rules yaml.Node `yaml:"rules"`
}

// folders has the folder of each kind of definition.
var folders = map[string]string{"kpi": "kpis", "feed": "feeds", "dictionary": "dictionaries"}

// library finds the components of the project in a folder. Its own hide the built-in ones.
type library string

// files has the file of each component, which is empty for a built-in one.
func (l library) files() map[string]string {
	files := map[string]string{}
	entries, _ := fs.ReadDir(builtIn, componentFolder)
	for _, entry := range entries {
		files[strings.TrimSuffix(entry.Name(), ".yaml")] = ""
	}
	for name, file := range definitions(string(l), componentFolder) {
		files[name] = file
	}
	return files
}

// read gives a component whose document has its faults. The error is for a name that is unknown.
func (l library) read(name string) (*Component, error) {
	files := l.files()
	file, found := files[name]
	if !found {
		return nil, AsUsage(UnknownName("noun.component", name, slices.Sorted(maps.Keys(files))))
	}
	c := &Component{Name: name, BuiltIn: file == ""}
	if c.BuiltIn {
		file = path.Join(componentFolder, name+".yaml")
		text, _ := builtIn.ReadFile(file) // it was just listed
		c.document = parseDocument("built-in "+file, text)
		decodeDocument(c.document, c)
	} else {
		c.document = readDocument(string(l), file, c)
	}
	if len(c.document.faults) == 0 {
		c.check()
	}
	return c, nil
}

// Components reads the components of these names, or all that the project in dir can use.
func Components(dir string, names ...string) ([]*Component, error) {
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(library(dir).files()))
	}
	components := make([]*Component, len(names))
	var faults []error
	for i, name := range names {
		var err error
		if components[i], err = library(dir).read(name); err != nil {
			return nil, err
		}
		faults = append(faults, components[i].document.faults...)
	}
	return components, errors.Join(faults...)
}

// readComponents checks the project's own components, whether they are used or not.
func (p *Project) readComponents() []*document {
	var documents []*document
	for name := range definitions(p.Dir, componentFolder) {
		if c, err := library(p.Dir).read(name); err == nil {
			documents = append(documents, c.document)
		}
	}
	return documents
}

func (c *Component) check() {
	d := c.document
	d.checkStoreName("", "noun.component", c.Name)
	if c.Version < 1 {
		d.fail("version", "component.version_missing")
	}
	bodies := map[string]*yaml.Node{"kpi": &c.KPI, "feed": &c.Feed, "dictionary": &c.Dictionary}
	maps.DeleteFunc(bodies, func(_ string, body *yaml.Node) bool { return body.Kind != yaml.MappingNode })
	if len(bodies) != 1 {
		d.fail("", "component.kind_unclear")
		return
	}
	for c.Kind, c.body = range bodies {
	}
	if c.Kind != "kpi" && !c.Needs.Rules.IsZero() {
		d.fail("needs.rules", "component.rules_misplaced", "kind", c.Kind)
	}
	if slices.Contains(c.Examples, nil) {
		d.fail("examples", "yaml.empty_item")
	}
	for _, name := range c.ParameterNames() {
		if c.Parameters[name] == nil {
			c.Parameters[name] = &Parameter{}
		}
		c.Parameters[name].check(d, name)
	}
	c.checkPlaceholders(c.body)
	c.checkPlaceholders(&c.Needs.Rules)
}

func (c *Component) checkPlaceholders(node *yaml.Node) {
	if node.Kind == yaml.AliasNode {
		c.document.failLine(node.Line, "component.alias")
	}
	for _, match := range placeholder.FindAllStringSubmatch(node.Value, -1) {
		if c.Parameters[match[1]] == nil {
			c.document.addLine(node.Line, UnknownName("noun.parameter", match[1], c.ParameterNames()))
		}
	}
	for _, child := range node.Content {
		c.checkPlaceholders(child)
	}
}

// ParameterNames lists the parameters in the order of the file.
func (c *Component) ParameterNames() []string {
	line := func(name string) int { return c.document.at("parameters." + name).Line }
	return slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(c.Parameters))), func(a, b string) int { return line(a) - line(b) })
}

// Text is the component as YAML.
func (c *Component) Text() ([]byte, error) { return marshal(c.document.root) }

// Usage is the start of a file that uses the component, and the folder that it belongs in.
func (c *Component) Usage() (folder, text string) {
	text = fmt.Sprintf("use: %s@%d\n", c.Name, c.Version)
	if c.Kind == "kpi" {
		text = "feed: …\n" + text
	}
	var required []string
	for _, name := range c.ParameterNames() {
		if c.Parameters[name].Required() {
			required = append(required, name+": …")
		}
	}
	if required != nil {
		text += "with: {" + strings.Join(required, ", ") + "}\n"
	}
	return folders[c.Kind], text
}
