package serve

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/decant-etl/decant/ingest/stream"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// spoolPatience covers a `run` that is collecting the feed's messages. Past it, the holder is another server.
const spoolPatience = 70 * time.Second

// receive opens a feed's spool, if it has one, and starts what fills it.
func (t *Site) receive(ctx context.Context, feed *project.Feed, receivers *sync.WaitGroup) error {
	if spooled, err := stream.Spooled(t.Project, feed); err != nil || !spooled {
		return err
	}
	var devices *stream.Devices
	subscription, err := stream.Subscribe(t.Project, feed)
	if err == nil && feed.Source.Listen != "" {
		devices, err = stream.Listen(ctx, t.Project, feed)
	}
	if err != nil {
		return err
	}
	spool, err := t.openSpool(ctx, feed)
	switch {
	case err != nil && devices != nil:
		return errors.Join(err, devices.Close())
	case err != nil:
		return err
	case devices != nil:
		t.server.Log.Info("listening for HJ 212", "feed", feed.Name, "address", devices.Addr().String())
		receivers.Go(func() { devices.Receive(ctx, spool) })
	case subscription != nil:
		receivers.Go(func() { t.subscribe(ctx, feed, subscription, spool) })
	}
	t.spools[feed.Name] = spool
	return nil
}

func (t *Site) openSpool(ctx context.Context, feed *project.Feed) (*stream.Spool, error) {
	for since := time.Now(); ; {
		spool, err := stream.Open(t.Project, feed, func(message string) { t.server.warn(feed.Name + ": " + message) })
		if !errors.Is(err, stream.ErrTaken) || time.Since(since) > spoolPatience || !pause(ctx, 100*time.Millisecond) {
			return spool, err
		}
		t.server.warn(feed.Name + ": waiting for another process that is receiving it")
	}
}

func (t *Site) subscribe(ctx context.Context, feed *project.Feed, subscription *stream.Subscription, spool *stream.Spool) {
	for ctx.Err() == nil {
		t.server.retry(ctx, "receive "+feed.Name, func() error {
			since := time.Now()
			err := subscription.Receive(ctx, spool, 0)
			// A connection that had lasted is made again at once.
			if ctx.Err() == nil && time.Since(since) > retryLongest {
				t.server.warn(feed.Name + ": " + err.Error())
				return nil
			}
			return err
		})
	}
}

// The reasons why Accept turns an entry away for now.
var (
	ErrFull      = message.Error("serve.spool_full")
	ErrRestarted = message.Error("serve.restarting")
)

// Accept returns when an entry of a feed with `push` is safely on disk.
func (t *Site) Accept(feed *project.Feed, entry *stream.Entry) error {
	t.receiving.RLock()
	defer t.receiving.RUnlock()
	switch spool := t.spools[feed.Name]; {
	case t.stopped:
		return ErrRestarted
	case spool.Full():
		return ErrFull
	default:
		return <-spool.Append(entry)
	}
}

func (t *Site) closeSpools() {
	t.receiving.Lock()
	defer t.receiving.Unlock()
	t.stopped = true
	for name, spool := range t.spools {
		if err := spool.Close(); err != nil {
			t.server.Log.Error("cannot seal the spool; the next start does", "feed", name, "error", err)
		}
	}
}
