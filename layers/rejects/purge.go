package rejects

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
)

// PurgeWarning tells of open rejects within a week of their end. Filtered rows and duplicates do not count.
type PurgeWarning struct {
	Feed string
	Open int64
	// From is when the first of them goes.
	From time.Time
}

func (w PurgeWarning) String() string {
	return message.Text("reject.will_be_purged", "rejects", w.Open, "feed", w.Feed, "from", w.From.Format(time.DateOnly))
}

const warningDays = 7

// PurgeWarning is nil unless open rejects of the feed are soon to be purged. It takes no lock.
func (rd Reader) PurgeWarning(ctx context.Context, feed *project.Feed, now time.Time) (*PurgeWarning, error) {
	kept := feed.Retention.ODSErr
	gone, err := rd.feeds.Ledger.LastBatchBefore(ctx, feed.Name, kept.Before(now.In(feed.Zone)))
	if err != nil {
		return nil, err
	}
	soon, err := rd.feeds.Ledger.LastBatchBefore(ctx, feed.Name, kept.Before(now.In(feed.Zone).AddDate(0, 0, warningDays)))
	if err != nil || soon <= gone {
		return nil, err
	}
	if may, err := rd.feeds.Ledger.MayHaveRejects(ctx, feed.Name, gone, soon); err != nil || !may {
		return nil, err
	}
	states, err := rd.feeds.Ledger.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	var open, first int64
	err = rd.feeds.Warehouse.One(ctx, fmt.Sprintf("SELECT toInt64(count()), toInt64(min(batch)) FROM %s WHERE batch > %d AND batch <= %d",
		feedtable.Of(rd.feeds.Warehouse.Databases, feed).Unresolved(states[feed.Name].Snapshot), gone, soon), &open, &first)
	if err != nil || open == 0 {
		return nil, err
	}
	batch, err := rd.feeds.Ledger.Batch(ctx, first)
	if err != nil {
		return nil, err
	}
	return &PurgeWarning{Feed: feed.Name, Open: open, From: kept.After(batch.StartedAt.In(feed.Zone))}, nil
}
