package layers

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// Prepare makes sure that each feed can be read as its file describes it, and returns the
// snapshots that are current. It waits for a running load only if a feed's tables do not fit yet.
func (l *Loader) Prepare(ctx context.Context, feeds ...*project.Feed) (map[string]control.Snapshot, error) {
	states, err := l.control.Feeds(ctx)
	if err != nil {
		return nil, err
	}
	views, err := l.catalogue(ctx, nil)
	if err != nil {
		return nil, err
	}
	snapshots := map[string]control.Snapshot{}
	var failures []error
	for _, feed := range feeds {
		state, t := states[feed.Name], tablesOf(l.warehouse.Databases, feed)
		snapshots[feed.Name] = state.Snapshot
		note := func(_ context.Context, c *custody) error {
			snapshots[feed.Name] = c.snapshot()
			return nil
		}
		if _, digest := t.viewOf(state.Snapshot); !fits(feed, state.Shape) || views[t.view] == "" {
			failures = append(failures, l.withFeed(ctx, feed, note))
		} else if views[t.view] != digest {
			// If the lock is taken, its holder is about to move the view.
			if err := l.custodyOf(ctx, feed, nil, note); !errors.Is(err, control.ErrBusy) {
				failures = append(failures, err)
			}
		}
	}
	return snapshots, errors.Join(failures...)
}

// Published is a feed's current snapshot, for a reader that takes Rows and so needs no view.
func (l *Loader) Published(ctx context.Context, feed *project.Feed) (control.Snapshot, error) {
	states, err := l.control.Feeds(ctx)
	if state := states[feed.Name]; err != nil || fits(feed, state.Shape) {
		return state.Snapshot, err
	}
	snapshots, err := l.Prepare(ctx, feed)
	return snapshots[feed.Name], err
}

func fits(feed *project.Feed, shape *control.Shape) bool {
	if shape == nil {
		return false
	}
	r, err := reshape(feed, *shape)
	return err == nil && !r.changed
}

// Query runs a user's read-only query over the published views, and leaves w open.
func (l *Loader) Query(ctx context.Context, query string, w export.Writer) error {
	for _, feed := range l.project.Feeds {
		viaKPI := slices.ContainsFunc(l.project.KPIs, func(k *project.KPI) bool { return k.Feed == feed && strings.Contains(query, k.View()) })
		if !viaKPI && !strings.Contains(query, feed.Name) && !strings.Contains(strings.ToUpper(query), "SHOW") {
			continue
		}
		// A change that is refused leaves the old view, which can still be read.
		snapshots, err := l.Prepare(ctx, feed)
		if _, refused := errors.AsType[*project.Error](err); err != nil && !refused {
			return err
		}
		for _, notice := range []error{err, Archived(feed, snapshots[feed.Name].Away())} {
			if notice != nil {
				l.options.Notify(notice.Error())
			}
		}
	}
	query = project.QuoteNames(query)
	if err := l.warehouse.Guard(ctx, query); err != nil {
		return err
	}
	return l.reader.Select(warehouse.With(ctx, warehouse.Settings{"readonly": "1"}), query, nil, w)
}

// Examine runs work while nothing can change the feed, whose derived tables are then up to date.
func (l *Loader) Examine(ctx context.Context, feed *project.Feed, work func(ctx context.Context, state control.FeedState) error) error {
	return l.withFeed(ctx, feed, func(ctx context.Context, c *custody) error { return work(ctx, c.lock.State) })
}
