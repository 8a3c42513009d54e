// Package examples holds complete projects to start from. All their data is made up.
package examples

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// The names of the examples.
const (
	Starter  = "starter"
	OilWater = "oil-water"
	bank     = "bank"
)

//go:embed starter oil-water bank
var definitions embed.FS

// files has the content of each file of a project, by its path.
type files map[string][]byte

// addLine starts a new file with its header.
func (f files) addLine(path, header, line string) {
	if f[path] == nil {
		f[path] = []byte(header + "\n")
	}
	f[path] = append(f[path], line...)
}

// history is the time that generated data covers: 14 whole months, and this one up to last midnight, in China.
func history(now time.Time) (start, end time.Time) {
	china := time.FixedZone("China", 8*3600)
	year, month, day := now.In(china).Date()
	return time.Date(year, month-14, 1, 0, 0, 0, 0, china), time.Date(year, month, day, 0, 0, 0, 0, china)
}

// generators add the files that depend on the folder or the day.
var generators = map[string]func(into files, dir string, now time.Time){
	Starter:  nameAfterFolder,
	OilWater: generateOilWater,
	bank:     generateBank,
}

// Names lists the examples.
func Names() []string { return slices.Sorted(maps.Keys(generators)) }

// Create writes an example into dir, with data up to now, and lists the files. It overwrites none.
func Create(dir, name string, now time.Time) ([]string, error) {
	generate, ok := generators[name]
	if !ok {
		return nil, project.UsageError(project.Unknown("example", name, Names()))
	}
	all := files{}
	err := fs.WalkDir(definitions, name, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[strings.TrimPrefix(path, name+"/")], err = definitions.ReadFile(path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	generate(all, dir, now)
	return all.write(dir)
}

// CreateEmpty writes a project that has no feed yet, and lists the files.
func CreateEmpty(dir string) ([]string, error) {
	all := files{}
	nameAfterFolder(all, dir, time.Time{})
	return all.write(dir)
}

func (all files) write(dir string) ([]string, error) {
	if _, err := os.Stat(filepath.Join(dir, ".gitignore")); err != nil {
		all[".gitignore"] = []byte(".decant/\n")
	}
	paths := slices.Sorted(maps.Keys(all))
	for _, path := range paths {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return nil, project.UsageError(fmt.Sprintf("%s exists already; name an empty folder with -C", filepath.Join(dir, path)))
		}
	}
	for _, path := range paths {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(dir, path), all[path], 0o644); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

var (
	notInName    = regexp.MustCompile(`[^a-z0-9]+`)
	reservedName = regexp.MustCompile(`^([^a-z]|$|system$|default$|information_schema$)|_(ods|stg|dw)$|.{41}`)
)

func nameAfterFolder(into files, dir string, _ time.Time) {
	absolute, _ := filepath.Abs(dir)
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(filepath.Base(absolute)), "_"), "_")
	if reservedName.MatchString(name) {
		name = "warehouse"
	}
	into[project.File] = fmt.Appendf(nil, "name: %s\ntimezone: UTC   # of zoneless times and KPI periods, such as Asia/Shanghai; set it before the first load\n", name)
}
