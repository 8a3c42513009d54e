// Package examples holds complete projects to start from. All their data is made up.
package examples

import (
	"embed"
	"io/fs"
	"maps"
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

// DataZone is the time zone of each example that generates its data.
const DataZone = "Asia/Shanghai"

//go:embed starter oil-water bank
var definitions embed.FS

// history is the time that generated data covers: 14 whole months, and this one up to last midnight, in China.
func history(now time.Time) (start, end time.Time) {
	china := time.FixedZone("China", 8*3600)
	year, month, day := now.In(china).Date()
	return time.Date(year, month-14, 1, 0, 0, 0, 0, china), time.Date(year, month, day, 0, 0, 0, 0, china)
}

// generators add the files that depend on the folder or the day.
var generators = map[string]func(into files, dir string, now time.Time){
	Starter:  func(into files, dir string, now time.Time) { writeSettings(into, dir, now.Location()) },
	OilWater: generateOilWater,
	bank:     generateBank,
}

// Names lists the examples.
func Names() []string { return slices.Sorted(maps.Keys(generators)) }

// Create writes an example into dir, with data up to now, and lists the files. It overwrites none.
// The starter gets the zone of now. The others have DataZone.
func Create(dir, name string, now time.Time) ([]string, error) {
	generate, ok := generators[name]
	if !ok {
		return nil, project.AsUsage(project.UnknownName("noun.example", name, Names()))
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
func CreateEmpty(dir string, zone *time.Location) ([]string, error) {
	all := files{}
	writeSettings(all, dir, zone)
	return all.write(dir)
}
