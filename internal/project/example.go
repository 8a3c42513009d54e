package project

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Example says that some rows, once loaded, give some values.
type Example struct {
	Name string `yaml:"name"`
	// With has the parameters of a component's own example.
	With map[string]yaml.Node `yaml:"with,omitempty"`
	// Dictionaries has entries that stand in for a dictionary's own.
	Dictionaries map[string][]yaml.Node `yaml:"dictionaries,omitempty"`
	// Rows are written as the source would write them, under the names of the feed's columns.
	Rows  []yaml.Node `yaml:"rows"`
	Query Question    `yaml:"query,omitempty"`
	// Expect is the whole answer, in order. Only the columns that a row names are compared; nil is null.
	Expect []map[string]*string `yaml:"expect"`
}

func (e *Example) check(p *Project, feed *Feed, d *document, path string) {
	if e.Name == "" || len(e.Rows) == 0 || e.Expect == nil {
		d.fail(path, "kpitest.example_incomplete")
	}
	if slices.ContainsFunc(e.Expect, func(row map[string]*string) bool { return len(row) == 0 }) {
		d.fail(path+".expect", "kpitest.expected_row_empty")
	}
	if e.With != nil {
		d.fail(path+".with", "kpitest.with_misplaced")
	}
	feed.inlineRowsFrom(d, e.Rows)
	for _, name := range slices.Sorted(maps.Keys(e.Dictionaries)) {
		if dictionary, err := p.Feed(name); err != nil {
			d.add(path+".dictionaries", err)
		} else {
			dictionary.inlineRowsFrom(d, e.Dictionaries[name])
		}
	}
}

// inlineRowsFrom reads rows of the feed that are written in another file.
func (f *Feed) inlineRowsFrom(d *document, nodes []yaml.Node) []InlineRow {
	reader := Feed{Columns: f.Columns, document: d}
	rows := make([]InlineRow, len(nodes))
	for i := range nodes {
		rows[i] = reader.inlineRow(&nodes[i])
	}
	return rows
}

// ScratchProject reads the project again, with the example's rows as the source of a feed, and its entries
// as those of the dictionaries that it names. It must be loaded into stores of its own.
func (e *Example) ScratchProject(p *Project, feed string, describer Describer) (*Project, error) {
	sandbox, err := LoadWith(p.Dir, describer)
	if err != nil {
		return nil, err
	}
	sources := map[string][]yaml.Node{feed: e.Rows}
	maps.Copy(sources, e.Dictionaries)
	for name, rows := range sources {
		f, err := sandbox.Feed(name)
		if err != nil {
			return nil, err
		}
		if f.Model != nil {
			for _, column := range f.Columns {
				column.From = []string{column.Name}
			}
		}
		f.Source, f.Model, f.MaxRejects = Source{Decimal: f.Source.Decimal, Encoding: "utf-8"}, nil, percent(100)
		f.Rows, f.Inline = append([]yaml.Node{}, rows...), f.inlineRowsFrom(f.document, rows)
		if len(f.document.faults) > 0 {
			return nil, f.document.faults[0]
		}
	}
	// What is tested is the values, not whether made-up rows keep to the bounds.
	for _, k := range sandbox.KPIs {
		k.Bounds = nil
	}
	return sandbox, nil
}
