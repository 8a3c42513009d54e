package feedtx

import (
	"cmp"
	"context"
	"sync"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
)

// widenedFeeds has the feeds to which a load has added its source's new columns.
// The project that was read before is shared with readers, so it stays as it is.
type widenedFeeds struct{ byName sync.Map }

func (w *widenedFeeds) latest(feed *project.Feed) *project.Feed {
	if wider, found := w.byName.Load(feed.Name); found {
		return wider.(*project.Feed)
	}
	return feed
}

// AddColumn adds one to the feed's file, to the feed that later loads go by, and to its tables.
func (c *Locked) AddColumn(ctx context.Context, column *project.Column) error {
	wider, err := c.Reader.Project.Declare(cmp.Or(c.Pending, c.Feed), column)
	if err != nil {
		return err
	}
	c.manager.widened.byName.Store(wider.Name, wider)
	c.use(feedtable.AsStored(c.Warehouse.Databases, wider, c.Lock.State.Schema))
	return c.recover(ctx, true)
}
