package judge

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/transform"
)

// deleteRewritten ends the rows that reprocessing replaces, before the keys are judged, so that their
// successors can take their keys. A row that comes out as it is stays where it is.
func (j *Judge) deleteRewritten(ctx context.Context) error {
	fromDW := fmt.Sprintf("%s != ''", transform.TagDigest)
	err := j.tx.Warehouse.Exec(ctx, j.leave(fmt.Sprintf("%s WHERE %s = %s", j.sql.Rows(fromDW+" AND NOT "+j.sql.Judged("1")), transform.TagDigest, transform.Digest(j.tx.Feed, j.sql.Plan.Stored))))
	if err != nil {
		return err
	}
	changed := fmt.Sprintf("SELECT %s, _file AS _by_file FROM %s WHERE %s AND NOT %s", j.sql.Parent(), j.sql.ODS, fromDW, j.sql.Judged("_verdict = %d", transform.Unchanged))
	return j.tx.StageFrom(ctx, j.tables.Tombstones, fmt.Sprintf("SELECT %s, _attempt, _row, %d, _by_file FROM %s AS _old GLOBAL INNER JOIN (%s) AS _changed ON _attempt = _parent_attempt AND _row = _parent_row",
		j.tables.Time(), j.tx.Number, j.tables.From(j.tables.Rows), changed))
}

// deleteReread ends all that came of the files which are read again, but for the lines that a person
// has corrected or dismissed. Those get their verdict here, before any check can give them another.
func (j *Judge) deleteReread(ctx context.Context) error {
	for i, file := range j.batch.Files {
		if file.Lineage == nil || !file.Lineage.Reread {
			continue
		}
		origin := []control.Place{file.Lineage.Origin}
		lineage, byHand, err := j.closeLineage(ctx, uint32(i), origin, func(successor *control.File) bool { return successor.Lineage.ByHand })
		if err == nil {
			err = j.endRows(ctx, uint32(i), lineage)
		}
		if err != nil {
			return err
		}
		decided := fmt.Sprintf(`_file = %d AND (%s, _line) IN (SELECT toString(source), line FROM (%s) WHERE id IN (
			SELECT id FROM (%s) WHERE %s AND (state = '%s' OR %s)))`,
			i, j.sql.Source(), j.tables.StandingRejects(j.tx.Before), j.tables.StandingClosures(j.tx.Before), feedtable.Among("_origin_attempt", "_origin_file", origin), feedtable.StateDismissed, feedtable.Among("_attempt", "_file", byHand))
		if err := j.tx.Warehouse.Exec(ctx, j.leave(fmt.Sprintf("%s WHERE %s", j.sql.ODS, decided))); err != nil {
			return err
		}
	}
	return nil
}

// leave is the statement that judges some rows to be in DW as they should be.
func (j *Judge) leave(rows string) string {
	return fmt.Sprintf("INSERT INTO %s (_row, _file, _verdict) SELECT _row, _file, %d FROM %s", j.sql.Verdicts, transform.Unchanged, rows)
}
