package layers

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/intake"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/model"
)

// Run loads what is new for these feeds and dictionaries, and builds what is stale of these models, or does so for all when none is named.
// Each goes after the dictionaries that it looks up, and waits while one of them is held or fails. A model goes after its inputs.
//
// It returns the batches that it made, and those that are still held. One feed's trouble does
// not stop the others: the error joins what went wrong outside any batch.
func (l *Loader) Run(ctx context.Context, feeds ...*project.Feed) ([]*control.Batch, error) {
	if len(feeds) == 0 {
		feeds = l.project.Feeds
	}
	return l.run(ctx, l.withInputs(feeds), nil)
}

// RunAlone is Run for one feed whose dictionaries the caller has seen to.
func (l *Loader) RunAlone(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	return l.run(ctx, []*project.Feed{feed}, nil)
}

// troubled tells whether a batch keeps the feeds that look its rows up waiting.
func troubled(b *control.Batch) bool {
	return b.Status != control.Published && b.Status != control.DryRun
}

// run takes just these feeds, in the project's order. For each feed that it changes, or that has just changed, it also
// retries the details that wait for it, and tracks the rows that took from it.
func (l *Loader) run(ctx context.Context, feeds []*project.Feed, requests map[*project.Feed]intake.Request, justChanged ...*project.Feed) ([]*control.Batch, error) {
	if len(feeds) > 1 {
		surveyed, err := l.Feeds.Surveyed(ctx)
		if err != nil {
			return nil, err
		}
		l = new(*l)
		l.Feeds = surveyed
	}
	var batches []*control.Batch
	var failures []error
	stuck, changed := map[*project.Feed]bool{}, map[*project.Feed]bool{}
	for _, feed := range justChanged {
		changed[feed] = true
	}
	note := func(outcomes ...*outcome) {
		for _, o := range outcomes {
			batches, failures = append(batches, o.batches...), append(failures, o.err)
			stuck[o.feed], changed[o.feed] = o.err != nil || slices.ContainsFunc(o.batches, troubled), slices.ContainsFunc(o.batches, published)
		}
	}
	builder, others := &model.Builder{Feeds: l.Feeds}, &sideBySide{}
	for _, feed := range l.project.Feeds {
		retryOnly := !slices.Contains(feeds, feed)
		alone := retryOnly || feed.Model != nil || len(feeds) < manyFeeds || l.intake.Pipeline.Examples != nil
		if alone || !others.admits(l.project, feed) || slices.ContainsFunc(feed.Needs(), func(other *project.Feed) bool { return stuck[other] }) {
			note(others.wait()...)
		}
		if feed.Model != nil {
			if !retryOnly && ctx.Err() == nil {
				own, err := l.build(ctx, builder, feed)
				note(&outcome{feed, own, err})
			}
			continue
		}
		builder.Forget()
		if retryOnly && !awaits(feed, changed) {
			if takesFrom(feed, changed) {
				mends, err := l.trackAlone(ctx, feed, mendDated)
				batches, failures, changed[feed] = append(batches, mends...), append(failures, err), slices.ContainsFunc(mends, published)
			}
			continue
		}
		if at := slices.IndexFunc(feed.Needs(), func(other *project.Feed) bool { return other.ComesAlong() && stuck[other] }); at >= 0 {
			if stuck[feed] = true; feed.Needs()[at].Dictionary {
				l.notify(feed, "load.waits_for_dictionary", "dictionary", feed.Needs()[at].Name)
			} else {
				l.notify(feed, "model.feed_waits", "model", feed.Needs()[at].Name)
			}
			continue
		}
		load := func(l *Loader) (own []*control.Batch, err error) {
			err = l.Feeds.WithMigrated(ctx, feed, func(ctx context.Context, c *feedtx.Locked) (err error) {
				own, err = l.load(ctx, c, requests[feed], retryOnly)
				return err
			})
			return own, err
		}
		if alone {
			own, err := load(l)
			note(&outcome{feed, own, err})
		} else {
			others.start(l, feed, load)
		}
		if ctx.Err() != nil {
			break
		}
	}
	note(others.wait()...)
	return batches, errors.Join(failures...)
}

// load retries the rows that have waited for a master, mends those that took a dated entry which has changed, and then takes what the source has.
func (l *Loader) load(ctx context.Context, c *feedtx.Locked, request intake.Request, retryOnly bool) ([]*control.Batch, error) {
	plan, err := l.intake.Pipeline.Planner.Plan(ctx, c.Feed, control.KindLoad)
	if err != nil {
		return nil, err
	}
	retried, err := l.replayer(c).Unmatched(ctx, plan.Dictionaries)
	if err != nil {
		return retried, err
	}
	mends, err := l.track(ctx, c, mendDated)
	if retried = append(retried, mends...); err != nil || retryOnly {
		return retried, err
	}
	request.Day = l.day
	loaded, err := l.intake.Load(ctx, c, plan, request)
	if err == nil {
		var freed []*control.Batch
		freed, err = l.replayer(c).Freed(ctx)
		loaded = append(loaded, freed...)
	}
	if retried = append(retried, loaded...); err != nil || !slices.ContainsFunc(loaded, published) {
		return retried, err
	}
	mends, err = l.track(ctx, c, mendDated)
	return append(retried, mends...), err
}

// awaits tells whether a feed's unmatched rows wait for one of these masters.
func awaits(feed *project.Feed, masters map[*project.Feed]bool) bool {
	for _, lookup := range feed.Lookups {
		if lookup.Missing == project.MissingRetry && masters[lookup.Dictionary] {
			return true
		}
	}
	return false
}

// withInputs adds the dictionaries and models that the feeds need, and all inputs of the models among them, in the project's order.
func (l *Loader) withInputs(feeds []*project.Feed) []*project.Feed {
	named, wanted := map[*project.Feed]bool{}, map[*project.Feed]bool{}
	for _, feed := range slices.Backward(l.project.Feeds) {
		named[feed] = named[feed] || slices.Contains(feeds, feed)
		if wanted[feed] = wanted[feed] || named[feed]; !wanted[feed] {
			continue
		}
		for _, other := range slices.Concat(feed.Needs(), feed.Inputs()) {
			named[other] = named[other] || named[feed] && feed.Model != nil
			wanted[other] = wanted[other] || other.ComesAlong()
		}
	}
	return slices.DeleteFunc(slices.Clone(l.project.Feeds), func(feed *project.Feed) bool { return !wanted[feed] })
}

func (l *Loader) dictionariesOf(feed *project.Feed) []*project.Feed {
	return slices.DeleteFunc(l.withInputs([]*project.Feed{feed}), func(other *project.Feed) bool { return other == feed })
}

// afterDictionaries loads what is new for the dictionaries that a feed looks up, and then works on the feed.
func (l *Loader) afterDictionaries(ctx context.Context, feed *project.Feed,
	work func(context.Context, *feedtx.Locked) ([]*control.Batch, error),
) ([]*control.Batch, error) {
	if feed.Model != nil {
		return nil, pipeline.RefuseDerived(feed)
	}
	batches, err := l.run(ctx, l.dictionariesOf(feed), nil)
	if err != nil || slices.ContainsFunc(batches, troubled) {
		l.notify(feed, "load.waits_for_dictionaries")
		return batches, err
	}
	var changed bool
	err = l.Feeds.WithMigrated(ctx, feed, func(ctx context.Context, c *feedtx.Locked) error {
		more, err := work(ctx, c)
		batches, changed = append(batches, more...), slices.ContainsFunc(more, published)
		return err
	})
	if err != nil || !changed {
		return batches, err
	}
	mends, err := l.trackAfter(ctx, feed, mendDated)
	return append(batches, mends...), err
}

// dictionaryPatience is how long a followed feed goes without a look at its dictionaries' sources.
const dictionaryPatience = time.Minute

// Follow gives a function that is Run for one feed, but cheap enough to be called every few seconds.
func (l *Loader) Follow(feed *project.Feed) func(context.Context) ([]*control.Batch, error) {
	var looked time.Time
	return func(ctx context.Context) (batches []*control.Batch, err error) {
		if time.Since(looked) > dictionaryPatience {
			if batches, err = l.run(ctx, l.dictionariesOf(feed), nil); err != nil {
				return batches, err
			} else if at := slices.IndexFunc(batches, func(b *control.Batch) bool { return troubled(b) && b.Feed != feed.Name }); at >= 0 {
				return batches, message.Error("load.feed_waits", "feed", feed.Name, "dictionary", batches[at].Feed)
			}
			looked = time.Now()
		}
		more, err := l.RunAlone(ctx, feed)
		return append(batches, more...), err
	}
}
