package archive

import (
	"context"

	"github.com/decant-etl/decant/archive/retention"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// fillRollups reads the archived months that one of a feed's rollups lacks.
func (p pass) fillRollups(ctx context.Context, feed *project.Feed) error {
	states, err := p.stores.Control.Feeds(ctx)
	if err != nil {
		return err
	}
	catalogue, err := p.stores.Control.ArchiveFiles(ctx)
	if err != nil {
		return err
	}
	s := states[feed.Name].Snapshot
	for _, month := range s.Away() {
		if !s.Rollups.Lack(month) {
			continue
		}
		files, err := p.rowsOf(s.Archived[month].Files, catalogue)
		if err == nil {
			err = retention.RefillMonth(ctx, p.feeds, feed, month, files)
		}
		if err != nil {
			return message.Error("archive.rollup_failed", "month", month, "feed", feed.Name, "cause", err)
		}
	}
	return nil
}
