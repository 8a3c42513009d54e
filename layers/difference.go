package layers

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// revisions are what the control store keeps of a change to a dictionary, and of a fix.
func (a *attempt) revisions(ctx context.Context, change *Change) *control.Revisions {
	if !a.feed.Dictionary && (a.batch == nil || a.batch.Kind != control.KindFix) {
		return nil
	}
	return &control.Revisions{Actor: a.options.Actor, Differences: a.differences(ctx, change)}
}

// differences gives by key the rows that a change really adds, alters or removes.
func (a *attempt) differences(ctx context.Context, change *Change) iter.Seq2[*control.Difference, error] {
	// PostgreSQL takes no NUL in text.
	text := func(name string) string {
		return fmt.Sprintf(`replaceAll(ifNull(toString(%s), ''), '\0', '')`, warehouse.Name(name))
	}
	values := joinEach(a.feed.Fields, func(field *project.Field) string { return warehouse.Text(field.Name) + ", " + text(field.Name) })
	var sides []string
	for sign, rows := range map[int]string{-1: change.Removed, 1: change.Added} {
		if rows != "" {
			sides = append(sides, fmt.Sprintf("SELECT CAST([%s], 'Array(String)') AS _identity, map(%s) AS _values, toInt8(%d) AS _sign FROM %s",
				joinEach(a.feed.Identity(), text), values, sign, rows))
		}
	}
	query := fmt.Sprintf(`SELECT arrayStringConcat(arrayFilter(notEmpty, _identity), ', '), _values, toBool(sum(_sign) > 0) AS _added FROM (%s)
		GROUP BY _identity, _values HAVING sum(_sign) != 0 ORDER BY _identity, _added, _values`, strings.Join(sides, " UNION ALL "))
	return func(yield func(*control.Difference, error) bool) {
		if len(sides) == 0 {
			return
		}
		var last *control.Difference
		err := a.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
			var added bool
			next := &control.Difference{}
			if err := row.Scan(&next.Key, &next.Before, &added); err != nil {
				return err
			}
			if added && next.Key != "" && last != nil && last.Key == next.Key && last.After == nil {
				last.After = next.Before
				return nil
			} else if added {
				next.Before, next.After = nil, next.Before
			}
			if last != nil && !yield(last, nil) {
				return errEnough
			}
			last = next
			return nil
		})
		if !errors.Is(err, errEnough) && (err != nil || last != nil) {
			yield(last, err)
		}
	}
}
