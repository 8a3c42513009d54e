package layers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// ShipOrder is what a shipment is to say beside the difference.
type ShipOrder struct {
	// Through is a day that is complete, as 2024-03-05, or empty.
	Through string
	// Empty calls it complete even if data that is due has not come.
	Empty bool
	// Anew starts a new series.
	Anew bool
	Now  time.Time
}

// Ship describes what a feed has published since its last shipment, unless there is nothing to tell.
// pack must store it for good. It may call copyPart for each of the Parts, which writes whole rows at a time.
// The shipment counts only once the feed's snapshot has its Link. A day that cannot be called complete is an error, after all else is done.
func (l *Loader) Ship(ctx context.Context, feed *project.Feed, order ShipOrder,
	pack func(s *Shipment, copyPart func(part string, to io.Writer) error) error,
) error {
	return l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		if masked := c.pendingMasks(); masked != nil {
			return fmt.Errorf("DW still has %q in clear; `decant run %s` masks it", masked[0], feed.Name)
		}
		now, shape, last := c.snapshot(), c.lock.State.Shape, c.shipped()
		// Tables that were made anew no longer have the rows that head office is to remove.
		anew := order.Anew || last.Sequence > 0 && last.Since != shape.Since
		done, err := c.completion(ctx, order)
		if err != nil {
			return err
		} else if !anew && now.Mark == last.Shown.Mark && done.through == last.Through && done.empty == last.Empty {
			return done.refusal(order)
		}
		s := &Shipment{
			Branch: l.project.Branch, Feed: feed.Name, Previous: last.Packed, Anew: anew,
			Away:     slices.DeleteFunc(now.Away(), func(m control.Month) bool { return now.Archived[m].Rows == 0 }),
			Timezone: shape.Timezone, Time: TimeField(feed).Name, Fields: slices.Clone(shape.Fields), Parts: map[string]int64{},
			Link: control.Link{
				Packed: max(order.Now.UnixMicro(), last.Packed+1), Series: last.Series, Sequence: last.Sequence + 1,
				Through: done.through, Empty: done.empty, MaskKey: l.shippedKey(feed),
			},
		}
		if anew || last.Sequence == 0 {
			s.Series, s.Sequence, s.Previous, last.Shown = s.Packed, 1, 0, control.Snapshot{}
		}
		if feed.Time == "" {
			s.Fields = append(s.Fields, *TimeField(feed))
		}
		if s.Accounts, err = c.accountsNow(ctx); err != nil {
			return err
		}
		parts := map[string]subquery{}
		if now.Mark != last.Shown.Mark {
			parts = c.partsBetween(last.Shown, now)
		}
		for part, query := range parts {
			if rows, err := c.warehouse.Count(ctx, query.String()); err != nil {
				return err
			} else if rows > 0 {
				s.Parts[part] = rows
			}
		}
		err = pack(s, func(part string, to io.Writer) error {
			names, _ := s.columns(part, feed.Zone)
			return c.warehouse.CopyOut(ctx, parts[part], names, s.Parts[part], to)
		})
		if err != nil {
			return err
		}
		now.Shipped = &control.Shipped{Link: s.Link, Since: shape.Since, Spent: done.spent, Shown: control.Snapshot{
			Mark: now.Mark, Floor: now.Floor, Abandoned: now.Abandoned, Undone: now.Undone, UndoneFiles: now.UndoneFiles, Tombstones: now.Tombstones,
		}}
		return errors.Join(c.save(ctx, now), done.refusal(order))
	})
}

// accountsNow reads the whole ledger only when something that was shipped has been undone.
func (c *custody) accountsNow(ctx context.Context) (control.Counts, error) {
	last := c.shipped()
	if c.settleable() != last.Shown.Mark {
		last = control.Shipped{}
	}
	since, err := c.control.StandingAccounts(ctx, c.feed.Name, last.Shown.Mark)
	return last.Accounts.Plus(since), err
}

// subquery prints in parentheses.
type subquery string

func (q subquery) String() string { return "(" + string(q) + ")" }

func (c *custody) shipped() control.Shipped {
	if last := c.snapshot().Shipped; last != nil {
		return *last
	}
	return control.Shipped{}
}

func (t tables) partsBetween(old, now control.Snapshot) map[string]subquery {
	openOnly := func(s, other control.Snapshot) subquery {
		return subquery(fmt.Sprintf("%s AND (_attempt, _row) NOT IN (SELECT _attempt, _row FROM (%s))", t.openRejects(s), t.openRejects(other)))
	}
	const numbered = "SELECT *, rowNumberInAllBlocks() AS _number"
	return map[string]subquery{
		shippedRows:    subquery(fmt.Sprintf("%s FROM %s", numbered, t.liveOnly(now, old))),
		shippedRemoved: t.liveOnly(old, now),
		shippedRejects: subquery(fmt.Sprintf("%s, %s AS shown FROM %s", numbered, t.shownValues(), openOnly(now, old))),
		shippedClosed:  openOnly(old, now),
	}
}

// liveOnly has the rows that one snapshot shows and the other does not.
func (t tables) liveOnly(s, other control.Snapshot) subquery {
	live, written := t.liveRows(s, t.storedColumns()), visible(other, "_attempt", "_file")
	query := fmt.Sprintf("%s AND NOT (%s)", live, written)
	if dead := t.deadRows(other); dead != "" {
		dead = fmt.Sprintf("(%s AND NOT (%s))", dead, visible(s, "_by_attempt", "_by_file"))
		query += fmt.Sprintf(" UNION ALL %s AND %s AND _attempt IN (SELECT _attempt FROM %s) AND (_attempt, _row) IN (SELECT _attempt, _row FROM %[3]s)",
			live, written, dead)
	}
	return subquery(query)
}
