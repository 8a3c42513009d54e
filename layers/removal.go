package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// withdraw ends the rows and the open rejects of the files that corrected ones replace.
// It comes before the keys are judged, so that the corrected rows can take their keys.
func (a *attempt) withdraw(ctx context.Context) error {
	replaced := map[uint32][]control.Place{}
	for _, w := range a.withdrawn {
		replaced[w.File] = append(replaced[w.File], w.Met)
	}
	for file, places := range replaced {
		rows := a.liveRows(a.before, fmt.Sprintf("%s, _attempt, _row, %d, %d", a.time(), a.number, file))
		if err := a.stageFrom(ctx, a.tombstones, rows+" AND "+among("_attempt", "_file", places)); err != nil {
			return err
		}
		if err := a.supersedeRejects(ctx, file, among("_origin_attempt", "_origin_file", places)); err != nil {
			return err
		}
	}
	return nil
}

// supersedeRejects closes open rejects whose source one of the batch's files has replaced.
func (a *attempt) supersedeRejects(ctx context.Context, file uint32, condition string) error {
	return a.stageFrom(ctx, a.closures, fmt.Sprintf("SELECT feed, %d, %d, _attempt, _row, 'superseded', %s, '', map(), %s FROM (%s) WHERE %s",
		a.number, file, warehouse.Text(a.options.Actor), a.now(), a.openRejects(a.before), condition))
}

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
	if err := a.supersedeRejects(ctx, 0, "1"); err != nil {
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
		a.liveKeys(a.before), deletes, a.plan.over(a.ods, "1"))
}
