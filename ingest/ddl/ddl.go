// Package ddl reads the tables that a script of MySQL, Oracle, DB2 or Hive creates.
// Parsers of whole SQL each know one dialect. This one knows the little that they share, and passes over the rest.
package ddl

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// Script is what a file of statements defines.
type Script struct {
	Tables []*Table
	// Unlisted names the tables whose statements do not list their columns, as in CREATE TABLE … AS SELECT.
	Unlisted []string
}

// Parse reads CREATE TABLE, ALTER TABLE and COMMENT ON.
func Parse(text string) (*Script, error) {
	all, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	s := &Script{}
	for _, ts := range all.statements() {
		switch line := ts.at(0).line; {
		case ts.take("create"):
			err = s.create(ts, line)
		case ts.take("alter table"):
			ts.take("if exists")
			ts.take("only")
			if t := s.find(ts.path()); t != nil {
				err = t.alter(ts)
			}
		case ts.take("comment on"):
			s.comment(ts)
		}
		if err != nil {
			return nil, err
		}
	}
	s.Tables = slices.DeleteFunc(s.Tables, func(t *Table) bool { return len(t.Columns) == 0 })
	return s, nil
}

func splitPath(path []string) (schema, name string) {
	padded := append([]string{"", ""}, path...)
	return padded[len(padded)-2], padded[len(padded)-1]
}

// find gives the latest table of a name, where either side may leave out the schema.
func (s *Script) find(path []string) *Table {
	schema, name := splitPath(path)
	for _, t := range slices.Backward(s.Tables) {
		if strings.EqualFold(t.Name, name) && (schema == "" || t.Schema == "" || strings.EqualFold(t.Schema, schema)) {
			return t
		}
	}
	return nil
}

// create passes over temporary tables, which nobody unloads.
func (s *Script) create(ts tokens, line int) error {
	ts.take("or replace")
	t := &Table{}
	t.Storage.Hive = ts.take("external", "transactional")
	if !ts.take("table") || ts.starts("to") || ts.starts(",") { // GRANT CREATE TABLE TO …
		return nil
	}
	ts.take("if not exists")
	if t.Schema, t.Name = splitPath(ts.path()); t.Name == "" {
		return message.Error("ddl.name_missing", "line", line)
	}
	listed := ts.starts("(")
	body, closed := ts.group()
	switch {
	case listed && !closed:
		return message.Error("ddl.bracket_open", "line", line, "table", t.Name)
	case ts.take("like"):
		t.copyColumns(s.find(ts.path()))
	case body.take("like"):
		t.copyColumns(s.find(body.path()))
	case !ts.starts("as") && !body.starts("select"):
		for _, item := range body.items() {
			if err := t.add(item); err != nil {
				return err
			}
		}
	}
	if len(t.Columns) == 0 {
		s.Unlisted = append(s.Unlisted, t.String())
		return nil
	}
	s.Tables = slices.DeleteFunc(s.Tables, func(old *Table) bool { return strings.EqualFold(old.String(), t.String()) })
	s.Tables = append(s.Tables, t)
	return t.readOptions(ts)
}

func (s *Script) comment(ts tokens) {
	ofColumn := ts.take("column")
	ts.take("table")
	path := ts.path()
	if ofColumn && len(path) > 1 {
		if t := s.find(path[:len(path)-1]); t != nil && ts.take("is") {
			t.describe(path[len(path)-1], ts.value())
		}
		return
	}
	t := s.find(path)
	if t == nil {
		return
	}
	if ts.take("is") {
		t.Comment = ts.value()
	}
	list, _ := ts.group() // DB2's COMMENT ON table (column IS '…', …)
	for _, item := range list.items() {
		name := item.next().text
		if item.take("is") {
			t.describe(name, item.value())
		}
	}
}
