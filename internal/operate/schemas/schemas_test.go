package schemas

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	goyaml "github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"
)

const repository = "../../.."

// checker says what an editor would of a file, which is nil if it fits its schema or has none.
func checker(t *testing.T) func(path, text string) error {
	compiled := map[string]*jsonschema.Schema{}
	for _, kind := range Kinds {
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(kind.JSON(language.English)))
		assert.NilError(t, err)
		compiler := jsonschema.NewCompiler()
		assert.NilError(t, compiler.AddResource(kind.Name, document))
		compiled[kind.Files], err = compiler.Compile(kind.Name)
		assert.NilError(t, err)
	}
	return func(path, text string) error {
		for pattern, schema := range compiled {
			if matches, _ := filepath.Match(pattern, path); matches {
				converted, err := goyaml.YAMLToJSON([]byte(text))
				assert.NilError(t, err, path)
				value, err := jsonschema.UnmarshalJSON(bytes.NewReader(converted))
				assert.NilError(t, err, path)
				return schema.Validate(value)
			}
		}
		return nil
	}
}

// -update writes the folder anew.
func TestThePublishedSchemasAreCurrent(t *testing.T) {
	for _, kind := range Kinds {
		path, err := filepath.Abs(filepath.Join(repository, "schemas", kind.Name+".json"))
		assert.NilError(t, err)
		golden.Assert(t, string(kind.JSON(language.English)), path)
	}
}

func TestEveryKeyIsDescribedInBothLanguagesAndNoOther(t *testing.T) {
	used := map[string]bool{}
	for _, lang := range []language.Tag{language.English, language.Chinese} {
		for _, kind := range Kinds {
			var root schema
			assert.NilError(t, json.Unmarshal(kind.JSON(lang), &root))
			root.Definitions[kind.Name] = &root
			for holder, definition := range root.Definitions {
				for name, property := range definition.Properties {
					assert.Check(t, property.Description != "", "keys.yaml lacks %s of %s in %s", name, holder, lang)
					used[name+": "+property.Description] = true
				}
			}
		}
	}
	for holder, lines := range keys() {
		for name, line := range lines {
			english, _, _ := strings.Cut(line, " | ")
			assert.Check(t, used[name+": "+english], "%s has no key %s", holder, name)
		}
	}
}

func TestTheExamplesTheComponentsAndTheManualFitTheSchemas(t *testing.T) {
	check, checked := checker(t), 0
	each := func(pattern string, visit func(path, text string)) {
		paths, err := filepath.Glob(filepath.Join(repository, pattern))
		assert.Assert(t, len(paths) > 0, "%s: %v", pattern, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			assert.NilError(t, err)
			visit(path, string(text))
		}
	}
	inFolder := func(path, text string) {
		assert.Check(t, check(filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)), text), path)
	}
	each("examples/*/*/*.yaml", inFolder)
	each("internal/project/components/*.yaml", inFolder)
	each("examples/*/decant.yaml", func(path, text string) { assert.Check(t, check("decant.yaml", text), path) })
	block := regexp.MustCompile("(?ms)(?:^`(\\S+)`:\n\n```yaml\n|^```yaml\n# (\\S+)\n)(.*?)^```$")
	each("docs/*.md", func(page, text string) {
		for _, file := range block.FindAllStringSubmatch(text, -1) {
			if !strings.Contains(file[3], "…") {
				checked++
				assert.Check(t, check(file[1]+file[2], file[3]), "%s: %s%s", page, file[1], file[2])
			}
		}
	})
	assert.Assert(t, checked > 50)
}

func TestAMistakeDoesNotFit(t *testing.T) {
	check := checker(t)
	assert.NilError(t, check("feeds/a.yaml", "load: ${mode}\nsource:\n  skip_last: ${lines}"))
	for text, path := range map[string]string{
		"colums: []":                                  "feeds/a.yaml",
		"columns: [{name: a, type: text}]":            "feeds/a.yaml",
		"columns: {name: a, mask: {sq: a}}":           "feeds/a.yaml",
		"source: {skip_last: one}":                    "dictionaries/a.yaml",
		"measures: [{name: a, summ: b}]":              "kpis/a.yaml",
		"send: [{to: {dictionary: a, columns: b}}]":   "reports/a.yaml",
		"steps: [{export: {kpi: a, grain: monthly}}]": "jobs/a.yaml",
		"connections: {a: {address: b}}":              "decant.yaml",
		"time: [a, b]":                                "models/a.yaml",
	} {
		assert.Check(t, check(path, text) != nil, text)
	}
}
