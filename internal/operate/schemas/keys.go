package schemas

import (
	_ "embed"
	"reflect"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/language"
)

//go:embed keys.yaml
var keysYAML []byte

// keys has the line of each key, by the name of the type that holds it.
var keys = sync.OnceValue(func() (lines map[string]map[string]string) {
	if err := yaml.Unmarshal(keysYAML, &lines); err != nil {
		panic(err)
	}
	return lines
})

// key is what an editor says of one.
type key struct {
	english, chinese string
	choices          []string
}

func keyOf(t reflect.Type, name string) (k key) {
	holder, _, _ := strings.Cut(t.Name(), "[")
	english, rest, _ := strings.Cut(keys()[holder][name], " | ")
	chinese, choices, limited := strings.Cut(rest, " | ")
	if k.english, k.chinese = english, chinese; limited {
		k.choices = strings.Fields(choices)
	}
	return k
}

func (k key) description(lang language.Tag) string {
	if lang == language.Chinese {
		return k.chinese
	}
	return k.english
}
