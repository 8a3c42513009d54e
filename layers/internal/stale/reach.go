package stale

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
	"github.com/decant-etl/decant/layers/transform"
)

// reach has the days on which a row may have become stale, or ceased to be.
type reach struct {
	days
	// archive is set if that may be so in any archived month.
	archive bool
}

func (c *Comparison) reachBetween(ctx context.Context, last, next *control.Staleness) (r reach, err error) {
	if last == nil && len(c.finder.Substitutes) == 0 && c.own.Adopted.Rows == 0 {
		// A store from before these findings has only its ledger to go by, which knows nothing of adopted rows.
		if outdated, err := c.finder.Ledger.LastWithOtherMarks(ctx, c.feed.Name, c.inputs.Marks); err != nil || outdated == 0 {
			return r, err
		}
	}
	if !c.Continues(last) {
		r.addFrom(firstDay)
		return r, nil
	}
	for _, month := range last.Unchecked {
		r.add(daysOf(month)...)
	}
	for _, lookup := range c.feed.TrackedLookups() {
		if err := c.addEntryChanges(ctx, &r, lookup, last); err != nil {
			return r, err
		}
	}
	if c.own.Mark == last.Through {
		return r, nil
	}
	return r, c.addRewrites(ctx, &r, last, next)
}

// addRewrites adds the days of the feed's commits that may have brought stale rows, or taken some away.
func (c *Comparison) addRewrites(ctx context.Context, r *reach, last, next *control.Staleness) error {
	rewrites, err := c.finder.Ledger.Rewrites(ctx, c.feed, last, next)
	for _, rewrite := range rewrites {
		var changed []string
		for _, day := range rewrite.Days {
			changed = append(changed, day.Format(time.DateOnly))
		}
		if rewrite.Outdated || rewrite.Undo || rewrite.Revives || slices.ContainsFunc(changed, func(day string) bool { return last.Days[day].Dictionaries != nil }) {
			r.add(changed...)
		}
	}
	return err
}

// addEntryChanges adds the days for which a lookup's dictionary has come to give something else.
func (c *Comparison) addEntryChanges(ctx context.Context, r *reach, lookup *project.Lookup, last *control.Staleness) error {
	now, mark := c.dictionaries[lookup.Name], last.Marks[lookup.Name]
	_, substituted := c.finder.Substitutes[lookup.Name]
	if now.Mark == mark && !substituted {
		return nil
	}
	// The entries at the old mark can be read unless an undo, a vacuum, a rebuild or new tables have come between.
	gone := max(now.Vacuumed, now.Floor, now.Rebuild.Attempt) > mark || mark > 0 && (now.Since >= mark || now.Mark == 0)
	if undone, err := c.finder.Ledger.UndoneSince(ctx, lookup.Name, mark); err != nil || undone || substituted || gone {
		r.addFrom(firstDay)
		return err
	}
	before := now.Snapshot
	before.Mark = mark
	var changes, ofOldEntries, from int64
	err := c.finder.Reader.Warehouse.One(ctx, transform.EntryChanges(lookup, now.Tables.LiveOnly(before, now.Snapshot), now.Tables.LiveOnly(now.Snapshot, before)),
		&changes, &ofOldEntries, &from)
	switch {
	case err != nil || changes == 0:
		return err
	case lookup.At != "":
		return c.addFromMoment(ctx, r, lookup.At, from)
	case ofOldEntries == 0 && lookup.Missing != project.MissingKeep: // a row of DW can lack an entry only if it is stale already
		r.add(slices.Collect(maps.Keys(last.Days))...)
	default:
		r.addFrom(firstDay)
	}
	return nil
}

// addFromMoment adds the days of the rows that have a microsecond, or a later one, in a column.
func (c *Comparison) addFromMoment(ctx context.Context, r *reach, column string, from int64) error {
	day := max(firstDay, time.UnixMicro(max(from, time.Time{}.UnixMicro())).In(c.feed.Zone).Format(time.DateOnly))
	if column == c.feed.Time {
		r.addFrom(day)
		return nil
	}
	r.archive = true
	query := fmt.Sprintf("SELECT DISTINCT toString(toDate32(%s)) FROM %s WHERE %s", c.own.Tables.Time(), c.own.Rows(), days{from: day}.hold(warehouse.Name(column)))
	return c.finder.Reader.Warehouse.Each(ctx, query, nil, func(row warehouse.Row) error {
		err := row.Scan(&day)
		r.add(day)
		return err
	})
}
