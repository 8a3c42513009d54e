package ddl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
)

// Column is a column as it is declared.
type Column struct {
	Name, Comment string
	// Type is in lower case, with its sizes, such as decimal(12,2) or bigint unsigned.
	Type    string
	NotNull bool
	// Default is the first token of the default, if there is one.
	Default *string
	// Partition is set on a column that Hive keeps in a folder's name, and not in the files.
	Partition bool
}

var commonTypes = strings.Fields(`char character varchar varchar2 nchar nvarchar nvarchar2 string text clob blob graphic vargraphic
	tinyint smallint int integer bigint decimal numeric number float double real boolean date datetime timestamp array map struct`)

func isType(t token) bool { return slices.ContainsFunc(commonTypes, t.is) }

// attributes are the words that may follow a column's name where ALTER TABLE leaves its type as it is.
var attributes = strings.Fields("not null default constraint primary unique set drop comment generated as references check encrypt")

// readType gives nothing where an attribute comes first.
func readType(ts *tokens) string {
	ts.take("set data type", "type")
	if len(*ts) == 0 || ts.at(0).kind == sign || slices.ContainsFunc(attributes, ts.at(0).is) {
		return ""
	}
	text := ts.next().text
	ts.take("precision", "varying")
	if sizes, closed := ts.group(); closed {
		var numbers []string
		for _, size := range sizes.items() {
			if size.take("-") {
				numbers = append(numbers, "-"+size.next().text)
			} else if size[0].kind != quoted { // the values of an enum
				numbers = append(numbers, size[0].text)
			}
		}
		text += "(" + strings.Join(numbers, ",") + ")"
	}
	for depth := 0; len(*ts) > 0 && (depth > 0 || ts.starts("<")); {
		if t := ts.next(); t.is("<") {
			depth++
		} else if t.is(">") {
			depth--
		}
	}
	if ts.take("unsigned") {
		text += " unsigned"
	}
	return strings.ToLower(text)
}

// define reads what follows a column's name. It does nothing at -1.
func (t *Table) define(at int, ts tokens, line int) error {
	if at < 0 {
		return nil
	}
	c, place := t.Columns[at], at
	if len(ts) > 0 {
		c.Comment = cmp.Or(c.Comment, ts[len(ts)-1].remark)
	}
	computed := ts.starts("as") || ts.starts("generated")
	if c.Type = cmp.Or(readType(&ts), c.Type); c.Type == "" && !computed {
		return message.Error("ddl.type_missing", "line", line, "table", t.Name, "column", c.Name)
	}
	for len(ts) > 0 {
		switch {
		case ts.take("drop not null", "null"):
			c.NotNull = false
		case ts.take("not null"):
			c.NotNull = true
		case ts.take("primary key"):
			t.Key = []string{c.Name}
		case ts.take("comment"):
			c.Comment = ts.value()
		case ts.take("by default on null", "by default", "set null", "default null"):
		case ts.take("default"):
			c.Default = new(ts.at(0).text)
		case ts.take("first"):
			place = 0
		case ts.take("after"):
			if before := t.Index(ts.next().text); before >= at {
				place = before
			} else if before >= 0 {
				place = before + 1
			}
		case ts.take("character set", "collate", "constraint", "references"):
			ts.path()
		case ts[0].line > line && isType(ts.at(1)) && ts.at(1).line == ts[0].line && !ts.at(1).is("character"):
			// Taking two columns for one would shift every field after them.
			return message.Error("ddl.comma_missing", "line", ts[0].line, "table", t.Name, "column", ts[0].text)
		default:
			ts.skip()
		}
	}
	t.Columns = slices.Insert(slices.Delete(t.Columns, at, at+1), place, c)
	return nil
}
