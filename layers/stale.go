package layers

import (
	"context"
	"errors"
	"slices"

	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/pipeline"
	"github.com/decant-etl/decant/layers/internal/stale"
)

func (l *Loader) finder() stale.Finder {
	return stale.Finder{Reader: l.Feeds.Reader, Ledger: l.Feeds.Control, Substitutes: l.intake.Pipeline.Planner.Substitutes}
}

// Stale reports a feed's rows that differ from what their lookups give now. It changes nothing, and reads no rows unless a kill
// or a restore has come after the last comparison. Lookups that no run has seen yet are not compared.
func (l *Loader) Stale(ctx context.Context, feed *project.Feed) (StaleRows, error) {
	report := StaleRows{feed: feed}
	if len(feed.TrackedLookups()) == 0 {
		return report, nil
	}
	state, err := l.Feeds.Control.Feed(ctx, feed.Name)
	if err != nil || state.Snapshot.Stale == nil {
		return report, err
	}
	report.Staleness = *state.Snapshot.Stale
	comparison, err := l.finder().Open(ctx, feed)
	if _, inFiles := errors.AsType[*project.Error](err); inFiles { // a run says what is wrong with the file
		return report, nil
	} else if err != nil || !comparison.Continues(&report.Staleness) || !comparison.Ready() {
		return report, err
	}
	found, err := comparison.Update(ctx, state.Snapshot.Stale)
	report.Staleness = *found.Staleness
	return report, err
}

// ReprocessStale mends the stale rows of these feeds, or of all when none is named, as one batch for each.
// Dictionaries that have changed are loaded first, and their batches are returned too.
func (l *Loader) ReprocessStale(ctx context.Context, feeds ...*project.Feed) (batches []*control.Batch, err error) {
	for _, feed := range feeds {
		if feed.Dictionary {
			return nil, project.Usage("load.dictionary_reprocessed", "feed", feed.Name)
		} else if err := pipeline.RefuseDerived(feed); err != nil {
			return nil, err
		}
	}
	for _, feed := range l.project.Feeds {
		if len(feeds) > 0 && !slices.Contains(feeds, feed) || len(feed.TrackedLookups()) == 0 || ctx.Err() != nil {
			continue
		}
		own, fault := l.afterDictionaries(ctx, feed, func(ctx context.Context, c *feedtx.Locked) ([]*control.Batch, error) {
			return l.track(ctx, c, mendAll)
		})
		for _, batch := range own {
			if batch.ID == 0 || !slices.ContainsFunc(batches, func(known *control.Batch) bool { return known.ID == batch.ID }) {
				batches = append(batches, batch)
			}
		}
		err = errors.Join(err, fault)
	}
	return batches, errors.Join(err, ctx.Err())
}

// takesFrom tells whether a change to one of these can make a feed's rows stale.
func takesFrom(feed *project.Feed, changed map[*project.Feed]bool) bool {
	return slices.ContainsFunc(feed.TrackedLookups(), func(lookup *project.Lookup) bool { return changed[lookup.Dictionary] })
}

// trackAlone is track for a feed that is not being loaded. One whose tables wait for a migration, or whose files are at fault, is left to its load.
func (l *Loader) trackAlone(ctx context.Context, feed *project.Feed, how mending) (batches []*control.Batch, err error) {
	if len(feed.TrackedLookups()) == 0 || l.intake.Pipeline.Examples != nil {
		return nil, nil
	}
	if state, err := l.Feeds.Control.Feed(ctx, feed.Name); err != nil || state.Schema == nil {
		return nil, err
	}
	err = l.Feeds.WithFeed(ctx, feed, func(ctx context.Context, c *feedtx.Locked) (err error) {
		if c.Pending == nil {
			batches, err = l.track(ctx, c, how)
		}
		return err
	})
	if _, inFiles := errors.AsType[*project.Error](err); inFiles {
		return batches, nil
	}
	return batches, err
}

// trackAfter tracks a feed that has just changed outside a run, and then those that take from it.
func (l *Loader) trackAfter(ctx context.Context, feed *project.Feed, how mending) ([]*control.Batch, error) {
	batches, err := l.trackAlone(ctx, feed, how)
	changed := map[*project.Feed]bool{feed: true}
	for _, other := range l.project.Feeds {
		if takesFrom(other, changed) {
			own, fault := l.trackAlone(ctx, other, mendDated)
			batches, err, changed[other] = append(batches, own...), errors.Join(err, fault), slices.ContainsFunc(own, published)
		}
	}
	return batches, err
}

func published(b *control.Batch) bool { return b.Status == control.Published }

// trackAfterBatch is trackAfter for an undo or a release, which stands whatever comes of this. A mend that is undone is not made again at once.
func (l *Loader) trackAfterBatch(ctx context.Context, feed *project.Feed, batch *control.Batch) {
	how := mendDated
	if batch.Fingerprint == control.MendFingerprint {
		how = mendNone
	}
	mends, err := l.trackAfter(ctx, feed, how)
	for _, mend := range mends {
		l.notify(feed, "stale.mended", "rows", mend.Counts.Read, "feed", mend.Feed, "batch", mend.ID, "status", mend.Status)
	}
	if err != nil {
		l.notify(feed, "stale.not_tracked", "cause", err)
	}
}
