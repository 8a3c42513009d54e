package feedtx

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Change is an attempt that is staged and not yet published. Its queries are parenthesised,
// and have the columns that Rows has.
type Change struct {
	Feed *project.Feed
	// Batch has the accounts so far. It is nil for an undo.
	Batch         *control.Batch
	Before, After control.Snapshot
	// Rows is the whole feed as it will be.
	Rows string
	// Added and Removed are the difference. Either is empty when it has no rows.
	Added, Removed string
	// Swapped is set when all rows are exchanged; Added is then Rows, and Removed is empty.
	Swapped bool
	// Alert is set for a stream. It takes the reasons that lie in the rows' values, which hold no stream.
	Alert func(reason string)
	// DryRun is set when nothing of the change is to be kept.
	DryRun bool
	// TakeTurn waits for other feeds' batches that have taken a turn of this name, and holds later ones up until this one has ended.
	TakeTurn func(ctx context.Context, name string) error

	locked *Locked
	days   []ChangedDay
	// addedDays counts Added by day, where that is known.
	addedDays map[int32]int64
	// removedTimes is a quicker query than Removed for the time of its rows, if there is one.
	removedTimes string
	// daysBefore are those that had rows, if SetDays has told them.
	daysBefore []time.Time
}

// ChangedDay counts the rows that a change adds to and removes from one day.
type ChangedDay struct {
	// Day is a date, as midnight in UTC.
	Day            time.Time
	Added, Removed int64
}

// Days lists the days that the change touches, in order. Only the first call reads the rows.
func (c *Change) Days(ctx context.Context, w *warehouse.Client) ([]ChangedDay, error) {
	if c.days != nil {
		return c.days, nil
	}
	added := c.addedDays
	var removed map[int32]int64
	var err error
	if added == nil {
		added, err = c.rowsByDay(ctx, w, c.Added)
	}
	if err == nil {
		removed, err = c.rowsByDay(ctx, w, cmp.Or(c.removedTimes, c.Removed))
	}
	if err != nil {
		return nil, err
	}
	numbers := slices.AppendSeq(slices.Collect(maps.Keys(added)), maps.Keys(removed))
	slices.Sort(numbers)
	c.days = []ChangedDay{}
	for _, number := range slices.Compact(numbers) {
		c.days = append(c.days, ChangedDay{time.Date(1970, 1, 1+int(number), 0, 0, 0, 0, time.UTC), added[number], removed[number]})
	}
	return c.days, nil
}

// DayNumber is SQL for the day of a feed's row, counted from 1970.
func DayNumber(feed *project.Feed) string {
	return fmt.Sprintf("toInt32(toDate32(%s))", warehouse.Name(feedtable.TimeField(feed).Name))
}

func (c *Change) rowsByDay(ctx context.Context, w *warehouse.Client, rows string) (map[int32]int64, error) {
	counts := map[int32]int64{}
	if rows == "" {
		return counts, nil
	}
	return counts, w.Each(ctx, fmt.Sprintf("SELECT %s AS _day, toInt64(count()) FROM %s GROUP BY _day", DayNumber(c.Feed), rows), nil, func(row warehouse.Row) error {
		var day int32
		var count int64
		err := row.Scan(&day, &count)
		counts[day] = count
		return err
	})
}

// SetDays spares Days and the commit a reading of the rows. Before are the days on which the feed had rows, which a swap changes too.
func (c *Change) SetDays(changed []ChangedDay, before []time.Time) {
	c.days, c.daysBefore = append([]ChangedDay{}, changed...), append([]time.Time{}, before...)
}

// Scratch names a table that is dropped when the attempt ends.
func (c *Change) Scratch(name string) warehouse.Table {
	return c.locked.Scratch(c.locked.Warehouse.STG, c.After.Mark, "derived-"+name)
}

// EmptyChange describes an attempt that stages no rows. An undo then says which it hides and brings back.
func (tx *Tx) EmptyChange() *Change {
	c := tx.Locked
	return &Change{
		Feed: tx.Feed, Before: tx.Before, After: tx.After, Rows: tx.Tables.RowsAt(tx.After),
		DryRun: c.IsDryRun(), TakeTurn: c.Lock.TakeTurn, locked: c,
	}
}

// Change describes the staged rows and tombstones. The batch must have its counts.
func (tx *Tx) Change() *Change {
	change := tx.EmptyChange()
	change.Batch, change.Swapped, change.addedDays = tx.Batch, tx.Batch.Mode == project.Replace, tx.StagedDays
	added := fmt.Sprintf("SELECT %s FROM %s", tx.Tables.StoredColumns(), tx.Staged[tx.Tables.Rows])
	if change.Swapped {
		change.Rows, change.Added = "("+added+")", "("+added+")"
		return change
	}
	tombstones, ends := tx.Staged[tx.Tables.Tombstones]
	// Where rows rank by date, a batch also stores copies, and rows that are dead from the start.
	copies := ends && tx.Feed.Ranks()
	if copies {
		change.addedDays = nil
		added += fmt.Sprintf(" WHERE _row NOT IN (SELECT _row FROM %s WHERE _attempt = %d)", tombstones, tx.Number)
	}
	overwritten := tx.After.OverwrittenBy(func(by uint32) bool { return by == tx.Number })
	staying := tx.Tables.LiveRows(tx.Before, tx.Tables.StoredColumns(), tx.StagedTombstones()...)
	if replaced := tx.After.ReplacedBy(func(by uint32) bool { return by == tx.Number }); overwritten != nil || replaced != nil {
		among := feedtable.Among("_attempt", "_file", overwritten)
		if replaced != nil {
			among = tx.Tables.IsReplaced(replaced)
		}
		change.Removed, staying = fmt.Sprintf("(%s AND %s)", staying, among), staying+" AND NOT "+among
	} else if ends && tx.Batch.Counts.Updated+tx.Batch.Counts.Deleted > 0 || copies {
		change.Removed = tx.Tables.PointedAt(tombstones.String())
		change.removedTimes = fmt.Sprintf("(SELECT _time AS %s FROM %s WHERE _attempt != %d)", tx.Tables.Time(), tombstones, tx.Number)
	}
	change.Rows = fmt.Sprintf("(%s UNION ALL %s)", staying, added)
	if tx.Batch.Counts.Loaded > 0 || copies {
		change.Added = "(" + added + ")"
	}
	return change
}

// changedDays lists those on which the prepared change adds, removes or hides rows.
func (tx *Tx) changedDays(ctx context.Context) (days []time.Time, err error) {
	change := tx.prepared
	if change.Swapped && change.daysBefore != nil {
		days = change.daysBefore
	} else if change.Swapped {
		change = &Change{Feed: tx.Feed, Added: change.Added, addedDays: change.addedDays, Removed: tx.Tables.RowsAt(tx.Before)}
	}
	changed, err := change.Days(ctx, tx.Warehouse)
	for _, day := range changed {
		days = append(days, day.Day)
	}
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal), err
}
