package layers

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// Derived is a set of tables that follow a feed, such as rollups. All calls come under the feed's lock.
//
// Every change, an undo too, is a new attempt. The snapshot's Rollups list the derived rows that
// count, so they are published by the same commit as the feed's own.
type Derived interface {
	// Recover brings the tables in line with the feed's definitions and its snapshot, and says what they hold.
	Recover(ctx context.Context, feed *project.Feed, now control.Snapshot) (control.Rollups, error)
	// Stage writes what follows from a change into scratch tables, says where they are to be attached,
	// and sets the Rollups of the change's After.
	Stage(ctx context.Context, change *Change) ([]Attachment, error)
	// Test gives the reasons, if any, to hold a staged change. An undo or a release is not tested.
	Test(ctx context.Context, change *Change) ([]string, error)
}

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

	stg  string
	days []ChangedDay
}

// ChangedDay counts the rows that a change adds to and removes from one day.
type ChangedDay struct {
	// Day is a date, as midnight in UTC.
	Day            time.Time
	Added, Removed int64
}

// Days lists the days that the change touches, in order. Only the first call reads the rows.
func (c *Change) Days(ctx context.Context, w *warehouse.Client) ([]ChangedDay, error) {
	var parts []string
	for side, rows := range []string{c.Added, c.Removed} {
		if rows != "" {
			parts = append(parts, fmt.Sprintf("SELECT toDate32(%s) AS _day, %d AS _removed, toInt64(count()) AS _rows FROM %s GROUP BY _day",
				warehouse.Name(TimeField(c.Feed).Name), side, rows))
		}
	}
	if c.days != nil || parts == nil {
		return c.days, nil
	}
	days := []ChangedDay{}
	query := fmt.Sprintf("SELECT toInt32(_day), sumIf(_rows, NOT _removed), sumIf(_rows, _removed) FROM (%s) GROUP BY _day ORDER BY _day",
		strings.Join(parts, " UNION ALL "))
	err := w.Each(ctx, query, nil, func(row warehouse.Row) error {
		var day ChangedDay
		var number int32
		err := row.Scan(&number, &day.Added, &day.Removed)
		day.Day = time.Date(1970, 1, 1+int(number), 0, 0, 0, 0, time.UTC)
		days = append(days, day)
		return err
	})
	if err == nil {
		c.days = days
	}
	return days, err
}

// Scratch names a table that is dropped when the attempt ends.
func (c *Change) Scratch(name string) warehouse.Table {
	return warehouse.Table{Database: c.stg, Name: scratchName(c.Feed, c.After.Mark, "derived-"+name)}
}

// Attachment is a staged table whose parts are linked into a lasting one.
type Attachment struct {
	From, To warehouse.Table
	// Where picks the attached rows out of To, and Identity lists columns that tell them apart.
	// The two tables must then agree in count and checksum.
	Where, Identity string
}

// Durable has the settings of a derived table that is to survive a power cut.
const Durable = durable

func (c *custody) recoverDerived(ctx context.Context, now control.Snapshot) (err error) {
	for _, derived := range c.options.Derived {
		if now.Rollups, err = derived.Recover(ctx, c.feed, now); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(now.Rollups, c.snapshot().Rollups) {
		return nil
	}
	return c.save(ctx, now)
}

// Rederive makes the feed's derived tables anew from its rows.
func (l *Loader) Rederive(ctx context.Context, feed *project.Feed) error {
	return l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		if err := c.refuseArchived(anyMonth); err != nil {
			return fmt.Errorf("a new rollup would lack months that the present one has: %w", err)
		}
		bare := c.snapshot()
		bare.Rollups = nil
		return c.recoverDerived(ctx, bare)
	})
}
