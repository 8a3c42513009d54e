package retention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// readersGrace is how long maintenance waits for older queries. Past it, the next pass finishes the work.
const readersGrace = 2 * time.Second

// vacuum makes the batches before the undo window final, and deletes what only an undo could have brought back.
// The dead rows go first, and what hid them goes once no query can still be reading them.
func (e *expiry) vacuum(ctx context.Context) error {
	s := e.c.Snapshot()
	through, floor, err := e.c.Control.Vacuumable(ctx, e.c.Feed.Name, e.c.Feed.Retention.Undo.Before(e.now), s.VacuumLimit())
	if s.Vacuumed = max(s.Vacuumed, through); err != nil || s.Vacuumed == 0 {
		return err
	}
	unfloored, final := s.WithSwapped(), func(attempt uint32) bool { return attempt <= s.Vacuumed }
	void := func(attempt, file string) string {
		return fmt.Sprintf("(%s <= %d AND NOT (%s))", attempt, s.Vacuumed, feedtable.Visible(unfloored, attempt, file))
	}
	dead := fmt.Sprintf("(_attempt < %d OR %s OR %s)", floor, void("_attempt", "_file"), feedtable.Among("_attempt", "_file", s.OverwrittenBy(final)))
	if s.Tombstones {
		dead += fmt.Sprintf(" OR (_attempt, _row) IN (SELECT _attempt, _row FROM %s WHERE _by_attempt <= %d AND %s)",
			e.c.Tables.Tombstones, s.Vacuumed, feedtable.Visible(unfloored, "_by_attempt", "_by_file"))
	}
	deadKeys := dead
	if replaced := s.ReplacedBy(final); replaced != nil {
		dead += " OR " + e.c.Tables.IsReplaced(replaced)
	}
	var attempts []uint32
	err = e.c.Warehouse.One(ctx, fmt.Sprintf("SELECT toInt64(count()), groupUniqArray(_attempt) FROM %s WHERE %s", e.c.Tables.Rows, dead), &e.gone.DeadRows, &attempts)
	if err != nil || e.dryRun {
		return err
	}
	if e.gone.DeadRows > 0 {
		s.Removals++
	}
	if err := e.c.Lock.SaveVacuumed(ctx, s, attempts); err != nil {
		return err
	}
	e.c.Options.Progress.Step("erase dead rows")
	for table, condition := range map[warehouse.Table]string{
		e.c.Tables.Rows: dead, e.c.Tables.Keys: deadKeys, e.c.Tables.Closures: e.c.Tables.Ours() + " AND " + void("_attempt", "_file"),
		e.c.Tables.Rejects: fmt.Sprintf("%s AND (%s OR %s)", e.c.Tables.Ours(), void("_attempt", "_file"), void("_origin_attempt", "_origin_file")),
	} {
		if err := e.c.Warehouse.Erase(ctx, table, condition); err != nil {
			return err
		}
	}
	existing, err := e.c.Reader.Catalogue(ctx, e.c.Feed)
	if _, found := existing[e.c.Tables.Claims]; found {
		err = e.c.Warehouse.Erase(ctx, e.c.Tables.Claims, void("_attempt", "_file"))
	}
	if err != nil {
		return err
	}
	return e.unhide(ctx, s)
}

// unhide removes the final tombstones, and then the final entries of the hidden lists.
func (e *expiry) unhide(ctx context.Context, s control.Snapshot) error {
	if !s.Tombstones && len(s.Abandoned)+len(s.Undone)+len(s.UndoneFiles)+len(s.Overwritten)+len(s.Replaced) == 0 {
		return nil
	}
	if ended, err := olderQueriesEnd(ctx, e.c); err != nil || !ended {
		return err
	}
	e.c.Options.Progress.Step("erase tombstones")
	if err := e.c.Warehouse.Erase(ctx, e.c.Tables.Tombstones, fmt.Sprint("_by_attempt <= ", s.Vacuumed)); err != nil {
		return err
	}
	left, err := e.c.Warehouse.Count(ctx, e.c.Tables.Tombstones.String())
	if err != nil {
		return err
	}
	// A query that began before the tombstones of an undone batch went still has its own list.
	final := func(attempt uint32) bool { return attempt <= s.Vacuumed }
	s.Abandoned, s.Undone = slices.DeleteFunc(slices.Clone(s.Abandoned), final), slices.DeleteFunc(slices.Clone(s.Undone), final)
	s.UndoneFiles = slices.DeleteFunc(slices.Clone(s.UndoneFiles), func(p control.Place) bool { return final(p.Attempt) })
	s.Overwritten = slices.DeleteFunc(slices.Clone(s.Overwritten), func(file control.Overwritten) bool { return final(file.By) })
	s.Replaced = slices.DeleteFunc(slices.Clone(s.Replaced), func(days control.ReplacedDays) bool { return final(days.By) })
	s.Tombstones, s.Freed = s.Tombstones && left > 0, s.Freed && left > 0
	e.c.Options.Progress.Step("shorten view")
	return e.c.Show(ctx, s)
}

// olderQueriesEnd waits for the queries that are running now and name the feed.
func olderQueriesEnd(ctx context.Context, c *feedtx.Locked) (bool, error) {
	for start := time.Now(); time.Since(start) < readersGrace; time.Sleep(readersGrace / 20) {
		running, err := c.Warehouse.Count(ctx, fmt.Sprintf(
			"system.processes WHERE query_id != queryID() AND elapsed >= %f AND position(query, %s) > 0 AND (current_database = %s OR position(query, %[3]s) > 0)",
			time.Since(start).Seconds(), warehouse.Text(c.Feed.Name), warehouse.Text(c.Warehouse.Published)))
		if err != nil || running == 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// forgetShipments frees a feed that no longer goes to head office. If it does again, it must be shipped anew.
func (e *expiry) forgetShipments(ctx context.Context) error {
	s := e.c.Snapshot()
	if s.Shipped == nil || e.dryRun || e.c.Reader.Project.Ships(e.c.Feed) {
		return nil
	}
	s.Shipped = nil
	return e.c.Save(ctx, s)
}
