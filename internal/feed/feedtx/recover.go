package feedtx

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Recover completes or clears away what was interrupted, and makes the feed's views.
func (m *Manager) Recover(ctx context.Context, feed *project.Feed) error {
	return m.WithFeed(ctx, feed, func(context.Context, *Locked) error { return nil })
}

// recover clears up after the last holder of the lock, however that ended, and migrates the tables if it is told to.
func (c *Locked) recover(ctx context.Context, migrate bool) error {
	if !c.recall() {
		if err := c.endInterrupted(ctx); err != nil {
			return err
		}
	}
	// A later recovery under this lock has changes of its own to find.
	c.Lock.Handover = ""
	existing := c.existing
	c.rejectsShown = existing[c.Tables.RejectsView]
	if err := errors.Join(c.dropScratch(ctx), os.RemoveAll(c.UnsealedFolder())); err != nil {
		return err
	}
	if err := c.makeTables(ctx, existing, migrate); err != nil {
		return err
	}
	if err := c.showRejects(ctx); err != nil {
		return err
	}
	if err := c.EndTransit(ctx); err != nil {
		return err
	}
	if statement, digest := c.Tables.ViewOf(*c.Lock.State.Schema, c.Snapshot()); existing[c.Tables.View] != digest {
		if err := c.Warehouse.Exec(ctx, statement); err != nil {
			return err
		}
	}
	if c.Pending != nil {
		return nil
	}
	if err := c.shard(ctx); err != nil {
		return err
	}
	if _, found := existing[c.Tables.Surrogates]; c.Feed.Surrogate != "" && !found {
		if err := c.Warehouse.Exec(ctx, feedtable.Create(c.Tables.Surrogates, feedtable.SurrogatesDefinition)); err != nil {
			return err
		}
	}
	return c.recoverParticipants(ctx, c.Snapshot())
}

// endInterrupted ends what the last holder may have left under way, and then lists what exists.
func (c *Locked) endInterrupted(ctx context.Context) (err error) {
	if c.Lock.State.OpenAttempt != 0 {
		err = c.abandon(ctx, message.Text("batch.interrupted"))
	} else if c.Lock.Handover == "" {
		err = c.Warehouse.Kill(ctx, c.tag())
	}
	if err == nil {
		err = errors.Join(c.finishRebuild(ctx), c.finishDrop(ctx))
	}
	if err != nil {
		return err
	}
	return c.list(ctx)
}

// abandon ends the open attempt unpublished. A dead client's statement can still land, so the
// order matters: fence it, end its statements, take its tables away, and only then delete.
func (c *Locked) abandon(ctx context.Context, reason string) error {
	if c.manager.unlocked {
		c.Lock.State.OpenAttempt = 0
		return nil
	}
	attempt, attached := c.Lock.State.OpenAttempt, c.Lock.State.Attaching
	if err := c.Lock.Abandon(ctx, reason); err != nil {
		return err
	}
	if err := c.Warehouse.Kill(ctx, c.tag()); err != nil {
		return err
	}
	if err := c.Sweep(ctx); err != nil || !attached {
		return err
	}
	// The snapshot hides these rows for good; deleting them only frees the space.
	ours := c.Tables.Ours() + " AND _attempt"
	for table, column := range map[warehouse.Table]string{
		c.Tables.Rows: "_attempt", c.Tables.Keys: "_attempt", c.Tables.Tombstones: "_by_attempt", c.Tables.Rejects: ours, c.Tables.Closures: ours,
	} {
		if err := c.Warehouse.Alter(ctx, "DELETE FROM", table, fmt.Sprintf("WHERE %s = %d", column, attempt)); err != nil {
			return err
		}
	}
	return nil
}

// EndTransit hides and then deletes the rows in transit, if any. The archive has them, whichever way they were going.
func (c *Locked) EndTransit(ctx context.Context) error {
	s := c.Snapshot()
	if s.Transit == nil {
		return nil
	}
	c.Options.Progress.Step("hide month")
	if err := c.Show(ctx, s); err != nil {
		return err
	}
	late, err := c.Warehouse.Count(ctx, fmt.Sprintf("%s WHERE %s AND _attempt > %d", c.Tables.Rows, feedtable.InMonths(c.Tables.Time(), s.Transit.Month), s.Transit.Through))
	if err != nil {
		return err
	}
	c.Options.Progress.Step("drop month")
	if late > 0 {
		err = c.Warehouse.Erase(ctx, c.Tables.Rows, c.Tables.InTransit(s.Transit))
	} else {
		err = c.Warehouse.Alter(ctx, "ALTER TABLE", c.Tables.Rows, fmt.Sprintf("DROP PARTITION ID '%d' SETTINGS max_partition_size_to_drop = 0", int(s.Transit.Month)))
	}
	if err != nil {
		return err
	}
	c.Options.Progress.Step("end transit")
	s.Transit = nil
	return c.Show(ctx, s)
}

// CatchUp moves the views that a load left behind when it was killed after its commit. It shows what is stored, and migrates nothing.
func (m *Manager) CatchUp(ctx context.Context, feeds ...*project.Feed) error {
	if len(feeds) == 0 || m.unlocked {
		return nil
	}
	states, err := m.Control.Feeds(ctx)
	if err != nil {
		return err
	}
	views, err := m.Reader.Catalogue(ctx, nil)
	for i := 0; i < len(feeds) && err == nil; i++ {
		feed, state := feeds[i], states[feeds[i].Name]
		if state.Schema == nil {
			continue
		}
		t := feedtable.Of(m.Warehouse.Databases, feed)
		if _, digest := t.ViewOf(*state.Schema, state.Snapshot); views[t.View] == digest {
			continue
		}
		// If the lock is taken, its holder is about to move the view.
		err = m.Control.IfFree(ctx, feed.Name, func() error {
			state, err := m.Control.Feed(ctx, feed.Name)
			if err != nil {
				return err
			}
			c := m.locked(feed, control.Unlocked(state))
			if err := c.list(ctx); err != nil {
				return err
			}
			return c.replaceViews(ctx)
		})
	}
	return err
}
