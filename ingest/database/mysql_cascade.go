package database

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// cascade is a foreign key by which the server changes rows itself, unseen by triggers and by the binlog.
type cascade struct {
	parent             Table
	onDelete, onUpdate bool
	// column is the place in the parent of a column that is referred to.
	column int
}

// cascades lists those that reach the source's table, directly or through others.
func (s *Source) cascades(ctx context.Context) (all []cascade, err error) {
	for reached := []Table{{schema: s.table.schema, Name: s.table.Name}}; len(reached) > 0; reached = reached[1:] {
		rows, err := s.db.texts(ctx, fmt.Sprintf(`SELECT k.referenced_table_schema, k.referenced_table_name, k.referenced_column_name, r.delete_rule, r.update_rule
			FROM information_schema.key_column_usage k JOIN information_schema.referential_constraints r ON r.constraint_name = k.constraint_name
			WHERE k.table_schema = %s AND k.table_name = %s AND r.constraint_schema = %[1]s AND r.table_name = %[2]s
				AND k.referenced_table_name IS NOT NULL`, mysqlText(reached[0].schema), mysqlText(reached[0].Name)))
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			acts := func(rule string) bool { return rule == "CASCADE" || strings.HasPrefix(rule, "SET") }
			c := cascade{parent: Table{schema: row[0], Name: row[1]}, onDelete: acts(row[3]), onUpdate: acts(row[4])}
			if !c.onDelete && !c.onUpdate {
				continue
			}
			columns, err := s.db.columnsOf(ctx, c.parent)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(all, func(known cascade) bool { return known.parent == c.parent }) {
				reached = append(reached, c.parent)
			}
			c.column = findName(namesOf(columns), row[2])
			all = append(all, c)
		}
	}
	return all, nil
}
