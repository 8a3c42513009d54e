package archive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Restored is an archived month that DW has again.
type Restored struct {
	Feed  string
	Month control.Month
	// Rows counts those that came back. It is 0 if they were there already.
	Rows int64
	// Until is when Archive may take the month again.
	Until time.Time
}

// Restore brings back each archived month that has one of the days from and to, or one between, and holds it until a time.
// Readers see all of a month or none. Of one that is restored already, only the hold can grow.
func (a *Archiver) Restore(ctx context.Context, feed *project.Feed, from, to, until time.Time) (restored []Restored, err error) {
	err = a.alone(ctx, func(p pass) error {
		snapshot, err := a.feeds.Reader.Published(ctx, feed)
		if err != nil {
			return err
		}
		catalogue, err := a.stores.Control.ArchiveFiles(ctx)
		if err != nil {
			return err
		}
		for _, month := range slices.Sorted(maps.Keys(snapshot.Archived)) {
			if month < control.MonthOf(from) || month > control.MonthOf(to) {
				continue
			}
			entry := snapshot.Archived[month]
			files, err := p.rowsOf(entry.Files, catalogue)
			if err == nil {
				err = retention.RestoreMonth(ctx, a.feeds, feed, month, files, until)
			}
			if err != nil {
				return fmt.Errorf("restore %s of feed %q: %w", month, feed.Name, err)
			}
			r := Restored{Feed: feed.Name, Month: month, Until: slices.MaxFunc([]time.Time{until, entry.RestoredUntil}, time.Time.Compare)}
			if entry.Away() {
				r.Rows = entry.Rows
			}
			restored = append(restored, r)
		}
		return nil
	})
	return restored, err
}
