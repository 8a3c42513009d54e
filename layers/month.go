package layers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// MonthsDue lists, oldest first, the whole months past a feed's retention that DW has rows of, but for those that a restore holds.
func (l *Loader) MonthsDue(ctx context.Context, feed *project.Feed, now time.Time) ([]control.Month, error) {
	if !feed.Ages() {
		return nil, nil
	}
	if err := l.ApplyMasks(ctx, feed); err != nil {
		return nil, err
	}
	var s control.Snapshot
	// Taking the lock finishes the month that a killed run left.
	err := l.withFeed(ctx, feed, func(_ context.Context, c *custody) error {
		s = c.snapshot()
		return nil
	})
	if err != nil || s.Mark == 0 {
		return nil, err
	}
	var stored []int64
	err = l.warehouse.One(ctx, fmt.Sprintf("SELECT groupArray(toInt64(_month)) FROM (SELECT _partition_id AS _month FROM %s GROUP BY _month)",
		tablesOf(l.warehouse.Databases, feed).rows), &stored)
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
func (l *Loader) ExtractMonth(ctx context.Context, feed *project.Feed, month control.Month) (x *Extract, err error) {
	err = l.withFeed(ctx, feed, func(_ context.Context, c *custody) error {
		x = c.extract(month)
		return nil
	})
	if err == nil {
		x.Figures, err = l.figuresOf(ctx, x.Query, x.Schema)
	}
	return x, err
}

func (c *custody) extract(month control.Month) *Extract {
	s := c.snapshot()
	x := &Extract{Feed: c.feed, Month: month, Schema: slices.Clone(c.lock.State.Shape.Fields), Earlier: s.Archived[month], Mark: s.Mark}
	if c.feed.Time == "" {
		x.Schema = append(x.Schema, *TimeField(c.feed))
	}
	var columns []string
	for _, field := range x.Schema {
		columns = append(columns, warehouse.Name(field.Name))
	}
	for _, name := range []string{"_attempt", "_file", "_row"} {
		x.Schema = append(x.Schema, project.Field{Name: name, Type: project.Int, Required: true})
		columns = append(columns, fmt.Sprintf("toInt64(%s) AS %[1]s", name))
	}
	x.Query = fmt.Sprintf("SELECT %s FROM (%s AND %s)", strings.Join(columns, ", "), c.liveRows(s, c.storedColumns()), inMonths(c.time(), month))
	return x
}

// inMonths is SQL that tells whether a time is in one of some months.
func inMonths(time string, months ...control.Month) string {
	if len(months) == 0 {
		return "false"
	}
	return fmt.Sprintf("toYYYYMM(%s) IN (%s)", time, joinEach(months, func(m control.Month) string { return fmt.Sprint(int(m)) }))
}

// errMonthChanged means that a load or an undo has reached a month since it was extracted.
var errMonthChanged = errors.New("its rows changed while they were written; the next run takes the month again")

// DropMonth takes an extract's rows out of DW. The file with this key must hold them, and be in the catalogue;
// an extract without rows has none. If the month was restored, that file takes the place of the earlier ones.
func (l *Loader) DropMonth(ctx context.Context, x *Extract, key string) error {
	return l.withFeed(ctx, x.Feed, func(ctx context.Context, c *custody) (err error) {
		if err := c.refuseUnshipped(ctx, x.Month); err != nil {
			return err
		}
		now := c.extract(x.Month)
		now.Figures = x.Figures
		if now.Mark != x.Mark {
			if now.Figures, err = c.figuresOf(ctx, now.Query, now.Schema); err != nil {
				return err
			}
		}
		if !now.Figures.Equal(x.Figures) || !reflect.DeepEqual(now.Schema, x.Schema) || !reflect.DeepEqual(now.Earlier, x.Earlier) {
			return errMonthChanged
		}
		var attempts []uint32
		err = c.warehouse.One(ctx, fmt.Sprintf("SELECT groupUniqArray(_attempt) FROM (SELECT _attempt FROM %s WHERE %s UNION ALL SELECT _by_attempt FROM %s WHERE %s)",
			c.rows, inMonths(c.time(), x.Month), c.tombstones, inMonths("_time", x.Month)), &attempts)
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
		s := c.snapshot().With(x.Month, entry)
		s.Transit, s.Removals = &control.Transit{Month: x.Month, Through: now.Mark}, s.Removals+1
		c.options.Progress.Step("record month")
		if err := c.lock.SaveArchived(ctx, s, x.Month, key, attempts); err != nil {
			return err
		}
		return c.endTransit(context.WithoutCancel(ctx))
	})
}
