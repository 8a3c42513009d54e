package testenv

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/stores"
)

// Files has the text of each file of a project, by its path.
type Files map[string]string

// Project is a project folder with a name of its own.
type Project struct {
	Dir, Name string
	// ClickHouse takes the place of the shared one, if it is set.
	ClickHouse string
	t          testing.TB
}

// New writes a project. Its decant.yaml gets a fresh name, before whatever files has for it.
func New(t testing.TB, files Files) *Project {
	t.Helper()
	p := &Project{Dir: t.TempDir(), Name: fmt.Sprint("p", projects.Add(1)), t: t}
	p.Write(Files{project.File: ""})
	p.Write(files)
	return p
}

// Write adds or replaces files.
func (p *Project) Write(files Files) {
	p.t.Helper()
	for name, text := range files {
		if name == project.File {
			text = "name: " + p.Name + "\n" + text
		}
		path := filepath.Join(p.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			p.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			p.t.Fatal(err)
		}
	}
}

// Remove deletes a file.
func (p *Project) Remove(name string) {
	p.t.Helper()
	if err := os.Remove(filepath.Join(p.Dir, name)); err != nil {
		p.t.Fatal(err)
	}
}

// Load reads the project's files as they are now.
func (p *Project) Load() *project.Project {
	p.t.Helper()
	loaded, err := project.Load(p.Dir)
	if err != nil {
		p.t.Fatal(err)
	}
	return loaded
}

// Addresses are those of the project's stores.
func (p *Project) Addresses() stores.Addresses {
	p.t.Helper()
	addresses := Addresses(p.t)
	addresses.ClickHouse = cmp.Or(p.ClickHouse, addresses.ClickHouse)
	return addresses
}

// Open reads the project and opens the shared stores for it, until the test ends.
func (p *Project) Open() (*project.Project, *stores.Stores) {
	p.t.Helper()
	loaded := p.Load()
	opened, err := stores.Open(p.t.Context(), loaded, p.Addresses(), func(string) {})
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(opened.Close)
	return loaded, opened
}
