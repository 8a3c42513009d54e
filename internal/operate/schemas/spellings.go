package schemas

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/project"
)

// spellings has, for each type that reads its own YAML and takes more than a scalar, the plain types that are written alike.
var spellings = map[reflect.Type][]reflect.Type{
	reflect.TypeFor[project.Destination](): {text, reflect.TypeFor[destination]()},
	reflect.TypeFor[project.Dimension]():   {text, reflect.TypeFor[dimension]()},
	reflect.TypeFor[project.Header]():      {reflect.TypeFor[bool](), reflect.TypeFor[[]string]()},
	reflect.TypeFor[project.Increment]():   {text, reflect.TypeFor[cursor]()},
	reflect.TypeFor[project.Mask]():        {text, reflect.TypeFor[sqlMask]()},
	reflect.TypeFor[project.Melts]():       {reflect.TypeFor[map[string][]string]()},
	reflect.TypeFor[project.Pairs]():       {reflect.TypeFor[[]pair]()},
	reflect.TypeFor[project.Show]():        {text, reflect.TypeFor[show]()},
	reflect.TypeFor[pair]():                {text, reflect.TypeFor[map[string]string]()},
	reflect.TypeFor[recipients]():          {reflect.TypeFor[[]string](), reflect.TypeFor[addressBook]()},
}

var text = reflect.TypeFor[string]()

type (
	pair       struct{}
	recipients struct{}

	// usingComponent has the keys that the reader takes out of a file before it decodes the rest.
	usingComponent[T project.Feed | project.KPI] struct {
		Definition T                    `yaml:",inline"`
		Use        string               `yaml:"use"`
		With       map[string]yaml.Node `yaml:"with"`
	}
	destination struct {
		Connection string     `yaml:"connection"`
		Format     string     `yaml:"format"`
		From       string     `yaml:"from"`
		Folder     string     `yaml:"folder"`
		To         recipients `yaml:"to"`
	}
	addressBook struct {
		Dictionary string `yaml:"dictionary"`
		Column     string `yaml:"column"`
	}
	dimension struct {
		Name      string `yaml:"name"`
		Label     string `yaml:"label"`
		Hierarchy string `yaml:"hierarchy"`
	}
	cursor struct {
		Cursor  string `yaml:"cursor"`
		Overlap string `yaml:"overlap"`
	}
	sqlMask struct {
		SQL string `yaml:"sql"`
	}
	show struct {
		Unit     string `yaml:"unit"`
		DivideBy string `yaml:"divide_by"`
		Decimals int    `yaml:"decimals"`
		Label    string `yaml:"label"`
	}
)
