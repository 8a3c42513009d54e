package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
)

// Draft writes a feed for a table: all its columns under their own names, and its primary key.
func (db *DB) Draft(ctx context.Context, t Table) (string, error) {
	columns, err := db.columnsOf(ctx, t)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "source:\n  connection: %s\n  table: %s\ncolumns:\n", project.Scalar(db.name), project.Scalar(t.String()))
	var names, key []string
	var dated string
	for _, c := range columns {
		declared := c.Declared(func(name string) bool { return slices.Contains(names, name) })
		fmt.Fprintf(&text, "  - %s\n", declared.Declaration())
		names = append(names, declared.Name)
		if c.key > 0 {
			key = append(key, declared.Name)
		}
		if dated == "" && c.notNull && c.kind.Temporal() {
			dated = "time: " + project.Scalar(declared.Name) + "\n"
		}
	}
	if len(key) == 0 {
		return text.String() + dated + "load: replace\n", nil
	}
	return text.String() + "key: " + project.Sequence(key) + "\n" + dated + "load: sync\n", nil
}
