package layers

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/store/control"
)

// settleable is the last attempt that may become final. The next shipment needs the rows that have died since the last.
func (c *custody) settleable() uint32 {
	now := c.snapshot()
	if now.Shipped == nil {
		return now.Mark
	}
	old := now.Shipped.Shown
	limit := old.Mark
	for _, attempt := range now.Undone {
		if !slices.Contains(old.Undone, attempt) {
			limit = min(limit, attempt-1)
		}
	}
	for _, place := range now.UndoneFiles {
		if !slices.Contains(old.UndoneFiles, place) {
			limit = min(limit, place.Attempt-1)
		}
	}
	return limit
}

// forgetShipments frees a feed that no longer goes to head office. If it does again, it must be shipped anew.
func (e *expiry) forgetShipments(ctx context.Context) error {
	s := e.snapshot()
	if s.Shipped == nil || e.dryRun || e.project.Ships(e.feed) {
		return nil
	}
	s.Shipped = nil
	return e.save(ctx, s)
}

// refuseUnshipped keeps a month in DW until its changes are in a bundle.
func (c *custody) refuseUnshipped(ctx context.Context, month control.Month) error {
	old, now := c.shipped().Shown, c.snapshot()
	if !c.project.Ships(c.feed) || old.Mark == now.Mark {
		return nil
	}
	rows, err := c.warehouse.Count(ctx, fmt.Sprintf("(SELECT * FROM %s UNION ALL SELECT * FROM %s) WHERE %s",
		c.liveOnly(old, now), c.liveOnly(now, old), inMonths(c.time(), month)))
	if err == nil && rows > 0 {
		return fmt.Errorf("%d change(s) to its rows have not been packed for head office; run `decant branch ship` first", rows)
	}
	return err
}
