package feedtable

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Entries gives one column of a dictionary as text, by its only key column. A dated entry has its latest value,
// and an empty one is left out.
func (r Reader) Entries(ctx context.Context, dictionary *project.Feed, column string) (map[string]string, error) {
	return r.entriesWhere(ctx, dictionary, column, []string{"true"})
}

// entriesWhere runs a query for each condition on the key's text, _entry.
func (r Reader) entriesWhere(ctx context.Context, dictionary *project.Feed, column string, conditions []string) (map[string]string, error) {
	contents, err := r.Published(ctx, dictionary)
	if err != nil {
		return nil, err
	}
	text := func(name string) string { return fmt.Sprintf("ifNull(toString(%s), '')", warehouse.Name(name)) }
	newest := "0"
	if dictionary.ValidFrom != "" {
		newest = text(dictionary.ValidFrom)
	} else if dictionary.ValidTo != "" {
		newest = fmt.Sprintf("(isNull(%s), %s)", warehouse.Name(dictionary.ValidTo), text(dictionary.ValidTo))
	}
	entries := map[string]string{}
	for _, condition := range conditions {
		query := fmt.Sprintf("SELECT %s AS _entry, argMax(%s, %s) FROM %s WHERE %s GROUP BY _entry", text(dictionary.Key[0]), text(column), newest, contents.Rows(), condition)
		err := r.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
			var key, value string
			err := row.Scan(&key, &value)
			if value != "" {
				entries[key] = value
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// AllLabels gives the words that people see for a dictionary's codes. It is empty if the dictionary is nil, or has none.
func (r Reader) AllLabels(ctx context.Context, dictionary *project.Feed) (map[string]string, error) {
	if dictionary == nil || dictionary.LabelColumn == "" {
		return nil, nil
	}
	return r.Entries(ctx, dictionary, dictionary.LabelColumn)
}

// codesPerQuery keeps a query within ClickHouse's limit on its size.
const codesPerQuery = 20_000

// Labels is AllLabels for some codes.
func (r Reader) Labels(ctx context.Context, dictionary *project.Feed, codes map[string]bool) (map[string]string, error) {
	if dictionary == nil || dictionary.LabelColumn == "" || len(codes) == 0 {
		return nil, nil
	}
	var conditions []string
	for some := range slices.Chunk(slices.Sorted(maps.Keys(codes)), codesPerQuery) {
		conditions = append(conditions, "_entry IN ("+warehouse.List(some, warehouse.Text)+")")
	}
	return r.entriesWhere(ctx, dictionary, dictionary.LabelColumn, conditions)
}
