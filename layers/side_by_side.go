package layers

import (
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

const (
	// manyFeeds is the least for which a run loads feeds side by side. Fewer would gain too little for having their batches out of order.
	manyFeeds = 10
	// mostAtOnce bounds the small batches that are under way.
	mostAtOnce = 4
)

// outcome is what a run has made of one feed.
type outcome struct {
	feed    *project.Feed
	batches []*control.Batch
	err     error
}

// sideBySide starts loads in their order, each once the one before has ended or is in a small batch.
type sideBySide struct {
	overlap feedtx.Overlap
	running errgroup.Group
	started []*outcome
}

func (s *sideBySide) start(l *Loader, feed *project.Feed, load func(*Loader) ([]*control.Batch, error)) {
	if s.started == nil {
		s.running.SetLimit(mostAtOnce)
	}
	o, next, own := &outcome{feed: feed}, make(chan struct{}), *l
	yield := sync.OnceFunc(func() { close(next) })
	s.started, own.Feeds = append(s.started, o), s.overlap.Join(l.Feeds, yield)
	s.running.Go(func() error {
		defer yield()
		o.batches, o.err = load(&own)
		return nil
	})
	<-next
}

// admits tells whether a feed can start before the others have ended. It cannot if it looks one up, or shares a KPI's bound with one.
func (s *sideBySide) admits(p *project.Project, feed *project.Feed) bool {
	related := feed.Needs()
	for _, k := range p.KPIs {
		if len(k.Bounds) > 0 && slices.Contains(k.Reads(), feed) {
			related = append(related, k.Reads()...)
		}
	}
	return related == nil || !slices.ContainsFunc(s.started, func(o *outcome) bool { return slices.Contains(related, o.feed) })
}

// wait gives the outcomes of all that were started, in their order.
func (s *sideBySide) wait() (ended []*outcome) {
	_ = s.running.Wait() // each outcome has its own error
	ended, s.started = s.started, nil
	return ended
}
