package project

import (
	"maps"
	"slices"
)

// ModelExample says that a model's query gives some rows for some rows of its inputs. Nil is null.
type ModelExample struct {
	Name string `yaml:"name"`
	// Inputs has each input's rows as DW would have them. One that is left out has none.
	Inputs map[string][]map[string]*string `yaml:"inputs"`
	// Expect is the whole result, in any order. Only the columns that a row names are compared.
	Expect []map[string]*string `yaml:"expect"`
}

func (e *ModelExample) check(model *Feed, path string) {
	d := model.document
	if e.Name == "" || len(e.Inputs) == 0 || e.Expect == nil {
		d.fail(path, "model.example_incomplete")
	}
	checkRows := func(path string, feed *Feed, rows []map[string]*string) {
		for i, row := range rows {
			if len(row) == 0 {
				d.fail(item(path, i), "yaml.empty_item")
			}
			for _, name := range slices.Sorted(maps.Keys(row)) {
				if _, err := feed.Field(name); err != nil {
					d.add(item(path, i), err)
				}
			}
		}
	}
	checkRows(path+".expect", model, e.Expect)
	for _, name := range slices.Sorted(maps.Keys(e.Inputs)) {
		if input, err := model.input(name); err != nil {
			d.add(path+".inputs."+name, err)
		} else {
			checkRows(path+".inputs."+name, input, e.Inputs[name])
		}
	}
}
