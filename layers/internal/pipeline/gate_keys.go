package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// doubtfulDeletes gives a reason to hold a sync that would delete a row for which a record with an unreadable key may be meant.
func (a *attempt) doubtfulDeletes(ctx context.Context) ([]string, error) {
	if c := a.batch.Counts; a.judge.Compared == nil || c.Deleted == 0 || c.Rejected == 0 || a.request.Editing != nil {
		return nil, nil
	}
	// The cells of a malformed record may be cut, shifted or those of two, so a key that it seems to have proves nothing.
	unreadable := fmt.Sprintf("%s WHERE _key = 0 OR _fault = %d OR arrayExists(_problem -> _problem.1 IN (%s), _problems)",
		a.sql.Rows(a.sql.Judged("_verdict <= %d AND _verdict != %d", transform.Duplicate, transform.Filtered)), transform.Malformed, warehouse.List(a.tx.Feed.SourcesOf(a.tx.Feed.Identity()), warehouse.Text))
	var records, file, line int64
	err := a.tx.Warehouse.One(ctx, "SELECT toInt64(count()), toInt64(argMin(_file, _row)), toInt64(argMin(_line, _row)) FROM "+unreadable, &records, &file, &line)
	if err != nil || records == 0 {
		return nil, err
	}
	// A key that the filter drops is known to go.
	absent, err := a.tx.Warehouse.Count(ctx, fmt.Sprintf("(%s AND (_attempt, _row) IN (SELECT _attempt, _row FROM %s) AND _key NOT IN (SELECT _key FROM %s))",
		a.tables.LiveKeys(a.tx.Before), a.tx.Staged[a.tables.Tombstones], a.sql.Rows("1")))
	if err != nil || absent == 0 {
		return nil, err
	}
	return []string{message.Text("gate.keys_unreadable", "records", records, "line", line, "file", a.batch.Files[file].Name, "rows", absent)}, nil
}

// outOfScope keeps a person's corrections to the rows that they may see: those of the batch, whatever becomes of them, and those replaced.
func (a *attempt) outOfScope(ctx context.Context) (found bool, err error) {
	if len(a.request.Scope) == 0 {
		return false, nil
	}
	params := warehouse.Params{}
	rows, err := feedtable.RowsInScope(a.tx.Feed, a.request.Scope, params)
	if err != nil {
		return false, err
	}
	const outside = "SELECT 1 FROM %s WHERE NOT ifNull(%s, 0)"
	values := warehouse.List(slices.Collect(maps.Keys(a.request.Scope)), func(name string) string {
		field, _ := a.tx.Feed.Field(name) // RowsInScope has found it
		return a.sql.Plan.Stored(field) + " AS " + warehouse.Name(name)
	})
	query := fmt.Sprintf(outside, fmt.Sprintf("(SELECT %s FROM %s)", values, a.sql.Rows("1")), rows)
	for _, staged := range a.tx.StagedTombstones() {
		query += " UNION ALL " + fmt.Sprintf(outside, a.tables.PointedAt(staged.String()), rows)
	}
	err = a.tx.Warehouse.Each(ctx, "SELECT 1 FROM ("+query+") LIMIT 1", params, func(warehouse.Row) error {
		found = true
		return nil
	})
	return found, err
}
