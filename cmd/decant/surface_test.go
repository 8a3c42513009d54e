package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/migrations"
)

var releasing = flag.Bool("release", false, "record this build as released, for `make release`")

const releasedFolder = "testdata/released"

// surface is what programs can count on, as lines of "subject: fact". Most facts are promises, which must stay.
// Those that begin with "demands" bind the caller instead: they may go, but a released subject gets no new one.
type surface []string

const demands = ": demands "

func (s *surface) promise(subject string, fact ...string) {
	*s = append(*s, subject+": "+strings.Join(fact, " "))
}

func (s *surface) demand(subject string, what ...string) {
	*s = append(*s, subject+demands+strings.Join(what, " "))
}

// breaks lists what a program that was written against the released surface would stumble over.
func (s surface) breaks(released surface) (found []string) {
	for _, line := range released {
		if !strings.Contains(line, demands) && !slices.Contains(s, line) {
			found = append(found, "gone or changed: "+line)
		}
	}
	for _, line := range s {
		subject, _, isDemand := strings.Cut(line, demands)
		if isDemand && slices.ContainsFunc(released, func(old string) bool { return strings.HasPrefix(old, subject+": ") }) &&
			!slices.Contains(released, line) {
			found = append(found, "new: "+line)
		}
	}
	return found
}

func TestReleasedSurfaceIsKept(t *testing.T) {
	t.Parallel()
	for name, describe := range map[string]func(*testing.T) surface{
		"commands": commandSurface, "migrations": migrationSurface,
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(releasedFolder, name+".txt")
			text, err := os.ReadFile(path)
			if err != nil && (!*releasing || !os.IsNotExist(err)) {
				t.Fatal(err)
			}
			current := describe(t)
			slices.Sort(current)
			current = slices.Compact(current)
			if found := current.breaks(strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })); found != nil {
				t.Fatalf("this build breaks with %s:\n%s", path, strings.Join(found, "\n"))
			}
			if *releasing {
				must(t, os.MkdirAll(releasedFolder, 0o755))
				must(t, os.WriteFile(path, []byte(strings.Join(current, "\n")+"\n"), 0o644))
			}
		})
	}
}

// migrationSurface pins each migration, since a store that has run one never runs it again.
func migrationSurface(t *testing.T) (s surface) {
	paths, err := fs.Glob(migrations.Files, "*/*")
	must(t, err)
	for _, path := range paths {
		text, err := migrations.Files.ReadFile(path)
		must(t, err)
		s.promise(path, fmt.Sprintf("%x", sha256.Sum256(text)))
	}
	return s
}

func TestASurfaceMayGrowButNotShrink(t *testing.T) {
	t.Parallel()
	released := surface{"run: exists", "limit: integer", "limit: demands --unit"}
	for _, change := range []struct {
		from, to string
		breaks   bool
	}{
		{"run: exists", "run: exists\nrun --fast: bool\nstop: exists\nstop: demands --now", false},
		{"limit: demands --unit", "", false},
		{"run: exists", "", true},
		{"integer", "string", true},
		{"run: exists", "run: exists\nrun: demands --fast", true},
	} {
		changed := surface(strings.Split(strings.Replace(strings.Join(released, "\n"), change.from, change.to, 1), "\n"))
		if found := changed.breaks(released); (found != nil) != change.breaks {
			t.Errorf("%q to %q: breaks = %q", change.from, change.to, found)
		}
	}
}
