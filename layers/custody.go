package layers

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// custody is a feed under its lock, recovered and with its tables in shape.
type custody struct {
	*Loader
	tables
	lock *control.Lock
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

// withFeed runs work in custody of a feed, and waits for its turn.
func (l *Loader) withFeed(ctx context.Context, feed *project.Feed, work func(context.Context, *custody) error) error {
	return l.custodyOf(ctx, feed, func() { l.notify(feed, "waiting for another process that is loading it") }, work)
}

func (l *Loader) custodyOf(ctx context.Context, feed *project.Feed, waiting func(), work func(context.Context, *custody) error) error {
	lock, err := l.control.LockFeed(ctx, feed.Name, waiting)
	if err != nil {
		return fmt.Errorf("lock feed %q: %w", feed.Name, err)
	}
	defer lock.Unlock(ctx)
	c := &custody{Loader: l, tables: tablesOf(l.warehouse.Databases, feed), lock: lock}
	ctx = warehouse.Tagged(ctx, c.tag())
	if err := c.recover(ctx); err != nil {
		if _, inFiles := errors.AsType[*project.Error](err); inFiles {
			return err
		}
		return fmt.Errorf("prepare feed %q: %w", feed.Name, err)
	}
	return work(ctx, c)
}

// tag marks the statements of whoever has the feed's lock.
func (c *custody) tag() string { return "decant " + c.view.String() }

// recover clears up after the last holder of the lock, however that ended.
func (c *custody) recover(ctx context.Context) error {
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
	if warehouse.IsSpread(existing[c.rows]) && !c.warehouse.Sharded() {
		return errors.New("its rows are spread over a cluster; add ?cluster=NAME to DECANT_CLICKHOUSE_URL")
	}
	if err := c.useMaskKey(ctx); err != nil {
		return err
	}
	if err := c.keepUp(ctx, existing); err != nil {
		return err
	}
	if err := c.spread(ctx); err != nil {
		return err
	}
	if _, found := existing[c.surrogates]; c.feed.Surrogate != "" && !found {
		if err := c.warehouse.Exec(ctx, create(c.surrogates, surrogatesDefinition)); err != nil {
			return err
		}
	}
	if err := c.endTransit(ctx); err != nil {
		return err
	}
	if statement, digest := c.viewOf(c.snapshot()); existing[c.view] != digest {
		if err := c.warehouse.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return c.recoverDerived(ctx, c.snapshot())
}

// abandon ends the open attempt unpublished. A dead client's statement can still land, so the
// order matters: fence it, end its statements, take its tables away, and only then delete.
func (c *custody) abandon(ctx context.Context, reason string) error {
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
