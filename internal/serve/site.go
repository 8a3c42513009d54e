package serve

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
)

// serverActor is who the ledger says made the batches of the server itself.
const serverActor = "serve"

// stopPatience is how long a running batch may take to finish when its site stops.
const stopPatience = 20 * time.Second

// Site is one reading of the project's files, with all that runs for it.
type Site struct {
	Project *project.Project

	server  *Server
	started time.Time
	app     atomic.Pointer[app.App]
	// ready is closed when app is set.
	ready  chan struct{}
	spools map[string]*stream.Spool
	// receiving is held by each request that may append to a spool.
	receiving sync.RWMutex
	stopped   bool
	stop      func()
}

// App is nil until the stores have been reached, and for a partial project.
func (t *Site) App() *app.App { return t.app.Load() }

// start binds the listeners, which need no store, and leaves the rest to wait for the stores.
func (s *Server) start(parent context.Context, p *project.Project) (*Site, error) {
	t := &Site{Project: p, server: s, started: time.Now(), ready: make(chan struct{}), spools: map[string]*stream.Spool{}}
	ctx, end := context.WithCancel(parent)
	// Batches outlive the listeners, so that the last messages are loaded too.
	working, abort := context.WithCancel(context.WithoutCancel(parent))
	sealed := make(chan struct{})
	var receivers, workers sync.WaitGroup
	t.stop = sync.OnceFunc(func() {
		end()
		receivers.Wait()
		t.closeSpools()
		close(sealed)
		defer time.AfterFunc(stopPatience, abort).Stop()
		workers.Wait()
		abort()
	})
	for _, feed := range p.Feeds {
		if err := t.receive(ctx, feed, &receivers); err != nil {
			t.stop()
			return nil, fmt.Errorf("feed %q: %w", feed.Name, err)
		}
	}
	workers.Go(func() {
		if p.Partial() || !t.openApp(ctx) {
			return
		}
		for _, feed := range p.Feeds {
			if feed.Source.Every != 0 {
				workers.Go(func() { t.follow(ctx, working, feed, sealed) })
			}
		}
	})
	workers.Go(func() { t.keepDuties(ctx) })
	s.site.Store(t)
	return t, nil
}

func (t *Site) openApp(ctx context.Context) bool {
	s := t.server
	select {
	case <-ctx.Done():
	case <-s.opened:
		s.retry(ctx, "reach the stores", func() error {
			wired, err := app.New(ctx, t.Project, s.stores, feedtx.Options{Actor: serverActor, Notify: s.warn}, s.logJob)
			if err == nil {
				// What failed under earlier files is recorded again if it still does.
				err = s.stores.Control.ClearTrouble(ctx, "")
			}
			if err == nil {
				t.app.Store(wired)
				close(t.ready)
			}
			return err
		})
	}
	return t.App() != nil
}
