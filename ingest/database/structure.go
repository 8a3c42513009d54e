package database

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Structure describes the tables, and no views, that a test keeps. It only reads.
func (db *DB) Structure(ctx context.Context, keep func(name string) bool) (described []*project.StandardTable, err error) {
	tables, err := db.Tables(ctx)
	if err != nil {
		return nil, err
	}
	foreignKeys, err := db.foreignKeys(ctx, tables)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		if t.View || !keep(t.String()) {
			continue
		}
		columns, err := db.columnsOf(ctx, t)
		if err != nil {
			return nil, fmt.Errorf("describe table %s: %w", t, err)
		}
		table := &project.StandardTable{Name: t.String(), ForeignKeys: foreignKeys[t.String()]}
		for _, c := range columns {
			table.Columns = append(table.Columns, project.StandardColumn{Name: c.Name, Type: c.Type, Required: c.notNull || c.key > 0})
		}
		columns = slices.DeleteFunc(columns, func(c Column) bool { return c.key == 0 })
		slices.SortFunc(columns, func(a, b Column) int { return a.key - b.key })
		table.PrimaryKey = namesOf(columns)
		described = append(described, table)
	}
	return described, nil
}

// HasForeignKeys tells whether Structure can find any in this kind of database.
func (db *DB) HasForeignKeys() bool { return db.foreignKeysSQL != "" }

func (db *DB) foreignKeys(ctx context.Context, tables []Table) (map[string][]project.ForeignKey, error) {
	if !db.HasForeignKeys() {
		return nil, nil
	}
	names := map[[2]string]string{}
	for _, t := range tables {
		names[[2]string{t.schema, t.Name}] = t.String()
	}
	rows, err := db.texts(ctx, db.foreignKeysSQL)
	keys := map[string][]project.ForeignKey{}
	for i, row := range rows {
		table := names[[2]string(row[:2])]
		if i == 0 || !slices.Equal(rows[i-1][:3], row[:3]) {
			keys[table] = append(keys[table], project.ForeignKey{Table: cmp.Or(names[[2]string(row[4:6])], row[5])})
		}
		key := &keys[table][len(keys[table])-1]
		key.Columns, key.References = append(key.Columns, row[3]), append(key.References, row[6])
	}
	return keys, err
}

var sizes = regexp.MustCompile(`\(.*\)`)

// SameType compares two spellings of a type, such as varchar(40) and character varying(40), and then their lengths.
func (db *DB) SameType(one, other string) (kind, length bool) {
	squeeze := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }
	a, b := db.column("", one), db.column("", other)
	if a.kind != b.kind || a.zoned != b.zoned || a.binary != b.binary || a.single != b.single || a.unsigned != b.unsigned {
		return false, false
	}
	sizeA, sizeB := sizes.FindString(squeeze(one)), sizes.FindString(squeeze(other))
	switch a.kind {
	case coltype.Int: // what stands in brackets is a width for display
		return a.size == b.size, true
	case coltype.String:
		varies := func(c Column) bool { return strings.Contains(c.base, "var") }
		return a.base == b.base || strings.Contains(a.base, "char") && strings.Contains(b.base, "char") && varies(a) == varies(b), sizeA == sizeB
	}
	return true, strings.Replace(sizeA, ",0)", ")", 1) == strings.Replace(sizeB, ",0)", ")", 1)
}

// Values visits some columns of a table as text, with null as empty. With distinct, the database gives each combination once.
func (db *DB) Values(ctx context.Context, table string, names []string, distinct bool, visit func([]string) error) error {
	if db.isAccess() {
		return project.Usage("database.access_structure_only")
	}
	t, err := db.Find(ctx, table)
	if err != nil {
		return err
	}
	all, err := db.columnsOf(ctx, t)
	if err != nil {
		return err
	}
	columns := make([]Column, len(names))
	for i, name := range names {
		at := findName(namesOf(all), name)
		if at < 0 {
			return message.Error("database.in_table", "table", t, "cause", project.UnknownName("noun.column", name, namesOf(all)))
		}
		columns[i] = all[at]
	}
	cells := joined(columns, ", ", func(c Column) string { return db.selecting(c, db.quote(c.Name)) })
	if distinct {
		cells = "DISTINCT " + cells
	}
	return db.each(ctx, "SELECT "+cells+" FROM "+db.qualified(t), columns, func(cells [][]byte) error { return visit(stringsOf(cells)) })
}
