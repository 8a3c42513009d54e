package retention

import (
	"context"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// unfoldedDays is how long each batch keeps its own entry at least. A feed's `expect` compares the same hours of the last eight weeks.
const unfoldedDays = 60

// fold sums the ledger's old entries by day. It takes only whole days.
func (e *expiry) fold(ctx context.Context) error {
	feed := e.c.Feed
	if e.dryRun || feed.Dictionary || feed.Model != nil || feed.Gathered() || feed.Dated() {
		return nil
	}
	limits := []time.Time{e.now.AddDate(0, 0, -unfoldedDays), feed.Retention.Undo.Before(e.now), feed.Retention.ODSErr.Before(e.now)}
	return e.c.Lock.Fold(ctx, project.Midnight(slices.MinFunc(limits, time.Time.Compare).In(feed.Zone)))
}
