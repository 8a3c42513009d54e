package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/internal/dated"
	"github.com/decant-etl/decant/layers/internal/planner"
	"github.com/decant-etl/decant/layers/transform"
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
	case batch.Status == control.Published:
		own = stored(fmt.Sprint("_attempt BETWEEN ", n-batch.Folded, " AND ", n, " AND ", feedtable.IsLoaded, " AND NOT ", feedtable.Among("_attempt", "_file", now.UndoneFiles)))
	case batch.Status == control.Undone:
		own = stored(fmt.Sprint("_attempt = ", n, " AND ", feedtable.IsLoaded))
	case batch.Status == control.Held && batch.Counts.Loaded > 0 && fate != feedtable.Unchanged:
		var err error
		if own, err = r.heldRows(ctx, t, batch); err != nil {
			return "", err
		}
	}
	unchanged := met(feedtable.Unchanged, "1")
	if (batch.Mode == project.Sync || batch.Mode == project.SCD2) && (fate == feedtable.Read || fate == feedtable.Unchanged) {
		repeated, err := r.repeatedBy(ctx, contents, batch)
		if err != nil {
			return "", err
		}
		unchanged = fmt.Sprintf("(%s OR %s AND NOT %s)", unchanged, repeated, met(feedtable.Differing, "1"))
	}
	switch repaired := fmt.Sprintf("_row IN (%s)", t.Traced(n, feedtable.Repaired, "_row")); fate {
	case feedtable.Read:
		return fmt.Sprintf("(%s UNION ALL %s)", own, stored(unchanged)), nil
	case feedtable.Repaired:
		return fmt.Sprintf("(SELECT * FROM (%s) WHERE %s UNION ALL %s)", own, repaired, stored(met(feedtable.Unchanged, repaired))), nil
	case feedtable.Unchanged:
		return "(" + stored(unchanged) + ")", nil
	case feedtable.Replaced:
		return "(" + stored(met(fate, "1")) + ")", nil
	case feedtable.Deleted:
		switch overwritten := now.OverwrittenBy(func(by uint32) bool { return by == n }); {
		case batch.Mode == project.Replace:
			now.Floor, now.Mark = batch.FloorBefore, n-1
			return "(" + t.LiveRows(now, columns) + ")", nil
		case t.Feed.Model != nil:
			replaced := now.ReplacedBy(func(by uint32) bool { return by == n })
			now.Floor, now.Mark = batch.FloorBefore, n-1
			return "(" + t.LiveRows(now, columns) + " AND " + t.IsReplaced(replaced) + ")", nil
		case batch.Status == control.Held:
			return "(" + stored(met(fate, "1")+" AND NOT "+met(feedtable.Replaced, "1")) + ")", nil
		case batch.Mode == project.Overwrite:
			now.Mark = n - 1
			return "(" + t.LiveRows(now, columns) + " AND " + feedtable.Among("_attempt", "_file", overwritten) + ")", nil
		case t.Feed.Load == project.SCD2 && t.Feed.ByDate():
			return "(" + stored(met(fate, "1")) + ")", nil
		}
		return "(" + stored(fmt.Sprintf("(_attempt, _row) IN (SELECT _attempt, _row FROM %s WHERE _by_attempt = %d AND _attempt != _by_attempt) AND NOT %s", t.From(t.Tombstones), n, met(feedtable.Replaced, "1"))) + ")", nil
	}
	return "(" + own + ")", nil
}

// repeatedBy is SQL for the rows of DW that a snapshot was compared with, as long as its traces say which of them differed.
func (r Reader) repeatedBy(ctx context.Context, contents feedtable.Contents, batch *control.Batch) (string, error) {
	t, then := contents.Tables, contents.Snapshot
	then.Floor, then.Mark = batch.FloorBefore, batch.Attempt-1
	var deliveries *dated.Deliveries
	var values project.PathValues
	if t.Feed.ByDate() {
		files, err := r.Feeds.Ledger.DatedFiles(ctx, t.Feed, 0)
		if err != nil {
			return "", err
		}
		if at := slices.IndexFunc(files, func(file *control.DatedFile) bool { return file.Batch == batch.ID }); at >= 0 {
			deliveries, values = dated.Of(t.Feed, files), files[at].PathValues
		}
	}
	return fmt.Sprintf("(_attempt, _row) IN (SELECT _attempt, _row FROM (%s AND %s) WHERE (%s) > 0)", t.LiveKeys(then),
		transform.IsCounterpart(t.Feed, deliveries, values), t.Traced(batch.Attempt, feedtable.Differing, "count()")), nil
}

// heldRows is a query for the rows that a held batch would load, from its ODS_TMP.
func (r Reader) heldRows(ctx context.Context, t feedtable.Tables, batch *control.Batch) (string, error) {
	if batch.FeedVersion != t.Feed.Version() {
		return "", project.Usage("batch.definition_changed", "feed", t.Feed.Name, "batch", batch.ID)
	}
	if t.Feed.Model != nil {
		return fmt.Sprintf("SELECT %s, _attempt, _row FROM %s WHERE %s", feedtable.FieldList(t.Feed), t.Held(batch, feedtable.PartODS), notRejected(t, batch)), nil
	}
	p, err := planner.Planner{Reader: r.Feeds}.Plan(ctx, t.Feed, batch.Kind)
	if err != nil {
		return "", err
	}
	loads := fmt.Sprintf("_row NOT IN (%s) AND %s", t.Traced(batch.Attempt, feedtable.Unchanged, "_row"), notRejected(t, batch))
	values := warehouse.List(t.Feed.RowFields(), func(field *project.Field) string { return p.Stored(field) + " AS " + warehouse.Name(field.Name) })
	if t.Feed.Load == project.SCD2 { // a version gets its days when it is published
		values += fmt.Sprintf(", CAST(NULL, 'Nullable(Date32)') AS %s, CAST(NULL, 'Nullable(Date32)') AS %s", project.ValidFrom, project.ValidTo)
	}
	return fmt.Sprintf("SELECT %s, toUInt32(%d) AS _attempt, _row FROM %s", values, batch.Attempt, p.Over(t.Held(batch, feedtable.PartODS), loads)), nil
}

// notRejected is SQL that tells whether a held batch's row is none of its rejects.
func notRejected(t feedtable.Tables, batch *control.Batch) string {
	if batch.Counts.Duplicate+batch.Counts.Filtered+batch.Counts.Rejected == 0 {
		return "true"
	}
	return fmt.Sprintf("_row NOT IN (SELECT _row FROM %s)", t.Held(batch, feedtable.PartRejects))
}
