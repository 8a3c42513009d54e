package query

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/planner"
)

// rowsBehind is a parenthesised query for the rows behind one count of a batch, masked, with their _attempt and _row.
// Those that were changed, deleted or undone since are among them until they are erased.
func (r Reader) rowsBehind(ctx context.Context, contents feedtable.Contents, batch *control.Batch, fate feedtable.Fate) (string, error) {
	t, now, n := contents.Tables, contents.Snapshot, batch.Attempt
	columns := feedtable.FieldList(t.Feed) + ", _attempt, _row"
	stored := func(condition string) string {
		if now.Transit != nil {
			condition += " AND NOT " + t.InTransit(now.Transit)
		}
		return fmt.Sprintf("SELECT %s FROM %s WHERE %s", columns, t.From(t.Rows), condition)
	}
	met := func(fate feedtable.Fate, condition string) string {
		return fmt.Sprintf("(_attempt, _row) IN (%s AND %s)", t.Traced(n, fate, "_met_attempt, _met_row"), condition)
	}
	own := stored("0")
	switch {
	case batch.Status == control.Published || batch.Status == control.Undone:
		own = stored(fmt.Sprint("_attempt = ", n))
	case batch.Status == control.Held && batch.Counts.Loaded > 0 && fate != feedtable.Unchanged:
		var err error
		if own, err = r.heldRows(ctx, t, batch); err != nil {
			return "", err
		}
	}
	switch repaired := fmt.Sprintf("_row IN (%s)", t.Traced(n, feedtable.Repaired, "_row")); fate {
	case feedtable.Read:
		return fmt.Sprintf("(%s UNION ALL %s)", own, stored(met(feedtable.Unchanged, "1"))), nil
	case feedtable.Repaired:
		return fmt.Sprintf("(SELECT * FROM (%s) WHERE %s UNION ALL %s)", own, repaired, stored(met(feedtable.Unchanged, repaired))), nil
	case feedtable.Unchanged, feedtable.Replaced:
		return "(" + stored(met(fate, "1")) + ")", nil
	case feedtable.Deleted:
		if batch.Mode == project.Replace {
			now.Floor, now.Mark = batch.FloorBefore, n-1
			return "(" + t.LiveRows(now, columns) + ")", nil
		}
		return "(" + stored(fmt.Sprintf("(_attempt, _row) IN (SELECT _attempt, _row FROM %s WHERE _by_attempt = %d) AND NOT %s", t.From(t.Tombstones), n, met(feedtable.Replaced, "1"))) + ")", nil
	}
	return "(" + own + ")", nil
}

// heldRows is a query for the rows that a held batch would load, from its ODS_TMP.
func (r Reader) heldRows(ctx context.Context, t feedtable.Tables, batch *control.Batch) (string, error) {
	if batch.FeedVersion != t.Feed.Version() {
		return "", project.Usage("batch.definition_changed", "feed", t.Feed.Name, "batch", batch.ID)
	}
	p, err := planner.Planner{Reader: r.Feeds}.Plan(ctx, t.Feed, batch.Kind)
	if err != nil {
		return "", err
	}
	loads := fmt.Sprintf("_row NOT IN (%s)", t.Traced(batch.Attempt, feedtable.Unchanged, "_row"))
	if batch.Counts.Duplicate+batch.Counts.Filtered+batch.Counts.Rejected > 0 {
		loads += fmt.Sprintf(" AND _row NOT IN (SELECT _row FROM %s)", t.Held(batch, feedtable.PartRejects))
	}
	values := warehouse.List(t.Feed.Fields, func(field *project.Field) string { return p.Stored(field) + " AS " + warehouse.Name(field.Name) })
	return fmt.Sprintf("SELECT %s, toUInt32(%d) AS _attempt, _row FROM %s", values, batch.Attempt, p.Over(t.Held(batch, feedtable.PartODS), loads)), nil
}
