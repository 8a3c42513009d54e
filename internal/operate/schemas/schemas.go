// Package schemas describes the project's files in JSON Schema, so that editors can complete and check them.
package schemas

import (
	"encoding/json"
	"reflect"
	"slices"

	"golang.org/x/text/language"

	"github.com/decant-etl/decant/internal/project"
)

// Kind is a kind of project file.
type Kind struct {
	Name string
	// Files is a pattern for their paths.
	Files string
	holds reflect.Type
}

// Kinds lists all of them.
var Kinds = []Kind{
	{"decant", project.File, reflect.TypeFor[project.Project]()},
	{"feed", "feeds/*.yaml", reflect.TypeFor[usingComponent[project.Feed]]()},
	{"dictionary", "dictionaries/*.yaml", reflect.TypeFor[usingComponent[project.Feed]]()},
	{"model", "models/*.yaml", reflect.TypeFor[project.ModelSettings]()},
	{"kpi", "kpis/*.yaml", reflect.TypeFor[usingComponent[project.KPI]]()},
	{"report", "reports/*.yaml", reflect.TypeFor[project.Report]()},
	{"job", "jobs/*.yaml", reflect.TypeFor[project.Job]()},
	{"check", "checks/*.yaml", reflect.TypeFor[project.Check]()},
	{"component", "components/*.yaml", reflect.TypeFor[project.Component]()},
}

// Named finds a kind.
func Named(name string) (Kind, error) {
	var names []string
	for _, kind := range Kinds {
		names = append(names, kind.Name)
	}
	if at := slices.Index(names, name); at >= 0 {
		return Kinds[at], nil
	}
	return Kind{}, project.AsUsage(project.UnknownName("noun.kind_of_file", name, names))
}

// JSON is the kind's schema, with its descriptions in a language. It is of draft 7, which all editors know.
func (k Kind) JSON(lang language.Tag) []byte {
	b := builder{lang: lang, definitions: map[string]*schema{}}
	root := b.mapping(k.holds)
	root.Draft, root.Title, root.Definitions = "http://json-schema.org/draft-07/schema#", "Decant: "+k.Files, b.definitions
	text, _ := json.MarshalIndent(root, "", "  ") // it is plain data
	return append(text, '\n')
}
