package database

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// cascade is a foreign key by which the server changes rows itself, unseen by triggers and by the binlog.
type cascade struct {
	parent             Table
	onDelete, onUpdate bool
	// column is one that is referred to, and place is its place in the parent, or 0 if the account may not see it.
	column string
	place  int
}

// cascades lists those that reach the source's table, directly or through others.
// There may be more if the account cannot see the definition of a table on the way, which hidden then names.
func (s *Source) cascades(ctx context.Context) (all []cascade, hidden string, err error) {
	const tableAccessDenied = 1142
	tables := []Table{{schema: s.table.schema, Name: s.table.Name}}
	for i := 0; i < len(tables); i++ {
		// MariaDB's information_schema shows no rule of a foreign key to an account that may only read.
		rows, err := s.db.texts(ctx, "SHOW CREATE TABLE "+s.db.qualified(tables[i]))
		if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == tableAccessDenied {
			hidden = tables[i].String()
			continue
		} else if err != nil {
			return nil, "", err
		}
		for _, c := range cascadesIn(rows[0][1], tables[i].schema) {
			columns, err := s.db.columnsOf(ctx, c.parent)
			if err != nil {
				return nil, "", err
			}
			if at := findName(namesOf(columns), c.column); at >= 0 {
				c.place = columns[at].place
			}
			all = append(all, c)
			if !slices.Contains(tables, c.parent) {
				tables = append(tables, c.parent)
			}
		}
	}
	return all, hidden, nil
}

// quotedName takes double quotes too, which the server writes under ANSI_QUOTES.
const quotedName = "(?:`[^`]*`)+|(?:\"[^\"]*\")+"

var (
	quotedNames = regexp.MustCompile(quotedName)
	foreignKey  = regexp.MustCompile(strings.ReplaceAll(
		`(?m)^ *CONSTRAINT (?:NAME) FOREIGN KEY \((?:NAME|, ?)+\) REFERENCES (?:(NAME)\.)?(NAME) \(((?:NAME|, ?)+)\)([A-Z ]*)`, "NAME", quotedName))
)

// cascadesIn reads the answer to SHOW CREATE TABLE.
func cascadesIn(definition, schema string) (all []cascade) {
	unquoted := func(name string) string { return strings.ReplaceAll(name[1:len(name)-1], name[:1]+name[:1], name[:1]) }
	for _, key := range foreignKey.FindAllStringSubmatch(definition, -1) {
		acts := func(on string) bool {
			return strings.Contains(key[4], on+" CASCADE") || strings.Contains(key[4], on+" SET")
		}
		c := cascade{parent: Table{schema: schema, Name: unquoted(key[2])}, onDelete: acts("DELETE"), onUpdate: acts("UPDATE")}
		if key[1] != "" {
			c.parent.schema = unquoted(key[1])
		}
		for _, column := range quotedNames.FindAllString(key[3], -1) {
			c.column = unquoted(column)
			if c.onDelete || c.onUpdate {
				all = append(all, c)
			}
		}
	}
	return all
}
