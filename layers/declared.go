package layers

import (
	"cmp"
	"sync"

	"github.com/decant-etl/decant/internal/project"
)

// declaredFeeds has the feeds to which a load has added its source's new columns.
// The project that was read before is shared with readers, so it stays as it is.
type declaredFeeds struct {
	mu    sync.Mutex
	feeds map[string]*project.Feed
}

func (d *declaredFeeds) latest(feed *project.Feed) *project.Feed {
	d.mu.Lock()
	defer d.mu.Unlock()
	return cmp.Or(d.feeds[feed.Name], feed)
}

// declare adds a column to the feed's file, and to the feed that later loads go by. The tables must then be migrated.
func (c *custody) declare(column *project.Column) error {
	wider, err := c.project.Declare(cmp.Or(c.pending, c.feed), column)
	if err != nil {
		return err
	}
	c.declared.mu.Lock()
	defer c.declared.mu.Unlock()
	c.declared.feeds[wider.Name] = wider
	c.define(wider)
	return nil
}
