package rejects

import (
	"context"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// HeldNotices tell what an export cannot say of held batches: that it lacks their rejects, or that those which it has cannot be replayed yet.
func (rd Reader) HeldNotices(ctx context.Context, feed *project.Feed, filter Filter) (notices []string, err error) {
	held, err := rd.feeds.Ledger.Batches(ctx, control.BatchFilter{Feed: feed.Name, Status: control.Held})
	for _, batch := range held {
		if batch.ID == filter.Batch {
			notices = append(notices, message.Text("reject.held_for_reading", "batch", batch.ID))
		} else if filter.Batch == 0 && batch.Counts.Rejected > 0 {
			notices = append(notices, message.Text("reject.held_left_out", "batch", batch.ID, "feed", feed.Name))
		}
	}
	return notices, err
}
