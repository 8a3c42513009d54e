package project

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Pack is components for another project, as one YAML document with a key for each. A name is that
// of a component, or of a definition of the project, as NAME or FOLDER/NAME, which is made into one.
// The dictionaries that they need come with them; built-in ones only where the project has changed them.
// Only for a name that is none of its own components is the project read. It must not be Partial, which has no KPIs.
func Pack(dir string, names []string, read func() (*Project, error)) (text []byte, packed []*Component, err error) {
	read = sync.OnceValues(read)
	var asked []*Component
	for _, name := range names {
		c, err := componentOrDefinition(dir, name, read)
		if err != nil {
			return nil, nil, err
		}
		asked = append(asked, c)
	}
	all, err := withNeeds(dir, asked, read)
	if err != nil {
		return nil, nil, err
	}
	pack := mapping()
	for _, c := range all {
		if c.BuiltIn && !slices.Contains(asked, c) {
			continue
		}
		if valueAt(pack, c.Name) > 0 {
			return nil, nil, Usage("component.packed_twice", "name", c.Name)
		}
		pack.Content, packed = append(pack.Content, scalar(c.Name), c.document.root), append(packed, c)
	}
	text, err = marshal(pack)
	return text, packed, err
}

// Pack is the function Pack for a project that has been read.
func (p *Project) Pack(names ...string) ([]byte, error) {
	text, _, err := Pack(p.Dir, names, func() (*Project, error) { return p, nil })
	return text, err
}

// withNeeds adds a component for each dictionary that the components need, and that those need.
func withNeeds(dir string, components []*Component, read func() (*Project, error)) ([]*Component, error) {
	components = slices.Clone(components)
	for i := 0; i < len(components); i++ {
		for _, name := range components[i].Needs.Dictionaries {
			if slices.ContainsFunc(components, func(c *Component) bool { return c.Name == name && c.Kind == "dictionary" }) {
				continue
			}
			c, err := library(dir).read(name)
			if err != nil || !components[i].BuiltIn && c.BuiltIn && definesAlone(dir, name) {
				c, err = componentOrDefinition(dir, "dictionaries/"+name, read)
			}
			if err != nil {
				return nil, err
			}
			components = append(components, c)
		}
	}
	return components, nil
}

// definesAlone tells whether the project has a dictionary of this name that uses no component.
func definesAlone(dir, name string) bool {
	file, found := maps.Collect(definitions(dir, folders["dictionary"]))[name]
	return found && valueAt(openDocument(file, filepath.Join(dir, file)).root, "use") == 0
}

// componentOrDefinition prefers the project's own component, then its definition, then a built-in component.
func componentOrDefinition(dir, name string, read func() (*Project, error)) (*Component, error) {
	file, isComponent := library(dir).files()[name]
	if file == "" {
		p, err := read()
		if err != nil {
			return nil, err
		}
		if c := p.generalise(name); c != nil {
			return c, errors.Join(c.document.faults...)
		} else if !isComponent {
			return nil, Usage("component.nothing_to_pack", "name", name)
		}
	}
	components, err := Components(dir, name)
	if err != nil {
		return nil, err
	}
	return components[0], nil
}

// Unpack writes the components of a pack into the project in dir, all of them or none. One that
// would change a component which the project has is refused, unless replace is set.
func Unpack(dir, path string, replace bool) ([]*Component, error) {
	pack := openDocument(path, path)
	if len(pack.faults) == 0 && (pack.root.Kind != yaml.MappingNode || len(pack.root.Content) == 0) {
		pack.fail("", "component.not_a_pack")
	}
	if len(pack.faults) > 0 {
		return nil, errors.Join(pack.faults...)
	}
	var components []*Component
	var faults []error
	files := map[string]*yaml.Node{}
	for pair := range slices.Chunk(pack.root.Content, 2) {
		c := componentOf(pair[0].Value, path, pair[1])
		file := componentFolder + "/" + c.Name + ".yaml"
		if old, err := library(dir).read(c.Name); err == nil && len(c.document.faults) == 0 {
			before, _ := old.Text()
			if after, _ := c.Text(); !replace && !bytes.Equal(before, after) {
				c.document.failLine(pair[0].Line, "component.exists", "component", c.Name, "installed", old.Version, "version", c.Version)
			}
			if !old.BuiltIn {
				file = old.document.file
			}
		}
		files[file], components, faults = pair[1], append(components, c), append(faults, c.document.faults...)
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	if _, err := os.Stat(filepath.Join(dir, File)); err != nil {
		return nil, Usage("project.not_here", "dir", dir, "file", File)
	}
	return components, writeNodes(dir, files)
}

// componentOf reads a component that is no file of its own.
func componentOf(name, file string, root *yaml.Node) *Component {
	c := &Component{Name: name, document: &document{file: file, root: root}}
	decodeDocument(c.document, c)
	if len(c.document.faults) == 0 {
		c.check()
	}
	return c
}
