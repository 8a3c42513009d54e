package console

import (
	"cmp"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

// labels has the words for the codes that a page shows, by column and then by code.
type labels map[string]map[string]string

// Of is empty for a code that has no label.
func (l labels) Of(column, code string) string { return l[column][code] }

// beside spells a code with its label, where there is room for one text only.
func (l labels) beside(column, code string) string {
	if label := l.Of(column, code); label != "" {
		return code + " " + label
	}
	return code
}

// codes gathers the values that a page shows, by column.
type codes map[string]map[string]bool

func (c codes) add(column, code string) {
	if c[column] == nil {
		c[column] = map[string]bool{}
	}
	c[column][code] = true
}

func codesOf(table *export.Table) codes {
	found := codes{}
	for _, row := range table.Rows {
		for at, column := range table.Columns {
			found.add(column.Name, row[at].Text)
		}
	}
	return found
}

// labelsOf reads each dictionary once, however many columns hold its keys.
func (r *request) labelsOf(shown codes, dictionaryOf func(column string) *project.Feed) (labels, error) {
	wanted := map[*project.Feed]map[string]bool{}
	for column, values := range shown {
		dictionary := dictionaryOf(column)
		if wanted[dictionary] == nil {
			wanted[dictionary] = map[string]bool{}
		}
		maps.Copy(wanted[dictionary], values)
	}
	found := labels{}
	for dictionary, values := range wanted {
		words, err := r.user.Labels(r.ctx, dictionary, values)
		if err != nil {
			return nil, err
		}
		for column := range shown {
			if len(words) > 0 && dictionaryOf(column) == dictionary {
				found[column] = words
			}
		}
	}
	return found, nil
}

// label reads the words for the codes that the page shows of a feed, for its template to find.
func (r *request) label(feed string, shown codes, dictionaryOf func(column string) *project.Feed) error {
	found, err := r.labelsOf(shown, dictionaryOf)
	if r.labels == nil {
		r.labels = map[string]labels{}
	}
	if r.labels[feed] == nil {
		r.labels[feed] = labels{}
	}
	for column, words := range found {
		words = maps.Clone(words)
		maps.Copy(words, r.labels[feed][column])
		r.labels[feed][column] = words
	}
	return err
}

// labelRows is label for a feed's own columns. A feed that was removed has no labels.
func (r *request) labelRows(name string, shown codes) error {
	feed, _ := r.user.Project.Feed(name)
	if feed == nil {
		return nil
	}
	return r.label(name, shown, func(column string) *project.Feed { return r.user.Project.LabelsOf(feed, column) })
}

func (r *request) labelTable(feed string, table *export.Table) error {
	r.tabled = feed
	return r.labelRows(feed, codesOf(table))
}

// labelResult goes by the columns' names, since a query's result is of no feed. Only users without limits get one.
func (r *request) labelResult(result *export.Table) error {
	return r.label(r.tabled, codesOf(result), r.user.Project.DictionaryKeyedBy)
}

// cells spells a row of the page's table.
func (r *request) cells(columns []export.Column, row []export.Value) []cell {
	cells := make([]cell, len(row))
	for at, value := range row {
		cells[at] = cell{Text: value.Text, Label: r.labels[r.tabled].Of(columns[at].Name, value.Text), Class: "value"}
		switch value.Kind {
		case export.KindNull:
			cells[at] = cell{Text: "–", Class: "faint"}
		case export.KindNumber:
			cells[at].Class = "number"
		default:
		}
	}
	return cells
}

// withLabels copies a table for download under other headings. A column whose codes have labels gets a column of them after it.
func (r *request) withLabels(from *export.Table, heading func(export.Column) string, words func(column string, row []export.Value) map[string]string) *export.Table {
	table := &export.Table{Rows: make([][]export.Value, len(from.Rows))}
	for at, column := range from.Columns {
		column.Label = heading(column)
		table.Columns = append(table.Columns, column)
		labelOf := func(row []export.Value) string { return words(column.Name, row)[row[at].Text] }
		hasLabels := slices.ContainsFunc(from.Rows, func(row []export.Value) bool { return labelOf(row) != "" })
		if hasLabels {
			table.Columns = append(table.Columns, export.Column{Name: r.t("Name of %v", cmp.Or(column.Label, column.Name))})
		}
		for i, row := range from.Rows {
			if table.Rows[i] = append(table.Rows[i], row[at]); hasLabels {
				table.Rows[i] = append(table.Rows[i], export.TextOrNull(labelOf(row)))
			}
		}
	}
	return table
}
