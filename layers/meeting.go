package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// findMeetings notes the files whose rows decided the fate of the batch's. A whole source needs
// none: only the last one can be undone.
func (a *attempt) findMeetings(ctx context.Context) error {
	for i, file := range a.batch.Files {
		if l := file.Lineage; l != nil && (l.Parent != l.Origin || file.Counts.Loaded+file.Counts.Deleted > 0) {
			a.meetings = append(a.meetings, control.Meeting{File: uint32(i), Met: l.Parent}, control.Meeting{File: uint32(i), Met: l.Origin})
		}
	}
	if len(a.feed.Key) == 0 || a.batch.Mode.Whole() {
		return nil
	}
	query := fmt.Sprintf("SELECT _file, _met_attempt, _met_file FROM %s WHERE _met_attempt != 0", a.verdicts)
	if a.deletes != nil {
		query += " UNION ALL SELECT toUInt32(0), _attempt, _file FROM " + a.deletedKeys()
	}
	if dead := a.deadRows(a.before, a.stagedTombstones()...); dead != "" && a.after.Freed {
		// A key that was free because a file had ended its row ties the batch to that file.
		query += fmt.Sprintf(` UNION ALL SELECT _new._file, _by_attempt, _by_file
			FROM (SELECT _key, _attempt, _row FROM %s WHERE toUInt64(_key) IN (SELECT toUInt64(_key) FROM %[3]s)) AS _old
			INNER JOIN (%[2]s) AS _dead ON _old._attempt = _dead._attempt AND _old._row = _dead._row
			INNER JOIN %[3]s AS _new ON _new._key = _old._key`, a.keys, dead, a.staged[a.keys])
	}
	return a.warehouse.Each(ctx, "SELECT DISTINCT * FROM ("+query+")", nil, func(row warehouse.Row) error {
		var m control.Meeting
		if err := row.Scan(&m.File, &m.Met.Attempt, &m.Met.File); err != nil {
			return err
		}
		// A reject that is retried in vain goes when its origin is undone, and so does not stand in the way.
		if l := a.batch.Files[m.File].Lineage; m.Met != (control.Place{Attempt: a.number, File: m.File}) && (l == nil || m.Met != l.Origin) {
			a.meetings = append(a.meetings, m)
		}
		return nil
	})
}
