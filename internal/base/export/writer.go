package export

import "cmp"

// Column heads a column. Programs get the name, and people get the label if there is one.
type Column struct {
	Name  string
	Label string
	Type  Type
}

// Columns makes columns that have no labels.
func Columns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// headings is the row that people get above the columns.
func headings(columns []Column) []Value {
	row := make([]Value, len(columns))
	for i, column := range columns {
		row[i] = Text(cmp.Or(column.Label, column.Name))
	}
	return row
}

// Writer takes one table: the header once, then its rows. It does not keep a row's slice.
type Writer interface {
	Header(columns []Column) error
	Row(values []Value) error
	// Close completes the output, also when nothing was written.
	Close() error
}

// Book is a Writer that can take several tables.
type Book interface {
	Writer
	// Sheet begins a table under a name, in place of Header.
	Sheet(name string, columns []Column) error
}

// Table is a Writer that keeps everything in memory.
type Table struct {
	Columns []Column
	Rows    [][]Value
}

// Header implements Writer.
func (t *Table) Header(columns []Column) error {
	t.Columns = columns
	return nil
}

// Row implements Writer.
func (t *Table) Row(values []Value) error {
	t.Add(append([]Value(nil), values...)...)
	return nil
}

// Close implements Writer.
func (t *Table) Close() error { return nil }

// Add appends a row.
func (t *Table) Add(values ...Value) { t.Rows = append(t.Rows, values) }

// Write passes the table on, and leaves w open.
func (t *Table) Write(w Writer) error {
	if err := w.Header(t.Columns); err != nil {
		return err
	}
	for _, row := range t.Rows {
		if err := w.Row(row); err != nil {
			return err
		}
	}
	return nil
}
