package layers

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// differences lists by key the rows that a change really adds, alters or removes: all, or the first few.
func (a *attempt) differences(ctx context.Context, change *Change, limit int) ([]*control.Difference, error) {
	text := func(name string) string { return fmt.Sprintf("ifNull(toString(%s), '')", warehouse.Name(name)) }
	values := joinEach(a.feed.Fields, func(field *project.Field) string { return warehouse.Text(field.Name) + ", " + text(field.Name) })
	var sides []string
	for sign, rows := range map[int]string{-1: change.Removed, 1: change.Added} {
		if rows != "" {
			sides = append(sides, fmt.Sprintf("SELECT CAST([%s], 'Array(String)') AS _identity, map(%s) AS _values, toInt8(%d) AS _sign FROM %s",
				joinEach(a.feed.Identity(), text), values, sign, rows))
		}
	}
	if len(sides) == 0 {
		return nil, nil
	}
	query := fmt.Sprintf(`SELECT arrayStringConcat(_identity, ', '), _values, toBool(sum(_sign) > 0) AS _added FROM (%s)
		GROUP BY _identity, _values HAVING sum(_sign) != 0 ORDER BY _identity, _added, _values`, strings.Join(sides, " UNION ALL "))
	if limit > 0 {
		query += fmt.Sprint(" LIMIT ", 2*limit)
	}
	var all []*control.Difference
	err := a.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var key string
		var values map[string]string
		var added bool
		err := row.Scan(&key, &values, &added)
		switch last := len(all) - 1; {
		case !added:
			all = append(all, &control.Difference{Key: key, Before: values})
		case key != "" && last >= 0 && all[last].Key == key && all[last].After == nil:
			all[last].After = values
		default:
			all = append(all, &control.Difference{Key: key, After: values})
		}
		return err
	})
	if limit > 0 {
		all = all[:min(limit, len(all))]
	}
	return all, err
}
