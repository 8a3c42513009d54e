package judge

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/transform"
)

// StageDeletes ends the rows that the batch updates, deletes or swaps out. For a whole source, it counts those that DW had.
func (j *Judge) StageDeletes(ctx context.Context, hasUpdates bool) (before int64, err error) {
	if hasUpdates && !j.sql.Ranks() {
		err := j.tx.StageFrom(ctx, j.tables.Tombstones, fmt.Sprintf("SELECT _met_time, _met_attempt, _met_row, %d, _file FROM %s WHERE _verdict = %d",
			j.tx.Number, j.sql.Verdicts, transform.Updates))
		if err != nil {
			return 0, err
		}
	}
	if j.batch.Mode.Whole() && j.tx.Before.Mark > 0 {
		older := j.tables.OpenRejects(j.tx.Before) + " AND " + j.ofCaptures("_origin_attempt", "_origin_file")
		if err := j.tx.CloseRejects(ctx, feedtable.StateSuperseded, message.Text("reject.source_reloaded"), "0", older); err != nil {
			return 0, err
		}
	}
	switch {
	case j.tx.Before.Mark == 0:
		return 0, nil
	case j.batch.Mode == project.Overwrite:
		return j.overwrite(ctx)
	case j.batch.Mode == project.Replace:
		j.batch.FloorBefore, j.tx.After.Floor = j.tx.Before.Floor, j.tx.Number
		return j.tx.Warehouse.Count(ctx, "("+j.tables.LiveRows(j.tx.Before, "_row")+")")
	case j.Compared == nil:
		return 0, j.stageReported(ctx)
	case !j.sql.Ranks():
		// A key whose row was rejected is still in the source, so its old row stays.
		err := j.tx.StageFrom(ctx, j.tables.Tombstones, fmt.Sprintf("SELECT _time, _attempt, _row, %d, 0 FROM %s WHERE _key NOT IN (SELECT _key FROM %s)",
			j.tx.Number, j.Compared, j.sql.Rows("NOT "+j.sql.Judged("_verdict = %d", transform.Filtered))))
		if err != nil {
			return 0, err
		}
	}
	return j.countCounterparts(ctx)
}

// stageReported ends the rows whose keys the source has reported as deleted.
func (j *Judge) stageReported(ctx context.Context) error {
	if !j.deletes || !j.hasHistory() {
		return nil
	}
	return j.tx.StageFrom(ctx, j.tables.Tombstones, fmt.Sprintf("SELECT _time, _attempt, _row, %d, 0 FROM %s", j.tx.Number, j.deletedKeys()))
}

// deletedKeys is a parenthesised query for the key table's entries of the rows that stageReported ends.
func (j *Judge) deletedKeys() string {
	deletes := j.sql.Plan.Over(j.tx.Kept(feedtable.PartDeletes), "1")
	return fmt.Sprintf("(%s AND toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s) AND _key IN (SELECT _key FROM %[2]s) AND _key NOT IN (SELECT _key FROM %s))",
		j.tables.LiveKeys(j.tx.Before), deletes, j.sql.Rows("NOT "+j.sql.Judged("_verdict = %d", transform.Filtered)))
}
