package layers

import (
	"context"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// WithoutLocks gives a Loader that takes no feed's lock, and so cannot change what is stored.
func (l *Loader) WithoutLocks() *Loader {
	other := *l
	other.unlocked = true
	return &other
}

// withoutLock takes a feed as it is published now, and leaves what was interrupted to the next load.
// In place of a migration, it reads the tables as that would leave them.
func (l *Loader) withoutLock(ctx context.Context, feed *project.Feed, migrated bool) (*custody, error) {
	state, err := l.control.Feed(ctx, feed.Name)
	if err != nil {
		return nil, err
	}
	state.OpenAttempt = 0
	c := l.custodyOf(feed, control.Unlocked(state))
	if state.Shape == nil {
		c.pretendAfresh()
	}
	if c.pending == nil || !migrated {
		return c, nil
	}
	r, afresh, err := l.wayToShape(ctx, feed, *state.Shape)
	c.tables, c.pending = tablesOf(l.warehouse.Databases, feed), nil
	if afresh {
		c.pretendAfresh()
	} else {
		c.tables, c.lock.State.Shape = l.asMigrated(c.tables, *state.Shape), &r.shape
	}
	return c, err
}

// pretendAfresh is startAfresh without the lock.
func (c *custody) pretendAfresh() {
	shape, snapshot := afresh(c.feed, c.lock.State)
	snapshot.Rollups = nil
	c.tables, c.lock.State.Shape, c.lock.State.Snapshot = c.asEmpty(), &shape, snapshot
}
