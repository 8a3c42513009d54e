package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// rowsBehind is a parenthesised query for the rows behind one count of a batch, masked, with their _attempt and _row.
// Those that were changed, deleted or undone since are among them until they are erased.
func (l *Loader) rowsBehind(ctx context.Context, contents Contents, batch *control.Batch, fate Fate) (string, error) {
	t, now, n := contents.tables, contents.Snapshot, batch.Attempt
	columns := fieldsOf(t.feed) + ", _attempt, _row"
	stored := func(condition string) string {
		if now.Transit != nil {
			condition += " AND NOT " + t.inTransit(now.Transit)
		}
		return fmt.Sprintf("SELECT %s FROM %s WHERE %s", columns, t.from(t.rows), condition)
	}
	met := func(fate Fate, condition string) string {
		return fmt.Sprintf("(_attempt, _row) IN (%s AND %s)", t.traced(n, fate, "_met_attempt, _met_row"), condition)
	}
	own := stored("0")
	switch {
	case batch.Status == control.Published || batch.Status == control.Undone:
		own = stored(fmt.Sprint("_attempt = ", n))
	case batch.Status == control.Held && batch.Counts.Loaded > 0 && fate != Unchanged:
		var err error
		if own, err = l.heldRows(ctx, t, batch); err != nil {
			return "", err
		}
	}
	switch repaired := fmt.Sprintf("_row IN (%s)", t.traced(n, Repaired, "_row")); fate {
	case Read:
		return fmt.Sprintf("(%s UNION ALL %s)", own, stored(met(Unchanged, "1"))), nil
	case Repaired:
		return fmt.Sprintf("(SELECT * FROM (%s) WHERE %s UNION ALL %s)", own, repaired, stored(met(Unchanged, repaired))), nil
	case Unchanged, Replaced:
		return "(" + stored(met(fate, "1")) + ")", nil
	case Deleted:
		if batch.Mode == project.Replace {
			now.Floor, now.Mark = batch.FloorBefore, n-1
			return "(" + t.liveRows(now, columns) + ")", nil
		}
		return "(" + stored(fmt.Sprintf("(_attempt, _row) IN (SELECT _attempt, _row FROM %s WHERE _by_attempt = %d) AND NOT %s", t.from(t.tombstones), n, met(Replaced, "1"))) + ")", nil
	}
	return "(" + own + ")", nil
}

// heldRows is a query for the rows that a held batch would load, from its ODS_TMP.
func (l *Loader) heldRows(ctx context.Context, t tables, batch *control.Batch) (string, error) {
	if batch.FeedVersion != t.feed.Version() {
		return "", project.UsageError(fmt.Sprintf("the definition of %s has changed since batch %d was read", t.feed.Name, batch.ID))
	}
	p, err := l.planFor(ctx, t.feed, batch.Kind)
	if err != nil {
		return "", err
	}
	kept := func(part string) warehouse.Table { return l.inODS(t.feed, batch.Attempt, part) }
	loads := fmt.Sprintf("_row NOT IN (%s)", t.traced(batch.Attempt, Unchanged, "_row"))
	if batch.Counts.Duplicate+batch.Counts.Filtered+batch.Counts.Rejected > 0 {
		loads += fmt.Sprintf(" AND _row NOT IN (SELECT _row FROM %s)", kept(partRejects))
	}
	values := joinEach(t.feed.Fields, func(field *project.Field) string { return p.stored(field) + " AS " + warehouse.Name(field.Name) })
	return fmt.Sprintf("SELECT %s, toUInt32(%d) AS _attempt, _row FROM %s", values, batch.Attempt, p.over(kept(partODS), loads)), nil
}
