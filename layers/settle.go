package layers

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// readersGrace is how long maintenance waits for older queries. Past it, the next pass finishes the work.
const readersGrace = 2 * time.Second

// settle makes the batches before the undo window final, and deletes what only an undo could have brought back.
// The dead rows go first, and what hid them goes once no query can still be reading them.
func (e *expiry) settle(ctx context.Context) error {
	s := e.snapshot()
	settled, floor, err := e.control.Settling(ctx, e.feed.Name, e.feed.Retention.Undo.Before(e.now), e.settleable())
	if s.Settled = max(s.Settled, settled); err != nil || s.Settled == 0 {
		return err
	}
	unfloored := s
	unfloored.Floor = 0
	void := func(attempt, file string) string {
		return fmt.Sprintf("(%s <= %d AND NOT (%s))", attempt, s.Settled, visible(unfloored, attempt, file))
	}
	dead := fmt.Sprintf("(_attempt < %d OR %s)", floor, void("_attempt", "_file"))
	if s.Tombstones {
		dead += fmt.Sprintf(" OR (_attempt, _row) IN (SELECT _attempt, _row FROM %s WHERE _by_attempt <= %d AND %s)",
			e.tombstones, s.Settled, visible(unfloored, "_by_attempt", "_by_file"))
	}
	var attempts []uint32
	err = e.warehouse.One(ctx, fmt.Sprintf("SELECT toInt64(count()), groupUniqArray(_attempt) FROM %s WHERE %s", e.rows, dead), &e.DeadRows, &attempts)
	if err != nil || e.dryRun {
		return err
	}
	if e.DeadRows > 0 {
		s.Removals++
	}
	if err := e.lock.SaveSettled(ctx, s, attempts); err != nil {
		return err
	}
	e.options.Progress.Step("erase dead rows")
	for table, condition := range map[warehouse.Table]string{
		e.rows: dead, e.keys: dead, e.closures: e.ours() + " AND " + void("_attempt", "_file"),
		e.rejects: fmt.Sprintf("%s AND (%s OR %s)", e.ours(), void("_attempt", "_file"), void("_origin_attempt", "_origin_file")),
	} {
		if err := e.warehouse.Erase(ctx, table, condition); err != nil {
			return err
		}
	}
	return e.unhide(ctx, s)
}

// unhide removes the settled tombstones, and then the settled entries of the hidden lists.
func (e *expiry) unhide(ctx context.Context, s control.Snapshot) error {
	if !s.Tombstones && len(s.Abandoned)+len(s.Undone)+len(s.UndoneFiles) == 0 {
		return nil
	}
	if ended, err := e.olderQueriesEnd(ctx); err != nil || !ended {
		return err
	}
	e.options.Progress.Step("erase tombstones")
	if err := e.warehouse.Erase(ctx, e.tombstones, fmt.Sprint("_by_attempt <= ", s.Settled)); err != nil {
		return err
	}
	left, err := e.warehouse.Count(ctx, e.tombstones.String())
	if err != nil {
		return err
	}
	// A query that began before the tombstones of an undone batch went still has its own list.
	final := func(attempt uint32) bool { return attempt <= s.Settled }
	s.Abandoned, s.Undone = slices.DeleteFunc(slices.Clone(s.Abandoned), final), slices.DeleteFunc(slices.Clone(s.Undone), final)
	s.UndoneFiles = slices.DeleteFunc(slices.Clone(s.UndoneFiles), func(p control.Place) bool { return final(p.Attempt) })
	s.Tombstones, s.Freed = s.Tombstones && left > 0, s.Freed && left > 0
	e.options.Progress.Step("shorten view")
	return e.show(ctx, s)
}

// olderQueriesEnd waits for the queries that are running now and name the feed.
func (c *custody) olderQueriesEnd(ctx context.Context) (bool, error) {
	for start := time.Now(); time.Since(start) < readersGrace; time.Sleep(readersGrace / 20) {
		running, err := c.warehouse.Count(ctx, fmt.Sprintf(
			"system.processes WHERE query_id != queryID() AND elapsed >= %f AND position(query, %s) > 0 AND (current_database = %s OR position(query, %[3]s) > 0)",
			time.Since(start).Seconds(), warehouse.Text(c.feed.Name), warehouse.Text(c.warehouse.Published)))
		if err != nil || running == 0 {
			return err == nil, err
		}
	}
	return false, nil
}
