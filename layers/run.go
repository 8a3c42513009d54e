package layers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Run loads what is new for these feeds and dictionaries, or for all when none is named.
// Each goes after the dictionaries that it looks up, and waits while one of them is held or fails.
//
// It returns the batches that it made, and those that are still held. One feed's trouble does
// not stop the others: the error joins what went wrong outside any batch.
func (l *Loader) Run(ctx context.Context, feeds ...*project.Feed) ([]*control.Batch, error) {
	if len(feeds) == 0 {
		feeds = l.project.Feeds
	}
	return l.run(ctx, l.withDictionaries(feeds), nil)
}

// RunAlone is Run for one feed whose dictionaries the caller has seen to.
func (l *Loader) RunAlone(ctx context.Context, feed *project.Feed) ([]*control.Batch, error) {
	return l.run(ctx, []*project.Feed{feed}, nil)
}

// Load loads these files into a feed, also if they were undone, discarded or held before.
func (l *Loader) Load(ctx context.Context, feed *project.Feed, files []string) ([]*control.Batch, error) {
	paths := make([]string, len(files))
	for i, file := range files {
		var err error
		if onServer(feed, file) {
			paths[i] = file
		} else if paths[i], err = l.pathOf(file); err != nil {
			return nil, err
		}
	}
	return l.run(ctx, l.withDictionaries([]*project.Feed{feed}), map[*project.Feed][]string{feed: paths})
}

// pathOf finds a file that a person has named.
func (l *Loader) pathOf(file string) (string, error) {
	path := l.project.Path(file)
	if info, err := os.Stat(path); err != nil {
		return "", project.UsageError(fmt.Sprintf("cannot load %s: %v", file, errors.Unwrap(err)))
	} else if !info.Mode().IsRegular() {
		return "", project.UsageError(fmt.Sprintf("cannot load %s: it is not a regular file", file))
	}
	return path, nil
}

// troubled tells whether a batch keeps the feeds that look its rows up waiting.
func troubled(b *control.Batch) bool {
	return b.Status != control.Published && b.Status != control.DryRun
}

// run takes just these feeds, in the project's order. It also retries the details of each master that it changes, or that has just changed.
func (l *Loader) run(ctx context.Context, feeds []*project.Feed, named map[*project.Feed][]string, justChanged ...*project.Feed) ([]*control.Batch, error) {
	var batches []*control.Batch
	var failures []error
	stuck, changed := map[*project.Feed]bool{}, map[*project.Feed]bool{}
	for _, feed := range justChanged {
		changed[feed] = true
	}
	for _, feed := range l.project.Feeds {
		in := &intake{paths: named[feed], asked: named[feed] != nil, retryOnly: !slices.Contains(feeds, feed)}
		if in.retryOnly && !awaits(feed, changed) {
			continue
		}
		if at := slices.IndexFunc(feed.Needs(), func(other *project.Feed) bool { return other.Dictionary && stuck[other] }); at >= 0 {
			stuck[feed] = true
			l.notify(feed, "not loaded: it waits for dictionary %s", feed.Needs()[at].Name)
			continue
		}
		err := l.withMigrated(ctx, feed, in.take)
		batches, failures = append(batches, in.batches...), append(failures, err)
		if ctx.Err() != nil {
			break
		}
		stuck[feed] = err != nil || slices.ContainsFunc(in.batches, troubled)
		changed[feed] = slices.ContainsFunc(in.batches, func(b *control.Batch) bool { return b.Status == control.Published })
	}
	return batches, errors.Join(failures...)
}

// withDictionaries adds all those that the feeds need, and puts them in the project's order.
func (l *Loader) withDictionaries(feeds []*project.Feed) []*project.Feed {
	wanted := map[*project.Feed]bool{}
	for _, feed := range slices.Backward(l.project.Feeds) {
		if wanted[feed] = wanted[feed] || slices.Contains(feeds, feed); wanted[feed] {
			for _, other := range feed.Needs() {
				wanted[other] = wanted[other] || other.Dictionary
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(l.project.Feeds), func(feed *project.Feed) bool { return !wanted[feed] })
}

func (l *Loader) dictionariesOf(feed *project.Feed) []*project.Feed {
	return slices.DeleteFunc(l.withDictionaries([]*project.Feed{feed}), func(other *project.Feed) bool { return other == feed })
}

// afterDictionaries loads what is new for the dictionaries that a feed looks up, and then works on the feed.
func (l *Loader) afterDictionaries(ctx context.Context, feed *project.Feed,
	work func(context.Context, *custody) ([]*control.Batch, error),
) ([]*control.Batch, error) {
	batches, err := l.run(ctx, l.dictionariesOf(feed), nil)
	if err != nil || slices.ContainsFunc(batches, troubled) {
		l.notify(feed, "not changed: it waits for its dictionaries")
		return batches, err
	}
	err = l.withMigrated(ctx, feed, func(ctx context.Context, c *custody) error {
		more, err := work(ctx, c)
		batches = append(batches, more...)
		return err
	})
	return batches, err
}

// runAsked makes a person's request of a feed's source, after the dictionaries that the feed looks up.
func (l *Loader) runAsked(ctx context.Context, feed *project.Feed, take func(context.Context, *intake) error) ([]*control.Batch, error) {
	in := &intake{asked: true}
	batches, err := l.afterDictionaries(ctx, feed, func(ctx context.Context, c *custody) (_ []*control.Batch, err error) {
		in.custody = c
		if in.plan, err = c.newPlan(ctx, feed); err == nil {
			err = take(ctx, in)
		}
		return in.batches, err
	})
	if err != nil || len(in.batches) == 0 || slices.ContainsFunc(in.batches, troubled) {
		return batches, err
	}
	details, err := l.run(ctx, nil, nil, feed)
	return append(batches, details...), err
}
