package layers

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
)

// withdraw ends the rows and the open rejects of the files that corrected ones replace.
// It comes before the keys are judged, so that the corrected rows can take their keys.
func (a *attempt) withdraw(ctx context.Context) error {
	replaced := map[uint32][]control.Place{}
	for _, w := range a.withdrawn {
		replaced[w.File] = append(replaced[w.File], w.Met)
	}
	for file, origins := range replaced {
		if _, err := a.endFamily(ctx, file, origins, func(*control.File) bool { return false }); err != nil {
			return err
		}
	}
	return nil
}

// endFamily ends what some files once brought: their own rows and open rejects, and those that
// replays and reprocessing have made of them. It returns the places that it was told to spare.
func (a *attempt) endFamily(ctx context.Context, by uint32, origins []control.Place, spare func(*control.File) bool) (spared []control.Place, err error) {
	descendants, err := a.control.Descendants(ctx, a.feed.Name, origins)
	if err != nil {
		return nil, err
	}
	family := slices.Clone(origins)
	for _, file := range descendants {
		if a.meetings = append(a.meetings, control.Meeting{File: by, Met: file.Place()}); spare(file) {
			spared = append(spared, file.Place())
		} else {
			family = append(family, file.Place())
		}
	}
	for _, place := range family {
		a.ended = append(a.ended, place.Attempt)
	}
	rows := a.liveRows(a.before, fmt.Sprintf("%s, _attempt, _row, %d, %d", a.time(), a.number, by))
	if err := a.stageFrom(ctx, a.tombstones, rows+" AND "+among("_attempt", "_file", family)); err != nil {
		return nil, err
	}
	return spared, a.closeRejects(ctx, stateSuperseded, "a newer reading of its file took its place",
		fmt.Sprint(by), a.openRejects(a.before)+" AND "+among("_attempt", "_file", family))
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
