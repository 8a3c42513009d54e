package shipment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Request is what a shipment is to say beside the difference.
type Request struct {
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
func Ship(ctx context.Context, feeds *feedtx.Manager, feed *project.Feed, request Request,
	pack func(s *Shipment, copyPart func(part string, to io.Writer) error) error,
) error {
	return feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		if masked := feedtable.NewlyMasked(cmp.Or(c.Pending, c.Feed), *c.Lock.State.Schema); masked != nil {
			return message.Error("bundle.not_masked_yet", "column", masked[0], "feed", feed.Name)
		}
		now, schema, last := c.Snapshot(), c.Lock.State.Schema, c.Snapshot().LastShipped()
		// Tables that were made anew no longer have the rows that head office is to remove.
		anew := request.Anew || last.Sequence > 0 && (last.Since != schema.Since || last.Shown.Mark < schema.Rebuild.Attempt)
		done, err := complete(ctx, c, request)
		if err != nil {
			return err
		} else if !anew && now.Mark == last.Shown.Mark && done.through == last.Through && done.empty == last.Empty {
			return done.refusal(request)
		}
		s := &Shipment{
			Messages: true,
			Branch:   c.Reader.Project.Branch, Feed: feed.Name, Previous: last.Packed, Anew: anew,
			Away:     slices.DeleteFunc(now.Away(), func(m control.Month) bool { return now.Archived[m].Rows == 0 }),
			Timezone: schema.Timezone, Time: feedtable.TimeField(feed).Name, Fields: slices.Clone(schema.Fields), Parts: map[string]int64{},
			Link: control.Link{
				Packed: max(request.Now.UnixMicro(), last.Packed+1), Series: last.Series, Sequence: last.Sequence + 1,
				Through: done.through, Empty: done.empty, MaskKey: c.Reader.Secrets.ShippedKey(feed),
			},
		}
		if anew || last.Sequence == 0 {
			s.Series, s.Sequence, s.Previous, last.Shown = s.Packed, 1, 0, control.Snapshot{}
		}
		if feed.Time == "" {
			s.Fields = append(s.Fields, *feedtable.TimeField(feed))
		}
		if s.Accounts, err = accountsNow(ctx, c); err != nil {
			return err
		} else if s.Computed, err = computedNow(ctx, c, last); err != nil {
			return err
		}
		parts := map[string]subquery{}
		if now.Mark != last.Shown.Mark {
			parts = partsBetween(c.Tables, last.Shown, now)
		}
		for part, query := range parts {
			if rows, err := c.Warehouse.Count(ctx, query.String()); err != nil {
				return err
			} else if rows > 0 {
				s.Parts[part] = rows
			}
		}
		err = pack(s, func(part string, to io.Writer) error {
			names, _ := s.columns(part, feed.Zone)
			return c.Warehouse.CopyOut(ctx, parts[part], names, s.Parts[part], to)
		})
		if err != nil {
			return err
		}
		now.Shipped = &control.Shipped{Link: s.Link, Since: schema.Since, Spent: done.spent, Shown: control.Snapshot{
			Mark: now.Mark, Floor: now.Floor, Abandoned: now.Abandoned, Undone: now.Undone, UndoneFiles: now.UndoneFiles, Tombstones: now.Tombstones,
			Overwritten: now.Overwritten,
		}}
		return errors.Join(c.Save(ctx, now), done.refusal(request))
	})
}

// accountsNow reads the whole ledger only when something that was shipped has been undone.
func accountsNow(ctx context.Context, c *feedtx.Locked) (control.Counts, error) {
	last := c.Snapshot().LastShipped()
	if c.Snapshot().VacuumLimit() != last.Shown.Mark {
		last = control.Shipped{}
	}
	since, err := c.Control.StandingAccounts(ctx, c.Feed.Name, last.Shown.Mark)
	return last.Accounts.Plus(since), err
}

// subquery prints in parentheses.
type subquery string

func (q subquery) String() string { return "(" + string(q) + ")" }

func partsBetween(t feedtable.Tables, old, now control.Snapshot) map[string]subquery {
	openOnly := func(s, other control.Snapshot) subquery {
		return subquery(fmt.Sprintf("%s AND (_attempt, _row) NOT IN (SELECT _attempt, _row FROM (%s))", t.OpenRejects(s), t.OpenRejects(other)))
	}
	const numbered = "SELECT *, rowNumberInAllBlocks() AS _number"
	return map[string]subquery{
		shippedRows:    subquery(fmt.Sprintf("%s FROM %s", numbered, t.LiveOnly(now, old))),
		shippedRemoved: "SELECT * FROM " + subquery(t.LiveOnly(old, now)),
		shippedRejects: subquery(fmt.Sprintf("%s, %s AS shown FROM %s", numbered, t.ShownValues(), openOnly(now, old))),
		shippedClosed:  openOnly(old, now),
	}
}
