package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/rejects"
	"github.com/decant-etl/decant/layers/transform"
)

// RowFilter narrows a feed's published rows.
type RowFilter struct {
	// Batch asks for the rows behind one of its counts, in place of the published ones. Without a Fate, those are the loaded.
	Batch *control.Batch
	Fate  feedtable.Fate
	// Values has those that a column may have, in any spelling, and Scope those that the asker may see.
	Values, Scope map[string][]string
	// From and To bound the rows' own time. To is left out, and a zero one bounds nothing.
	From, To      time.Time
	Offset, Limit int
}

// ListRows writes published rows, a dictionary's by key and a feed's as they were read. It leaves w open.
func (r Reader) ListRows(ctx context.Context, feed *project.Feed, filter RowFilter, w export.Writer) error {
	contents, err := r.Feeds.Published(ctx, feed)
	if err != nil {
		return err
	}
	params, order := warehouse.Params{}, "_attempt, _row"
	condition, err := transform.RowsHaving(feed, filter.Values, warehouse.Binder(params))
	if err != nil {
		return err
	}
	inScope, err := feedtable.RowsInScope(feed, filter.Scope, params)
	if err != nil {
		return err
	}
	if !filter.From.IsZero() || !filter.To.IsZero() {
		if feed.Time == "" {
			return project.InParameter("from", project.Usage("request.rows_undated", "feed", feed.Name))
		}
		first := cmp.Or(filter.From, time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC))
		end := cmp.Or(filter.To, time.Date(2300, 1, 1, 0, 0, 0, 0, time.UTC))
		condition += " AND " + contents.Tables.OnDays(first, end.Add(-time.Second))
	}
	rows := contents.Rows()
	if filter.Batch != nil {
		if rows, err = r.rowsBehind(ctx, contents, filter.Batch, filter.Fate); err != nil {
			return err
		}
	} else if feed.Dictionary {
		order = warehouse.Names(feed.Identity()...) + " NULLS FIRST"
	}
	if filter.Limit > 0 {
		order += fmt.Sprintf(" LIMIT %d OFFSET %d", filter.Limit, filter.Offset)
	}
	return r.Feeds.Warehouse.Select(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s AND %s ORDER BY %s", feedtable.FieldList(feed), rows, condition, inScope, order), params, w)
}

// CountsInScope counts, of each of a feed's batches, the rows in a scope that DW and ODS_ERR still have. They go by the batch's attempt.
func (r Reader) CountsInScope(ctx context.Context, feed *project.Feed, scope map[string][]string, batches []*control.Batch) (map[uint32]control.Counts, error) {
	contents, err := r.Feeds.Published(ctx, feed)
	if err != nil {
		return nil, err
	}
	params, t, snapshot := warehouse.Params{}, contents.Tables, contents.Snapshot
	rows, err := feedtable.RowsInScope(feed, scope, params)
	if err != nil {
		return nil, err
	}
	inScope, err := rejects.NewReader(r.Feeds).Condition(ctx, feed, rejects.Filter{Scope: scope}, warehouse.Binder(params))
	if err != nil {
		return nil, err
	}
	attempts, wanted := "0", "false"
	for _, b := range batches {
		if b.Folded == 0 {
			attempts += fmt.Sprint(", ", b.Attempt)
		} else {
			wanted += fmt.Sprintf(" OR _attempt BETWEEN %d AND %d", b.Attempt-b.Folded, b.Attempt)
		}
	}
	counts := map[uint32]control.Counts{}
	err = r.Feeds.Warehouse.Each(ctx, fmt.Sprintf(`SELECT _attempt, toInt64(count()), toInt64(countIf(_fate = '')), toInt64(countIf(_fate = '%s')), toInt64(countIf(_fate = '%s')) FROM (
			SELECT _attempt, '' AS _fate FROM %s WHERE %s AND %s UNION ALL SELECT _attempt, toString(class) FROM (%s) WHERE %s
		) WHERE _attempt IN (%s) OR %s GROUP BY _attempt`,
		feedtable.ClassDuplicate, feedtable.ClassFiltered, t.From(t.Rows), feedtable.Visible(snapshot, "_attempt", "_file"), rows, t.StandingRejects(snapshot), inScope, attempts, wanted), params,
		func(row warehouse.Row) error {
			var attempt uint32
			var c control.Counts
			err := row.Scan(&attempt, &c.Read, &c.Loaded, &c.Duplicate, &c.Filtered)
			c.Rejected = c.Read - c.Explained()
			if at := slices.IndexFunc(batches, func(b *control.Batch) bool { return b.Attempt-b.Folded <= attempt && attempt <= b.Attempt }); at >= 0 {
				counts[batches[at].Attempt] = counts[batches[at].Attempt].Plus(c)
			}
			return err
		})
	return counts, err
}
