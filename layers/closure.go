package layers

import (
	"context"
	"fmt"
	"strings"

	"github.com/decant-etl/decant/internal/store/warehouse"
)

// The states of a reject.
const (
	stateOpen      = "open"
	stateFixed     = "fixed"
	stateDismissed = "dismissed"
	// stateSuperseded means that the source has since said something newer of the row.
	stateSuperseded = "superseded"
	// stateRetried ends one version of a reject that failed again; the next has the same id.
	stateRetried = "retried"
)

// closure is SQL for what is recorded of each reject that an attempt closes.
type closure struct{ file, state, note, corrected, after string }

func (a *attempt) stageClosures(ctx context.Context, c closure, rejects string) error {
	return a.stageFrom(ctx, a.closures, fmt.Sprintf("SELECT feed, %d, %s, _attempt, _row, _origin_attempt, _origin_file, id, line, %s, %s, %s, %s, %s, %s FROM %s",
		a.number, c.file, c.state, warehouse.Text(a.batch.Actor), c.note, c.corrected, c.after, a.now(), rejects))
}

// closeRejects closes those of a query in one way. The closure is undone with the batch's file of this number.
func (a *attempt) closeRejects(ctx context.Context, state, note, file, rejects string) error {
	return a.stageClosures(ctx, closure{file, warehouse.Text(state), warehouse.Text(note), "[]", "map()"}, "("+rejects+")")
}

// closeRecycled closes each reject that the batch took, and records what a person changed in it.
func (a *attempt) closeRecycled(ctx context.Context) error {
	var row []string
	for i, field := range a.feed.Fields {
		if i < len(a.feed.Columns) {
			row = append(row, warehouse.Text(field.Name), a.shown(i))
		} else {
			row = append(row, warehouse.Text(field.Name), a.found(field))
		}
	}
	row = append(row, warehouse.Text(correctedBy), warehouse.Text(a.batch.Fingerprint))
	outcomes := fmt.Sprintf(`SELECT _file AS _by_file, %s, if(%s, '%s', '%s') AS _state,
			arrayMap(_n -> [%s][toUInt16(_n)], extractAll(%s, '\\d+')) AS _corrected,
			mapFilter((_name, _text) -> notEmpty(_corrected), %s) AS _after FROM %s`,
		a.parent(), a.judged("_verdict <= %d", duplicate), stateRetried, stateFixed,
		joinEach(columnNames(a.feed), warehouse.Text), tagCorrected, a.withHidden("map("+strings.Join(row, ", ")+")"), a.plan.over(a.ods, fmt.Sprintf("%s != ''", tagID)))
	return a.stageClosures(ctx, closure{"_by_file", "_state", "''", "_corrected", "_after"},
		fmt.Sprintf("(%s) AS _open INNER JOIN (%s) AS _outcome ON _attempt = _parent_attempt AND _row = _parent_row", a.openRejects(a.before), outcomes))
}

// closeOvertaken closes the rejects of keys that the source has since deleted, or confirmed as they
// are. Neither leaves a trace in DW, so a replay could not know that they are out of date.
func (a *attempt) closeOvertaken(ctx context.Context) error {
	rejects := a.openRejects(a.before)
	if staged, ok := a.staged[a.rejects]; ok {
		rejects += fmt.Sprintf(" UNION ALL SELECT * FROM %s", staged)
	}
	rejects = fmt.Sprintf("SELECT * FROM (%s) WHERE class != '%s' AND _key != 0", rejects, classDuplicate)
	newer := fmt.Sprintf("SELECT _key, _file, _row FROM %s", a.plan.over(a.ods, a.judged("_verdict = %d", unchanged)))
	if a.deletes != nil {
		newer += fmt.Sprintf(" UNION ALL SELECT _key, 0, 0 FROM %s", a.plan.over(a.kept(partDeletes), "1"))
	}
	return a.closeRejects(ctx, stateSuperseded, "the source has since confirmed or deleted its key", "_by_file", fmt.Sprintf(
		`SELECT _open.*, _by_file FROM (%[1]s) AS _open INNER JOIN (
			SELECT _key AS _newer_key, max(_file) AS _by_file, max(_row) AS _newer_row FROM (%s) WHERE _key IN (SELECT _key FROM (%[1]s)) GROUP BY _key
		) AS _newer ON _key = _newer_key WHERE _attempt != %[3]d OR _row < _newer_row`, rejects, newer, a.number))
}
