package layers

import (
	"context"
	"errors"
	"fmt"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// RefillMonth gives the derived tables that lack an archived month the rows of its files, which stay out of DW.
func (l *Loader) RefillMonth(ctx context.Context, feed *project.Feed, month control.Month, files []ArchivedRows) error {
	return l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error {
		return errors.Join(c.refill(ctx, month, files), c.sweep(ctx))
	})
}

func (c *custody) refill(ctx context.Context, month control.Month, files []ArchivedRows) error {
	s := c.snapshot()
	if !s.Rollups.Lack(month) || c.pending != nil { // its KPIs may need columns that the next load adds
		return nil
	}
	staged, err := c.stageMonth(ctx, s.Archived[month], files)
	if err != nil {
		return err
	}
	withLateRows := fmt.Sprintf("(SELECT %s FROM %s UNION ALL %s)", c.storedColumns(), staged, c.liveRows(s, c.storedColumns()))
	for _, derived := range c.options.Derived {
		if s.Rollups, err = derived.Refill(ctx, c.feed, s, month, withLateRows); err != nil {
			return err
		}
	}
	return c.show(ctx, s)
}
