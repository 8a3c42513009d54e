package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Loss is an audit's finding that DW no longer holds what was published.
type Loss string

func (l Loss) Error() string { return string(l) }

// auditKeys demands one key for each row, in the months that are not in the archive alone.
func (c *custody) auditKeys(ctx context.Context) error {
	if len(c.feed.Key) == 0 {
		return nil
	}
	s := c.snapshot()
	query := fmt.Sprintf(`SELECT toInt64(_month), toInt64(countIf(_is_row)) AS _rows, toInt64(countIf(NOT _is_row)) AS _keys FROM (
			SELECT toYYYYMM(%s) AS _month, true AS _is_row FROM (%s) UNION ALL SELECT toYYYYMM(_time), false FROM (%s)
		) GROUP BY _month HAVING _rows != _keys ORDER BY _month`, c.time(), c.liveRows(s, c.time()), c.liveKeys(s))
	return c.warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		var month, rows, keys int64
		if err := row.Scan(&month, &rows, &keys); err != nil || s.Archived[control.Month(month)].Away() {
			return err
		}
		return Loss(fmt.Sprintf("month %s has %d row(s) in table %s, and %d in %s", control.Month(month), rows, c.rows.Name, keys, c.keys.Name))
	})
}

// auditTombstones demands one for each row that a batch within the undo window has changed or deleted.
func (c *custody) auditTombstones(ctx context.Context, batches []*control.Batch) error {
	stored, err := c.countBy(ctx, c.tombstones, "_by_attempt")
	if err != nil {
		return err
	}
	for _, batch := range batches {
		ended := batch.Counts.Updated + batch.Counts.Deleted
		if got := stored[batch.Attempt]; got < ended && batch.Attempt > c.snapshot().Settled && batch.Mode != project.Replace {
			return Loss(fmt.Sprintf("batch %d changed or deleted %d row(s), and table %s has %d of them", batch.ID, ended, c.tombstones.Name, got))
		}
	}
	return nil
}

func (c *custody) countBy(ctx context.Context, table warehouse.Table, attemptColumn string) (map[uint32]int64, error) {
	counts := map[uint32]int64{}
	return counts, c.warehouse.Each(ctx, fmt.Sprintf("SELECT %s, toInt64(count()) FROM %s GROUP BY 1", attemptColumn, table), nil, func(row warehouse.Row) error {
		var attempt uint32
		var count int64
		err := row.Scan(&attempt, &count)
		counts[attempt] = count
		return err
	})
}
