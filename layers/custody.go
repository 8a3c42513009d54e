package layers

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// custody is a feed under its lock, and recovered.
type custody struct {
	*Loader
	tables
	lock *control.Lock
	// pending is the feed's file while its tables do not fit that. The feed is then the stored one.
	pending *project.Feed
	// editing has a dictionary's edits as a person is changing them.
	editing *[]control.Edit
	// receiving is set while a branch's shipment is applied.
	receiving bool
	// scope is that of a person whose corrections are replayed.
	scope map[string][]string
}

func (c *custody) snapshot() control.Snapshot { return c.lock.State.Snapshot }

// save stores a snapshot with the mark unmoved, and leaves the view as it is.
func (c *custody) save(ctx context.Context, s control.Snapshot) error {
	return c.lock.SaveShape(ctx, *c.lock.State.Shape, s)
}

// withFeed runs work in custody of a feed as it is stored, and waits for its turn.
func (l *Loader) withFeed(ctx context.Context, feed *project.Feed, work func(context.Context, *custody) error) error {
	return l.takeCustody(ctx, feed, false, work)
}

// withMigrated is withFeed for a load, which first brings the tables in line with the feed's file.
func (l *Loader) withMigrated(ctx context.Context, feed *project.Feed, work func(context.Context, *custody) error) error {
	return l.takeCustody(ctx, feed, true, work)
}

func (l *Loader) takeCustody(ctx context.Context, feed *project.Feed, migrate bool, work func(context.Context, *custody) error) error {
	if l.unlocked {
		c, err := l.withoutLock(ctx, l.declared.latest(feed), migrate)
		if err != nil {
			return err
		}
		return work(ctx, c)
	}
	lock, err := l.control.LockFeed(ctx, feed.Name, func() { l.notify(feed, "waiting for another process that is loading it") })
	if err != nil {
		return fmt.Errorf("lock feed %q: %w", feed.Name, err)
	}
	defer lock.Unlock(ctx)
	c := l.custodyOf(l.declared.latest(feed), lock)
	ctx = warehouse.Tagged(ctx, c.tag())
	if err := c.recover(ctx, migrate); err != nil {
		if _, inFiles := errors.AsType[*project.Error](err); inFiles {
			return err
		}
		return fmt.Errorf("prepare feed %q: %w", feed.Name, err)
	}
	return work(ctx, c)
}

// Recover completes or clears away what was interrupted, and makes the feed's views.
func (l *Loader) Recover(ctx context.Context, feed *project.Feed) error {
	return l.withFeed(ctx, feed, func(context.Context, *custody) error { return nil })
}

func (l *Loader) custodyOf(feed *project.Feed, lock *control.Lock) *custody {
	c := &custody{Loader: l, lock: lock}
	c.define(feed)
	return c
}

// define takes a feed's file up. If the tables do not fit it, they stay as they are until a load migrates them.
func (c *custody) define(feed *project.Feed) {
	c.pending = nil
	if shape := c.lock.State.Shape; shape != nil && !fits(feed, shape) {
		c.pending, feed = feed, storedFeed(feed, *shape)
	}
	c.tables = tablesOf(c.warehouse.Databases, feed)
}

// tag marks the statements of whoever has the feed's lock.
func (c *custody) tag() string { return "decant " + c.view.String() }

// recover clears up after the last holder of the lock, however that ended, and migrates the tables if it is told to.
func (c *custody) recover(ctx context.Context, migrate bool) error {
	if c.lock.State.OpenAttempt != 0 {
		if err := c.abandon(ctx, "interrupted; nothing of it was published"); err != nil {
			return err
		}
	} else if err := c.warehouse.Kill(ctx, c.tag()); err != nil {
		return err
	}
	existing, err := c.catalogue(ctx, c.feed)
	if err != nil {
		return err
	}
	if err := errors.Join(c.dropScratch(ctx, existing), os.RemoveAll(c.thawed())); err != nil {
		return err
	}
	if err := c.makeTables(ctx, existing, migrate); err != nil {
		return err
	}
	if err := c.endTransit(ctx); err != nil {
		return err
	}
	if statement, digest := c.viewOf(*c.lock.State.Shape, c.snapshot()); existing[c.view] != digest {
		if err := c.warehouse.Exec(ctx, statement); err != nil {
			return err
		}
	}
	if c.pending != nil {
		return nil
	}
	if err := c.spread(ctx); err != nil {
		return err
	}
	if _, found := existing[c.surrogates]; c.feed.Surrogate != "" && !found {
		if err := c.warehouse.Exec(ctx, create(c.surrogates, surrogatesDefinition)); err != nil {
			return err
		}
	}
	return c.recoverDerived(ctx, c.snapshot())
}

// abandon ends the open attempt unpublished. A dead client's statement can still land, so the
// order matters: fence it, end its statements, take its tables away, and only then delete.
func (c *custody) abandon(ctx context.Context, reason string) error {
	if c.unlocked {
		c.lock.State.OpenAttempt = 0
		return nil
	}
	attempt, attached := c.lock.State.OpenAttempt, c.lock.State.Attaching
	if err := c.lock.Abandon(ctx, reason); err != nil {
		return err
	}
	if err := c.warehouse.Kill(ctx, c.tag()); err != nil {
		return err
	}
	if err := c.sweep(ctx); err != nil || !attached {
		return err
	}
	// The snapshot hides these rows for good; deleting them only frees the space.
	ours := c.ours() + " AND _attempt"
	for table, column := range map[warehouse.Table]string{
		c.rows: "_attempt", c.keys: "_attempt", c.tombstones: "_by_attempt", c.rejects: ours, c.closures: ours,
	} {
		if err := c.warehouse.Alter(ctx, "DELETE FROM", table, fmt.Sprintf("WHERE %s = %d", column, attempt)); err != nil {
			return err
		}
	}
	return nil
}
