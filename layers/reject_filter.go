package layers

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// RejectFilter narrows a feed's open rejects. A zero field does not narrow them.
type RejectFilter struct {
	// Batch may be a held one, whose rejects show nowhere else.
	Batch int64
	Class string
	IDs   []string
	// State, for lists only, is one of a Reject's in place of open. It may also be "all", for the
	// last version of every reject, or "history", for every version that a person had a hand in.
	State string
	// Limit is for lists only.
	Limit int
}

const (
	stateAll     = "all"
	stateHistory = "history"
)

// condition is SQL for all that the filter says of a reject itself.
func (f RejectFilter) condition() (string, error) {
	condition := "1"
	if f.Class != "" {
		if condition += " AND class = " + warehouse.Text(f.Class); !slices.Contains(classes, f.Class) {
			return "", project.UsageError(project.Unknown("class", f.Class, classes))
		}
	}
	if f.Batch != 0 {
		condition += fmt.Sprint(" AND batch = ", f.Batch)
	}
	if len(f.IDs) > 0 {
		condition += fmt.Sprintf(" AND id IN (%s)", joinEach(f.IDs, warehouse.Text))
	}
	return condition, nil
}

// rejectsOf is a query, as visitRejects reads it, for the rejects that a filter keeps. It is empty if there can be none.
func (l *Loader) rejectsOf(ctx context.Context, feed *project.Feed, filter RejectFilter) (string, error) {
	batchID := filter.Batch
	filter.Batch = 0
	condition, err := filter.condition()
	if err != nil {
		return "", err
	}
	if known := []string{stateOpen, stateFixed, stateDismissed, stateSuperseded, stateAll, stateHistory}; filter.State != "" && !slices.Contains(known, filter.State) {
		return "", project.UsageError(project.Unknown("state", filter.State, known))
	}
	if batchID != 0 {
		batch, err := l.control.Batch(ctx, batchID)
		if err != nil || batch.Feed != feed.Name || batch.Counts.Duplicate+batch.Counts.Filtered+batch.Counts.Rejected == 0 {
			return "", err
		}
		if batch.Status == control.Held {
			held := warehouse.Table{Database: l.warehouse.ODS, Name: scratchName(feed, batch.Attempt, partRejects)}
			return unclosed(fmt.Sprintf("SELECT * FROM %s WHERE %s", held, condition)), nil
		}
		condition += fmt.Sprintf(" AND (batch = %d OR _attempt = %d)", batch.ID, batch.Attempt)
	}
	states, err := l.control.Feeds(ctx)
	if err != nil {
		return "", err
	}
	t, now := tablesOf(l.warehouse.Databases, feed), states[feed.Name].Snapshot
	wanted := "state = " + warehouse.Text(filter.State)
	switch filter.State {
	case "", stateOpen:
		return unclosed(t.openRejects(now) + " AND " + condition), nil
	case stateAll:
		wanted = fmt.Sprintf("state != '%s'", stateRetried)
	case stateHistory:
		wanted = fmt.Sprintf("state != '%s' OR notEmpty(corrected)", stateRetried)
	}
	return fmt.Sprintf(`SELECT _rejects.*, ifNull(_state, '%s') AS state, ifNull(_actor, '') AS actor,
			ifNull(_closed_at, toDateTime(0, 'UTC')) AS closed_at, ifNull(_note, '') AS note, _corrected AS corrected, '' AS _group, %s AS _repeats
		FROM (%s AND %s) AS _rejects LEFT ANY JOIN (
			SELECT _reject_attempt, _reject_row, CAST(state, 'String') AS _state, actor AS _actor, closed_at AS _closed_at, note AS _note,
				mapFilter((_name, _text) -> has(corrected, _name), after) AS _corrected FROM (%s)
		) AS _closures ON _attempt = _reject_attempt AND _row = _reject_row WHERE %s`,
		stateOpen, noTexts, t.standingRejects(now), condition, t.standingClosures(now), wanted), nil
}
