package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/store/control"
)

// vacate ends the rows that reprocessing replaces, before the keys are judged, so that their
// successors can take their keys. A row that comes out as it is stays where it is.
func (a *attempt) vacate(ctx context.Context) error {
	fromDW := fmt.Sprintf("%s != ''", tagDigest)
	err := a.warehouse.Exec(ctx, a.leave(fmt.Sprintf("%s WHERE %s = %s", a.plan.over(a.ods, fromDW+" AND NOT "+a.judged("1")), tagDigest, digest(a.feed, a.plan.stored))))
	if err != nil {
		return err
	}
	changed := fmt.Sprintf("SELECT %s, _file AS _by_file FROM %s WHERE %s AND NOT %s", a.parent(), a.ods, fromDW, a.judged("_verdict = %d", unchanged))
	return a.stageFrom(ctx, a.tombstones, fmt.Sprintf("SELECT %s, _attempt, _row, %d, _by_file FROM %s AS _old INNER JOIN (%s) AS _changed ON _attempt = _parent_attempt AND _row = _parent_row",
		a.time(), a.number, a.from(a.rows), changed))
}

// vacateReread ends all that came of the files which are read again, but for the lines that a person
// has corrected or dismissed. Those get their verdict here, before any check can give them another.
func (a *attempt) vacateReread(ctx context.Context) error {
	for i, file := range a.batch.Files {
		if file.Lineage == nil || !file.Lineage.Reread {
			continue
		}
		origin := []control.Place{file.Lineage.Origin}
		family, byHand, err := a.closeFamily(ctx, uint32(i), origin, func(heir *control.File) bool { return heir.Lineage.ByHand })
		if err == nil {
			err = a.endRows(ctx, uint32(i), family)
		}
		if err != nil {
			return err
		}
		settled := fmt.Sprintf(`_file = %d AND (%s, _line) IN (SELECT toString(source), line FROM (%s) WHERE id IN (
			SELECT id FROM (%s) WHERE %s AND (state = '%s' OR %s)))`,
			i, a.source(), a.standingRejects(a.before), a.standingClosures(a.before), among("_origin_attempt", "_origin_file", origin), stateDismissed, among("_attempt", "_file", byHand))
		if err := a.warehouse.Exec(ctx, a.leave(fmt.Sprintf("%s WHERE %s", a.ods, settled))); err != nil {
			return err
		}
	}
	return nil
}

// leave is the statement that judges some rows to be in DW as they should be.
func (a *attempt) leave(rows string) string {
	return fmt.Sprintf("INSERT INTO %s (_row, _file, _verdict) SELECT _row, _file, %d FROM %s", a.verdicts, unchanged, rows)
}
