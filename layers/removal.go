package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
)

// stageRemovals ends the rows that the batch updates, deletes or swaps out.
func (a *attempt) stageRemovals(ctx context.Context, hasUpdates bool) error {
	if hasUpdates {
		err := a.stageFrom(ctx, a.tombstones, fmt.Sprintf("SELECT _met_time, _met_attempt, _met_row, %d, _file FROM %s WHERE _verdict = %d",
			a.number, a.verdicts, updates))
		if err != nil {
			return err
		}
	}
	if !a.batch.Mode.Whole() || a.before.Mark == 0 {
		return a.stageDeletes(ctx)
	}
	var err error
	if a.rowsBefore, err = a.warehouse.Count(ctx, "("+a.liveRows(a.before, "_row")+")"); err != nil {
		return err
	}
	if err := a.closeRejects(ctx, stateSuperseded, "the whole source was loaded again", "0", a.openRejects(a.before)); err != nil {
		return err
	}
	if a.batch.Mode == project.Replace {
		a.batch.FloorBefore, a.after.Floor = a.before.Floor, a.number
		return nil
	}
	// A key whose row was rejected is still in the source, so its old row stays.
	return a.stageFrom(ctx, a.tombstones, fmt.Sprintf("SELECT _time, _attempt, _row, %d, 0 FROM (%s) WHERE _key NOT IN (SELECT _key FROM %s)",
		a.number, a.liveKeys(a.before), a.plan.over(a.ods, "NOT "+a.judged("_verdict = %d", filtered))))
}

// stageDeletes ends the rows whose keys the source has reported as deleted.
func (a *attempt) stageDeletes(ctx context.Context) error {
	if a.deletes == nil || !a.hasHistory() {
		return nil
	}
	return a.stageFrom(ctx, a.tombstones, fmt.Sprintf("SELECT _time, _attempt, _row, %d, 0 FROM %s", a.number, a.deletedKeys()))
}

// deletedKeys is a parenthesised query for the key table's entries of the rows that stageDeletes ends.
func (a *attempt) deletedKeys() string {
	deletes := a.plan.over(a.kept(partDeletes), "1")
	return fmt.Sprintf("(%s AND toUInt64(_key) IN (SELECT toUInt64(_key) FROM %s) AND _key IN (SELECT _key FROM %[2]s) AND _key NOT IN (SELECT _key FROM %s))",
		a.liveKeys(a.before), deletes, a.plan.over(a.ods, "NOT "+a.judged("_verdict = %d", filtered)))
}
