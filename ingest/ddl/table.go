package ddl

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Table is a table as the script leaves it.
type Table struct {
	Schema, Name, Comment string
	// Columns are in the order of an unload's fields.
	Columns []Column
	Key     []string
	Storage Storage
}

func (t *Table) String() string { return strings.TrimPrefix(t.Schema+"."+t.Name, ".") }

// Index gives a column's place, or -1.
func (t *Table) Index(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) })
}

func (t *Table) describe(column, comment string) {
	if at := t.Index(column); at >= 0 {
		t.Columns[at].Comment = comment
	}
}

func (t *Table) copyColumns(from *Table) {
	if from != nil {
		t.Columns, t.Key, t.Storage = slices.Clone(from.Columns), slices.Clone(from.Key), from.Storage
	}
}

// add takes a column or a constraint.
func (t *Table) add(item tokens) error {
	if isConstraint(item) {
		for ; len(item) > 0; item.skip() {
			if item.take("primary key") {
				t.readKey(item)
			}
		}
		return nil
	}
	line := item.at(0).line
	c := Column{Name: strings.TrimSpace(item.next().text)}
	if t.Index(c.Name) >= 0 {
		return message.Error("ddl.column_repeated", "line", line, "table", t.Name, "column", c.Name)
	} else if len(t.Columns) == project.MaxColumns {
		return message.Error("ddl.too_many_columns", "line", line, "table", t.Name, "limit", project.MaxColumns)
	}
	// Hive adds a column before those of the partition.
	at := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Partition })
	if at < 0 {
		at = len(t.Columns)
	}
	t.Columns = slices.Insert(t.Columns, at, c)
	return t.define(at, item, line)
}

// isConstraint tells KEY idx (a) from a column that is named key.
func isConstraint(item tokens) bool {
	if item.take("constraint", "primary key", "foreign key", "period for", "period business_time", "period system_time", "supplemental log") {
		return true
	}
	if !item.take("key", "index", "unique", "check", "fulltext", "spatial") || item.starts("enum") {
		return false
	}
	bracket := slices.IndexFunc(item, func(t token) bool { return t.is("(") })
	hasNames := bracket >= 0 && strings.Trim(item.at(bracket+1).text, "0123456789*") != ""
	return bracket == 0 || hasNames && (bracket == 1 || !isType(item[0]))
}

func (t *Table) readKey(ts tokens) {
	for len(ts) > 0 && !ts.starts("(") {
		ts.next()
	}
	list, _ := ts.group()
	t.Key = nil
	for _, item := range list.items() {
		t.Key = append(t.Key, item[0].text)
	}
}

// alter follows the changes that bear on an unload.
func (t *Table) alter(ts tokens) error {
	for _, action := range ts.items() {
		var err error
		switch line := action[0].line; {
		case action.take("add partition", "add if not exists", "drop partition", "modify partition", "modify constraint", "modify primary", "modify default"):
		case action.take("add columns", "add column if not exists", "add column", "add"):
			err = eachItem(action, t.add)
		case action.take("modify column", "modify", "alter column"):
			err = eachItem(action, func(item tokens) error { return t.define(t.Index(item.next().text), item, line) })
		case action.take("change column", "change", "rename column"):
			at := t.Index(action.next().text)
			action.take("to")
			t.rename(at, action.next().text)
			err = t.define(at, action, line)
		case action.take("drop primary key"):
			t.Key = nil
		case action.take("drop column if exists", "drop column", "drop"):
			err = eachItem(action, func(item tokens) error {
				if at := t.Index(item.at(0).text); at >= 0 && !isConstraint(item) {
					t.Columns = slices.Delete(t.Columns, at, at+1)
				}
				return nil
			})
		default:
			err = t.readOptions(action)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachItem visits a list in brackets, or the one item that stands without them.
func eachItem(ts tokens, visit func(tokens) error) error {
	if list, closed := ts.group(); closed {
		ts = list
	}
	for _, item := range ts.items() {
		if err := visit(item); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) rename(at int, name string) {
	if at < 0 {
		return
	}
	if part := slices.IndexFunc(t.Key, func(key string) bool { return t.Index(key) == at }); part >= 0 {
		t.Key[part] = name
	}
	t.Columns[at].Name = name
}
