package layers

import (
	"context"
	"fmt"

	"github.com/decant-etl/decant/internal/store/control"
)

// inTransit is SQL that tells whether a row is on its way from or to the archive.
func (t tables) inTransit(transit *control.Transit) string {
	return fmt.Sprintf("(%s AND _attempt <= %d)", inMonths(t.time(), transit.Month), transit.Through)
}

// endTransit hides and then deletes the rows in transit, if any. The archive has them, whichever way they were going.
func (c *custody) endTransit(ctx context.Context) error {
	s := c.snapshot()
	if s.Transit == nil {
		return nil
	}
	c.options.Progress.Step("hide month")
	if err := c.show(ctx, s); err != nil {
		return err
	}
	late, err := c.warehouse.Count(ctx, fmt.Sprintf("%s WHERE %s AND _attempt > %d", c.rows, inMonths(c.time(), s.Transit.Month), s.Transit.Through))
	if err != nil {
		return err
	}
	c.options.Progress.Step("drop month")
	if late > 0 {
		err = c.warehouse.Erase(ctx, c.rows, c.inTransit(s.Transit))
	} else {
		err = c.warehouse.Alter(ctx, "ALTER TABLE", c.rows, fmt.Sprintf("DROP PARTITION ID '%d' SETTINGS max_partition_size_to_drop = 0", int(s.Transit.Month)))
	}
	if err != nil {
		return err
	}
	c.options.Progress.Step("end transit")
	s.Transit = nil
	return c.show(ctx, s)
}
