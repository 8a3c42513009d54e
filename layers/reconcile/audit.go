package reconcile

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Audit compares what DW holds of each published batch with the ledger, and its rows with their keys. It returns the number of published rows.
// Loads wait meanwhile, and nothing is changed.
func Audit(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed) (rows int64, err error) {
	err = feeds.Examine(ctx, feed, func(r feedtable.Reader) error {
		state, err := r.Ledger.Feed(ctx, feed.Name)
		if err != nil {
			return err
		}
		existing, err := r.Catalogue(ctx, feed)
		if err != nil {
			return err
		}
		a := auditor{reader: r, state: state}
		a.tables, _ = feedtable.AsStored(r.Warehouse.Databases, feed, state.Schema)
		if made, err := r.HasTables(ctx, a.tables, state, existing); !made {
			return err
		}
		rows, err = a.audit(ctx)
		return err
	})
	return rows, err
}

type auditor struct {
	reader feedtable.Reader
	tables feedtable.Tables
	state  control.FeedState
}

func (a auditor) audit(ctx context.Context) (int64, error) {
	stored, err := a.countBy(ctx, a.tables.Rows.String()+" WHERE "+feedtable.IsLoaded, "_attempt")
	if err != nil {
		return 0, err
	}
	batches, err := a.reader.Ledger.Batches(ctx, control.BatchFilter{Feed: a.tables.Feed.Name, Status: control.Published, After: a.state.Schema.Since})
	if err != nil {
		return 0, err
	}
	thinned, err := a.reader.Ledger.Thinned(ctx, a.tables.Feed.Name)
	if err != nil {
		return 0, err
	}
	lost := errors.Join(a.auditKeys(ctx), a.auditTombstones(ctx, batches))
	for _, batch := range batches {
		var got int64
		for back := range batch.Folded + 1 {
			got += stored[batch.Attempt-back]
		}
		if got > batch.Counts.Loaded || got < batch.Counts.Loaded && !thinned[batch.Attempt] {
			return 0, errors.Join(Loss{message.Error("doctor.rows_missing", "batch", batch.ID, "loaded", batch.Counts.Loaded, "found", got)}, lost)
		}
	}
	rows, err := a.reader.Warehouse.Count(ctx, a.tables.RowsAt(a.state.Snapshot))
	return rows, errors.Join(lost, err)
}

// Loss is an audit's finding that DW no longer holds what was published.
type Loss struct{ error }

func (l Loss) Unwrap() error { return l.error }

// auditKeys demands one key for each row, in the months that are not in the archive alone.
func (a auditor) auditKeys(ctx context.Context) error {
	if len(a.tables.Feed.Key) == 0 || a.tables.Feed.Model != nil {
		return nil
	}
	s := a.state.Snapshot
	query := fmt.Sprintf(`SELECT toInt64(_month), toInt64(countIf(_is_row)) AS _rows, toInt64(countIf(NOT _is_row)) AS _keys FROM (
			SELECT toYYYYMM(%s) AS _month, true AS _is_row FROM (%s) UNION ALL SELECT toYYYYMM(_time), false FROM (%s)
		) GROUP BY _month HAVING _rows != _keys ORDER BY _month`, a.tables.Time(), a.tables.LiveRows(s, a.tables.Time()), a.tables.LiveKeys(s))
	return a.reader.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var month, rows, keys int64
		if err := row.Scan(&month, &rows, &keys); err != nil || s.Archived[control.Month(month)].Away() {
			return err
		}
		return Loss{message.Error("doctor.keys_differ", "month", control.Month(month), "rows", rows, "table", a.tables.Rows.Name, "keys", keys, "key_table", a.tables.Keys.Name)}
	})
}

// auditTombstones demands one for each row that a batch within the undo window has changed or deleted.
func (a auditor) auditTombstones(ctx context.Context, batches []*control.Batch) error {
	stored, err := a.countBy(ctx, a.tables.Tombstones.String(), "_by_attempt")
	if err != nil {
		return err
	}
	for _, batch := range batches {
		ended := batch.Counts.Updated + batch.Counts.Deleted
		if a.state.Schema.History && batch.Kind == control.KindReplay {
			ended = min(ended, 1) // rows of several days may change one version
		}
		if got := stored[batch.Attempt]; got < ended && batch.Attempt > max(a.state.Snapshot.Vacuumed, a.state.Schema.Rebuild.Attempt) && !batch.Mode.Swaps() && !a.state.Schema.Model {
			return Loss{message.Error("doctor.tombstones_missing", "batch", batch.ID, "ended", ended, "table", a.tables.Tombstones.Name, "found", got)}
		}
	}
	return nil
}

func (a auditor) countBy(ctx context.Context, table, attemptColumn string) (map[uint32]int64, error) {
	counts := map[uint32]int64{}
	return counts, a.reader.Warehouse.Each(ctx, fmt.Sprintf("SELECT %s, toInt64(count()) FROM %s GROUP BY 1", attemptColumn, table), nil, func(row warehouse.Row) error {
		var attempt uint32
		var count int64
		err := row.Scan(&attempt, &count)
		counts[attempt] = count
		return err
	})
}
