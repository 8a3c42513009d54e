package layers

import (
	"context"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Contents are a feed's published rows as of one moment, with the columns that its file gives it now.
// A change to the file that no load has applied yet is applied as the rows are read.
type Contents struct {
	control.Snapshot
	// Since is the last attempt before the tables were made.
	Since  uint32
	tables tables
}

// Rows is a parenthesised query for the rows. Beside the feed's columns it has _attempt, _file and _row.
func (c Contents) Rows() string { return c.tables.rowsAt(c.Snapshot) }

// Published gives a feed's contents. It takes no lock, and changes nothing.
func (l *Loader) Published(ctx context.Context, feed *project.Feed) (Contents, error) {
	state, err := l.control.Feed(ctx, feed.Name)
	if err != nil {
		return Contents{}, err
	}
	c := Contents{Snapshot: state.Snapshot, tables: tablesOf(l.warehouse.Databases, feed)}
	if state.Shape != nil {
		c.Since = state.Shape.Since
	}
	if fits(feed, state.Shape) {
		return c, nil
	}
	convertible, err := l.convertible(ctx, feed, state.Shape)
	if convertible {
		c.tables = l.asMigrated(c.tables, *state.Shape)
	} else {
		c.tables, c.Rollups = c.tables.asEmpty(), nil
	}
	return c, err
}

// Examine runs work while nothing can change the feed. It changes nothing itself.
func (l *Loader) Examine(ctx context.Context, feed *project.Feed, work func(Contents) error) error {
	return l.control.Exclusively(ctx, []string{feed.Name}, func() error {
		contents, err := l.Published(ctx, feed)
		if err != nil {
			return err
		}
		return work(contents)
	})
}
