package layers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/ingest/pull"
	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/stream"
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
		err := l.withFeed(ctx, feed, in.take)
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

// intake is one feed's part of a run.
type intake struct {
	*custody
	paths []string
	// asked is set when a person named the files, or asked for all of them.
	asked bool
	// retryOnly is set for a feed that is in the run only because its master has changed.
	retryOnly bool
	plan      *plan
	batches   []*control.Batch
	// inbox and remarked are set while the source is files.
	inbox    *inbox
	remarked []string
}

func (in *intake) take(ctx context.Context, c *custody) (err error) {
	if in.custody = c; c.feed.Gathered() && !in.asked {
		c.notify(c.feed, "its rows come from the branches; `decant branch receive` applies their bundles")
		return nil
	}
	if in.plan, err = c.newPlan(ctx, c.feed); err != nil {
		return err
	}
	if err := in.retryUnmatched(ctx); err != nil || in.retryOnly {
		return err
	}
	if spooled, err := stream.Spooled(c.project, c.feed); err != nil && !in.asked {
		return err
	} else if spooled && !in.asked {
		return in.takeSpool(ctx)
	}
	if c.feed.Source.HasMessages() && !in.asked {
		return in.takePulled(ctx, pull.Request{})
	}
	if c.feed.Base != nil && !in.asked {
		return in.takeWhole(ctx, []*candidate{in.baseRows()})
	}
	if c.feed.Source.FromDatabase() && !in.asked {
		return in.takeTable(ctx, database.Request{})
	}
	if c.feed.Rows != nil && !in.asked {
		return in.takeWhole(ctx, []*candidate{inlineRows(c.feed)})
	}
	return in.takeFiles(ctx)
}

// load carries the files as one batch.
func (in *intake) load(ctx context.Context, files []*candidate, fingerprint string) error {
	if in.inbox != nil {
		if err := in.inbox.fetchAll(ctx, files); err != nil {
			return err
		}
	}
	var o order
	entries := make([]*control.File, len(files))
	for i, file := range files {
		if err := in.readPromise(ctx, file); err != nil {
			return err
		}
		if len(file.replaces) == 0 {
			o.hold = cmp.Or(o.hold, file.hold)
		}
		entries[i], o.inputs = new(file.entry), append(o.inputs, file.input)
		for _, old := range file.replaces {
			if in.feed.Resent == project.ResentReplace {
				o.withdrawn = append(o.withdrawn, control.Meeting{File: uint32(i), Met: old.Place()})
			} else {
				o.hold = fmt.Sprintf("batch %d loaded other content under the name %s; release adds these rows, and release --replace withdraws those",
					old.Batch, old.Name)
			}
		}
	}
	batch := in.newBatch(control.KindLoad, in.plan, entries)
	batch.Fingerprint = fingerprint
	err := in.carry(ctx, batch, in.plan, o)
	if _, split := errors.AsType[badFiles](err); !split && batch.Attempt != 0 {
		in.batches = append(in.batches, batch)
	}
	return err
}
