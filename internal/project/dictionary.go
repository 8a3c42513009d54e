package project

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// InlineRow is a dictionary entry that is written in the dictionary's own file.
type InlineRow struct {
	Line  int
	Cells []string
}

func (f *Feed) checkDictionary() {
	d := f.document
	if f.Load != "" && f.Load != Sync {
		d.fail("load", "dictionary.load_misplaced")
	}
	f.Load = Sync
	sourceless := len(f.Source.Files) == 0 && f.Source.Connection == ""
	if f.From != "" && (!sourceless || f.Rows != nil || f.Columns != nil) {
		d.fail("from", "dictionary.from_with_source")
	} else if f.From == "" && (f.Rows == nil) == sourceless {
		d.fail("source", "dictionary.source_missing")
	}
	for i := range f.Rows {
		f.Inline = append(f.Inline, f.inlineRow(&f.Rows[i]))
	}
}

// inlineRow reads a row written as {column: value} or as a list in the columns' order.
func (f *Feed) inlineRow(node *yaml.Node) InlineRow {
	row := InlineRow{Line: node.Line, Cells: make([]string, len(f.Columns))}
	put := func(column int, value *yaml.Node) {
		if value.Alias != nil {
			value = value.Alias
		}
		if value.Kind != yaml.ScalarNode {
			f.document.failLine(value.Line, "yaml.one_value_expected")
		} else if value.ShortTag() != "!!null" {
			row.Cells[column] = value.Value
		}
	}
	switch {
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			column, err := find("noun.column", pair[0].Value, f.Columns, func(c *Column) string { return c.Name })
			if err != nil {
				f.document.addLine(pair[0].Line, err)
				continue
			}
			put(slices.Index(f.Columns, column), pair[1])
		}
	case node.Kind == yaml.SequenceNode && len(node.Content) == len(f.Columns):
		for i, value := range node.Content {
			put(i, value)
		}
	default:
		f.document.failLine(node.Line, "dictionary.row_invalid", "columns", len(f.Columns))
	}
	return row
}
