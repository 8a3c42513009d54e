package layers

import (
	"context"
	"fmt"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// RejectWarning tells of open rejects within a week of their end. Filtered rows and duplicates do not count.
type RejectWarning struct {
	Feed string
	Open int64
	// From is when the first of them goes.
	From time.Time
}

func (w RejectWarning) String() string {
	return fmt.Sprintf("%d open reject(s) of %s will be purged for good, from %s on; export, replay or dismiss them", w.Open, w.Feed, w.From.Format(time.DateOnly))
}

const warningDays = 7

// PurgeWarning is nil unless open rejects of the feed are soon to be purged. It takes no lock.
func (l *Loader) PurgeWarning(ctx context.Context, feed *project.Feed, now time.Time) (*RejectWarning, error) {
	kept := feed.Retention.ODSErr
	gone, err := l.control.LastBatchBefore(ctx, feed.Name, kept.Before(now.In(feed.Zone)))
	if err != nil {
		return nil, err
	}
	soon, err := l.control.LastBatchBefore(ctx, feed.Name, kept.Before(now.In(feed.Zone).AddDate(0, 0, warningDays)))
	if err != nil || soon <= gone {
		return nil, err
	}
	states, err := l.control.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	var open, first int64
	err = l.warehouse.One(ctx, fmt.Sprintf("SELECT toInt64(count()), toInt64(min(batch)) FROM %s WHERE batch > %d AND batch <= %d",
		tablesOf(l.warehouse.Databases, feed).unresolved(states[feed.Name].Snapshot), gone, soon), &open, &first)
	if err != nil || open == 0 {
		return nil, err
	}
	batch, err := l.control.Batch(ctx, first)
	if err != nil {
		return nil, err
	}
	return &RejectWarning{Feed: feed.Name, Open: open, From: kept.After(batch.StartedAt.In(feed.Zone))}, nil
}
