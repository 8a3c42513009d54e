package layers

import (
	"context"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/internal/stale"
)

// mending says which stale rows are to be mended.
type mending int

const (
	mendNone mending = iota
	// mendDated takes those that a change to a dated entry or a history has just reached.
	mendDated
	// mendAll is a person's request.
	mendAll
)

// commitsUnsaved is how far a finding that still holds may lag behind the feed's mark. It spares a stream a write for each batch.
func commitsUnsaved(feed *project.Feed) uint32 {
	if feed.ByDate() {
		return 0
	}
	return 100
}

// track brings the feed's finding of stale rows up to date, and mends some. The finding is saved last, so after a kill it is all done again.
func (l *Loader) track(ctx context.Context, c *feedtx.Locked, how mending) (batches []*control.Batch, err error) {
	last := c.Snapshot().Stale
	if len(c.Feed.TrackedLookups()) == 0 || c.IsDryRun() && how != mendAll {
		return nil, nil
	}
	comparison, err := l.finder().Open(ctx, c.Feed)
	if err != nil || !comparison.Ready() {
		return nil, err
	}
	found, err := comparison.Update(ctx, last)
	if err != nil {
		return nil, err
	}
	next := found.Staleness
	if batches, err = l.mend(ctx, c, comparison, last, found, how); err != nil || c.IsDryRun() {
		return batches, err
	}
	if slices.ContainsFunc(batches, published) {
		if next, err = l.afterMend(ctx, c, next); err != nil {
			return batches, err
		}
	}
	if how == mendAll && !slices.ContainsFunc(batches, troubled) {
		for _, remark := range (StaleRows{c.Feed, *next}).Remarks() {
			c.Report(message.Text("stale.left", "detail", remark.Detail, "advice", remark.Advice))
		}
	}
	if comparison.Continues(last) && !found.Read && len(batches) == 0 && maps.Equal(last.Marks, next.Marks) &&
		slices.Equal(last.Unchecked, next.Unchecked) && next.Through-last.Through <= commitsUnsaved(c.Feed) {
		return nil, nil
	}
	snapshot := c.Snapshot()
	snapshot.Stale = next
	return batches, c.Save(ctx, snapshot)
}

// afterMend keeps the earlier finding if a dictionary has changed meanwhile, so that the next comparison comes upon that change, and mends.
func (l *Loader) afterMend(ctx context.Context, c *feedtx.Locked, before *control.Staleness) (*control.Staleness, error) {
	comparison, err := l.finder().Open(ctx, c.Feed)
	if err != nil || !comparison.Ready() {
		return before, err
	}
	found, err := comparison.Update(ctx, before)
	if !maps.Equal(found.Marks, before.Marks) {
		return before, err
	}
	return found.Staleness, err
}

// mend first brings back the rows that an earlier mend has turned away, if their entries are there again.
func (l *Loader) mend(ctx context.Context, c *feedtx.Locked, comparison *stale.Comparison, last *control.Staleness, found stale.Finding, how mending) (batches []*control.Batch, err error) {
	// A mend takes a row through all lookups, so it spares those that wait for a person to mend them.
	var names, spared []string
	var moved []*project.Lookup
	for _, lookup := range c.Feed.TrackedLookups() {
		if how == mendNone || how == mendDated && (last == nil || !lookup.Dictionary.HasSpans()) {
			spared = append(spared, lookup.Name)
			continue
		}
		if how == mendAll || markMoved(last, found.Marks, lookup.Name) {
			moved, names = append(moved, lookup), append(names, lookup.Name)
		} else if comparison.Continues(last) { // a change to the feed's own file rewrites nothing unasked
			names = append(names, lookup.Name)
		}
	}
	if len(moved) > 0 {
		if batches, err = l.replayer(c).Rematch(ctx, moved); err != nil {
			return batches, err
		}
	}
	days := found.Compared
	if how == mendAll {
		days = slices.Collect(maps.Keys(found.Days))
	}
	days = slices.DeleteFunc(slices.Clone(days), func(day string) bool {
		return !slices.ContainsFunc(found.Days[day].Dictionaries, func(name string) bool { return slices.Contains(names, name) })
	})
	if len(days) == 0 {
		return batches, nil
	}
	if slices.ContainsFunc(batches, published) { // those rows may have taken the place of stale ones
		if comparison, err = l.finder().Open(ctx, c.Feed); err != nil {
			return batches, err
		}
	}
	rows, err := comparison.Rows(ctx, days, names, spared)
	if err != nil {
		return batches, err
	}
	mends, err := l.replayer(c).Mend(ctx, rows, how == mendAll)
	return append(batches, mends...), err
}

func markMoved(last *control.Staleness, marks map[string]uint32, dictionary string) bool {
	mark, known := last.Marks[dictionary]
	return known && mark != marks[dictionary]
}
