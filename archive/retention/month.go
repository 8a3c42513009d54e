package retention

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// MonthsDue lists, oldest first, the whole months past a feed's retention that DW has rows of, but for those that a restore holds.
func MonthsDue(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, now time.Time) ([]control.Month, error) {
	if !feed.Ages() {
		return nil, nil
	}
	if err := feeds.ApplyMasks(ctx, feed); err != nil {
		return nil, err
	}
	var s control.Snapshot
	// Taking the lock finishes the month that a killed run left.
	err := feeds.WithFeed(ctx, feed, func(_ context.Context, c *feedtx.Locked) error {
		s = c.Snapshot()
		return nil
	})
	if err != nil || s.Mark == 0 {
		return nil, err
	}
	var stored []int64
	err = feeds.Warehouse.One(ctx, fmt.Sprintf("SELECT groupArray(toInt64(_month)) FROM (SELECT _partition_id AS _month FROM %s GROUP BY _month)",
		feedtable.Of(feeds.Warehouse.Databases, feed).Rows), &stored)
	months := slices.DeleteFunc(slices.Collect(maps.Keys(s.Archived)), func(m control.Month) bool { return s.Archived[m].Away() })
	for _, month := range stored {
		months = append(months, control.Month(month))
	}
	slices.Sort(months)
	firstKept := control.MonthOf(feed.Retention.DW.Before(now.In(feed.Zone)))
	return slices.DeleteFunc(slices.Compact(months), func(m control.Month) bool { return m >= firstKept || s.Archived[m].RestoredUntil.After(now) }), err
}

// Extract is the published rows that DW has of one month, as of one moment.
type Extract struct {
	Feed  *project.Feed
	Month control.Month
	// Query gives the rows with the columns of Schema: the feed's, and then each row's place.
	Query   string
	Schema  []project.Field
	Figures control.Figures
	// Earlier is what the archive has of the month already.
	Earlier control.Archived
	// Mark is the feed's.
	Mark uint32
}

// ExtractMonth describes a month that is to be archived. Loads go on while its Query is read.
func ExtractMonth(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, month control.Month) (x *Extract, err error) {
	err = feeds.WithFeed(ctx, feed, func(_ context.Context, c *feedtx.Locked) error {
		x = extract(c, month)
		return nil
	})
	if err == nil {
		x.Figures, err = figuresOf(ctx, feeds.Warehouse, x.Query, x.Schema)
	}
	return x, err
}

func extract(c *feedtx.Locked, month control.Month) *Extract {
	s := c.Snapshot()
	x := &Extract{Feed: c.Feed, Month: month, Schema: slices.Clone(c.Lock.State.Schema.Fields), Earlier: s.Archived[month], Mark: s.Mark}
	if c.Feed.Time == "" {
		x.Schema = append(x.Schema, *feedtable.TimeField(c.Feed))
	}
	var columns []string
	for _, field := range x.Schema {
		columns = append(columns, warehouse.Name(field.Name))
	}
	for _, name := range []string{"_attempt", "_file", "_row"} {
		x.Schema = append(x.Schema, project.Field{Name: name, Type: coltype.Int, Required: true})
		columns = append(columns, fmt.Sprintf("toInt64(%s) AS %[1]s", name))
	}
	x.Query = fmt.Sprintf("SELECT %s FROM (%s AND %s)", strings.Join(columns, ", "), c.Tables.LiveRows(s, c.Tables.StoredColumns()), feedtable.InMonths(c.Tables.Time(), month))
	return x
}

// errMonthChanged means that a load or an undo has reached a month since it was extracted.
var errMonthChanged = message.Error("archive.month_changed")

// DropMonth takes an extract's rows out of DW. The file with this key must hold them, and be in the catalogue;
// an extract without rows has none. If the month was restored, that file takes the place of the earlier ones.
func DropMonth(ctx context.Context, feeds *feedtx.Manager, x *Extract, key string) error {
	return feeds.WithFeed(ctx, x.Feed, func(ctx context.Context, c *feedtx.Locked) (err error) {
		if err := refuseUnshipped(ctx, c, x.Month); err != nil {
			return err
		}
		now := extract(c, x.Month)
		now.Figures = x.Figures
		if now.Mark != x.Mark {
			if now.Figures, err = figuresOf(ctx, c.Warehouse, now.Query, now.Schema); err != nil {
				return err
			}
		}
		if !now.Figures.Equal(x.Figures) || !reflect.DeepEqual(now.Schema, x.Schema) || !reflect.DeepEqual(now.Earlier, x.Earlier) {
			return errMonthChanged
		}
		var attempts []uint32
		err = c.Warehouse.One(ctx, fmt.Sprintf("SELECT groupUniqArray(_attempt) FROM (SELECT _attempt FROM %s WHERE %s UNION ALL SELECT _by_attempt FROM %s WHERE %s)",
			c.Tables.Rows, feedtable.InMonths(c.Tables.Time(), x.Month), c.Tables.Tombstones, feedtable.InMonths("_time", x.Month)), &attempts)
		if err != nil {
			return err
		}
		entry := control.Archived{Rows: x.Figures.Rows, Through: now.Mark}
		if x.Earlier.Away() {
			entry.Files, entry.Rows = slices.Clone(x.Earlier.Files), entry.Rows+x.Earlier.Rows
		}
		if key != "" {
			entry.Files = append(entry.Files, key)
		}
		s := c.Snapshot().With(x.Month, entry)
		s.Transit, s.Removals = &control.Transit{Month: x.Month, Through: now.Mark}, s.Removals+1
		c.Options.Progress.Step("record month")
		if err := c.Lock.SaveArchived(ctx, s, x.Month, key, attempts); err != nil {
			return err
		}
		return c.EndTransit(context.WithoutCancel(ctx))
	})
}

// refuseUnshipped keeps a month in DW until its changes are in a bundle.
func refuseUnshipped(ctx context.Context, c *feedtx.Locked, month control.Month) error {
	old, now := c.Snapshot().LastShipped().Shown, c.Snapshot()
	if !c.Reader.Project.Ships(c.Feed) || old.Mark == now.Mark {
		return nil
	}
	rows, err := c.Warehouse.Count(ctx, fmt.Sprintf("(SELECT * FROM %s UNION ALL SELECT * FROM %s) WHERE %s",
		c.Tables.LiveOnly(old, now), c.Tables.LiveOnly(now, old), feedtable.InMonths(c.Tables.Time(), month)))
	if err == nil && rows > 0 {
		return message.Error("archive.not_shipped", "changes", rows)
	}
	return err
}
