package pipeline

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Revisions are what the control store keeps of a change to a dictionary, and of a fix.
func Revisions(ctx context.Context, tx *feedtx.Tx, change *feedtx.Change) *control.Revisions {
	if !tx.Feed.Dictionary && (tx.Batch == nil || tx.Batch.Kind != control.KindFix) {
		return nil
	}
	return &control.Revisions{Actor: tx.Locked.Options.Actor, Differences: differences(ctx, tx, change)}
}

// differences gives by key the rows that a change really adds, alters or removes.
func differences(ctx context.Context, tx *feedtx.Tx, change *feedtx.Change) iter.Seq2[*control.Difference, error] {
	// PostgreSQL takes no NUL in text.
	text := func(name string) string {
		return fmt.Sprintf(`replaceAll(ifNull(toString(%s), ''), '\0', '')`, warehouse.Name(name))
	}
	values := warehouse.List(tx.Feed.Fields, func(field *project.Field) string { return warehouse.Text(field.Name) + ", " + text(field.Name) })
	var sides []string
	for sign, rows := range map[int]string{-1: change.Removed, 1: change.Added} {
		if rows != "" {
			sides = append(sides, fmt.Sprintf("SELECT CAST([%s], 'Array(String)') AS _identity, map(%s) AS _values, toInt8(%d) AS _sign FROM %s",
				warehouse.List(tx.Feed.Identity(), text), values, sign, rows))
		}
	}
	query := fmt.Sprintf(`SELECT arrayStringConcat(arrayFilter(notEmpty, _identity), ', '), _values, toBool(sum(_sign) > 0) AS _added FROM (%s)
		GROUP BY _identity, _values HAVING sum(_sign) != 0 ORDER BY _identity, _added, _values`, strings.Join(sides, " UNION ALL "))
	return func(yield func(*control.Difference, error) bool) {
		if len(sides) == 0 {
			return
		}
		var last *control.Difference
		for row, err := range tx.Warehouse.Rows(ctx, query) {
			var added bool
			next := &control.Difference{}
			if err == nil {
				err = row.Scan(&next.Key, &next.Before, &added)
			}
			switch {
			case err != nil:
				yield(nil, err)
				return
			case added && next.Key != "" && last != nil && last.Key == next.Key && last.After == nil:
				last.After = next.Before
				continue
			case added:
				next.Before, next.After = nil, next.Before
			}
			if last != nil && !yield(last, nil) {
				return
			}
			last = next
		}
		if last != nil {
			yield(last, nil)
		}
	}
}
