package ddl

import (
	"strconv"
	"strings"
)

// Storage is what a statement of Hive says of the table's files.
type Storage struct {
	// Hive is set by any clause that only Hive has.
	Hive bool
	// Serde is the class that reads the files, in lower case.
	Serde             string
	Separator, Escape string
	// Null is how the files spell no value, if the statement says so.
	Null                     *string
	HeaderLines, FooterLines int
}

// readOptions reads the clauses after the columns.
func (t *Table) readOptions(ts tokens) error {
	s := &t.Storage
	for len(ts) > 0 {
		switch {
		case ts.take("comment"):
			t.Comment = ts.value()
		case ts.take("partitioned by"):
			list, _ := ts.group()
			if err := t.addPartition(list); err != nil {
				return err
			}
		case ts.take("row format serde"):
			s.Hive, s.Serde = true, strings.ToLower(ts.value())
		case ts.take("row format", "stored as", "clustered by"):
			s.Hive = true
		case ts.take("fields terminated by"):
			s.Separator = delimiter(ts.value())
		case ts.take("escaped by"):
			s.Escape = ts.value()
		case ts.take("null defined as"):
			s.Null = new(ts.value())
		case ts.take("serdeproperties", "tblproperties"):
			list, _ := ts.group()
			for _, item := range list.items() {
				t.setProperty(strings.ToLower(item.next().text), item.value())
			}
		default:
			ts.skip()
		}
	}
	return nil
}

// addPartition passes over a bare name or an expression, which stands for a column that is declared already.
func (t *Table) addPartition(list tokens) error {
	for _, item := range list.items() {
		if item.at(1).kind != word || t.Index(item[0].text) >= 0 {
			continue
		}
		t.Storage.Hive, t.Columns = true, append(t.Columns, Column{Name: item[0].text, Partition: true})
		if err := t.define(len(t.Columns)-1, item[1:], item[0].line); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) setProperty(name, value string) {
	s := &t.Storage
	s.Hive = true
	switch count, _ := strconv.Atoi(value); name {
	case "comment":
		t.Comment = value
	case "field.delim", "separatorchar":
		s.Separator = delimiter(value)
	case "escape.delim":
		s.Escape = value
	case "serialization.null.format":
		s.Null = &value
	case "skip.header.line.count":
		s.HeaderLines = count
	case "skip.footer.line.count":
		s.FooterLines = count
	}
}

// delimiter reads a number as a byte's code, as Hive does.
func delimiter(text string) string {
	if code, err := strconv.ParseUint(text, 10, 7); err == nil {
		return string(rune(code))
	}
	return text
}
