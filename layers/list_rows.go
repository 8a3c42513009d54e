package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// RowFilter narrows a feed's published rows.
type RowFilter struct {
	// Batch asks for the rows behind one of its counts, in place of the published ones. Without a Fate, those are the loaded.
	Batch *control.Batch
	Fate  Fate
	// Values has those that a column may have, in any spelling, and Scope those that the asker may see.
	Values, Scope map[string][]string
	Offset, Limit int
}

// ListRows writes published rows, a dictionary's by key and a feed's as they were read. It leaves w open.
func (l *Loader) ListRows(ctx context.Context, feed *project.Feed, filter RowFilter, w export.Writer) error {
	contents, err := l.Published(ctx, feed)
	if err != nil {
		return err
	}
	params, order := warehouse.Params{}, "_attempt, _row"
	condition, err := rowsHaving(feed, filter.Values, binder(params))
	if err != nil {
		return err
	}
	inScope, err := rowsInScope(feed, filter.Scope, params)
	if err != nil {
		return err
	}
	rows := contents.Rows()
	if filter.Batch != nil {
		if rows, err = l.rowsBehind(ctx, contents, filter.Batch, filter.Fate); err != nil {
			return err
		}
	} else if feed.Dictionary {
		order = warehouse.Names(feed.Identity()...) + " NULLS FIRST"
	}
	if filter.Limit > 0 {
		order += fmt.Sprintf(" LIMIT %d OFFSET %d", filter.Limit, filter.Offset)
	}
	return l.warehouse.Select(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s AND %s ORDER BY %s", fieldsOf(feed), rows, condition, inScope, order), params, w)
}
