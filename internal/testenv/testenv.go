// Package testenv gives tests real stores. One ClickHouse and one PostgreSQL serve all tests of a
// package, and each test gets a project, and so databases, of its own.
package testenv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/decant-etl/decant/internal/embedded"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/stores"
)

var (
	folder   string
	lease    *embedded.Lease
	projects atomic.Int64
	closers  []func()
	closing  sync.Mutex
)

var start = sync.OnceValue(func() (err error) {
	if folder, err = os.MkdirTemp("", "decant-test-"); err != nil {
		return err
	}
	lease, err = embedded.Acquire(context.Background(), folder, embedded.Request{Database: "none", ClickHouse: !onShards(), Postgres: true}, func(string) {})
	return err
})

// Main is the TestMain of a package that uses the stores.
func Main(m *testing.M) {
	embedded.Dispatch()
	status := m.Run()
	for _, closer := range closers {
		closer()
	}
	if lease != nil {
		lease.Release()
	}
	_ = os.RemoveAll(folder)
	os.Exit(status)
}

// AtEnd has Main stop a server that the package's tests share.
func AtEnd(stop func()) {
	closing.Lock()
	defer closing.Unlock()
	closers = append(closers, stop)
}

// Addresses starts the shared stores at its first call. They can be reached from this process only.
func Addresses(t testing.TB) stores.Addresses {
	t.Helper()
	if err := start(); err != nil {
		t.Fatalf("start the stores (`make setup` installs them): %v", err)
	}
	return stores.Addresses{ClickHouse: cmp.Or(ShardsURL(t), lease.ClickHouseURL), Postgres: lease.PostgresURL}
}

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
