package serve

import (
	"context"
	"errors"
	"time"

	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// follow loads a feed at its interval, or whenever its spool has sealed a segment.
func (t *Site) follow(ctx, working context.Context, feed *project.Feed, sealed <-chan struct{}) {
	load, spool := t.App().Loader.Follow(feed), t.spools[feed.Name]
	step := func() error {
		batches, err := load(working)
		for _, b := range batches {
			t.server.logBatch(b)
			if b.Status == control.Failed {
				err = errors.Join(err, errors.New(b.Reason))
			}
		}
		return err
	}
	interval, news := time.Duration(feed.Source.Every), chan struct{}(nil)
	if spool != nil {
		interval, news = time.Minute, spool.Sealed
	}
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for ctx.Err() == nil {
		t.server.retry(ctx, "load "+feed.Name, step)
		select {
		case <-tick.C:
		case <-news:
		case <-ctx.Done():
		}
	}
	<-sealed
	if spool != nil {
		if left, _ := stream.Segments(t.Project, feed); len(left) > 0 && step() != nil {
			t.server.Log.Warn("messages stay in the spool until the next start or run", "feed", feed.Name)
		}
	}
}
