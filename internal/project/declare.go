package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/durable"
)

// Declare adds a column to the end of `columns` in a feed's file, whose other lines stay as they are.
// It returns the feed with that column. Others may be reading f, so it is not changed.
func (p *Project) Declare(f *Feed, column *Column) (*Feed, error) {
	path := filepath.Join(p.Dir, f.document.file)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	type outline struct {
		Columns yaml.Node `yaml:"columns"`
	}
	var before, after outline
	if err := yaml.Unmarshal(text, &before); err != nil {
		return nil, err
	}
	lines := strings.SplitAfter(strings.TrimSuffix(string(text), "\n")+"\n", "\n")
	if list := &before.Columns; list.Kind == yaml.SequenceNode && list.Style != yaml.FlowStyle && len(list.Content) == len(f.Columns) {
		item := strings.Repeat(" ", list.Column-1) + "- " + column.Declaration() + "\n"
		text = []byte(strings.Join(slices.Insert(lines, lastLine(list), item), ""))
	}
	if yaml.Unmarshal(text, &after) != nil || len(after.Columns.Content) != len(f.Columns)+1 {
		return nil, Fault(f.At("columns"), "feed.columns_not_a_list", "declaration", column.Declaration())
	}
	if err := durable.WriteText(path, string(text)); err != nil {
		return nil, err
	}
	wider := *f
	wider.document = new(*f.document)
	column.check(wider.document, "columns")
	wider.Fields, wider.Columns = slices.Insert(slices.Clone(f.Fields), len(f.Columns), &column.Field), append(slices.Clone(f.Columns), column)
	return &wider, nil
}

func lastLine(node *yaml.Node) int {
	if len(node.Content) == 0 {
		return node.Line
	}
	return lastLine(node.Content[len(node.Content)-1])
}
