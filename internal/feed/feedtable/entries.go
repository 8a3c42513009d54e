package feedtable

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Entries gives one column of a dictionary as text, by its only key column. A dated entry has its latest value,
// and an empty one is left out. Unless wanted is nil, only the keys that it accepts are kept.
func (r Reader) Entries(ctx context.Context, dictionary *project.Feed, column string, wanted func(key string) bool) (map[string]string, error) {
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
	query := fmt.Sprintf("SELECT %s AS _entry, argMax(%s, %s) FROM %s GROUP BY _entry", text(dictionary.Key[0]), text(column), newest, contents.Rows())
	return entries, r.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var key, value string
		err := row.Scan(&key, &value)
		if value != "" && (wanted == nil || wanted(key)) {
			entries[key] = value
		}
		return err
	})
}

// Labels gives the words that people see for a dictionary's codes. It is empty if the dictionary is nil, or has none.
func (r Reader) Labels(ctx context.Context, dictionary *project.Feed, wanted func(code string) bool) (map[string]string, error) {
	if dictionary == nil || dictionary.LabelColumn == "" {
		return nil, nil
	}
	return r.Entries(ctx, dictionary, dictionary.LabelColumn, wanted)
}
