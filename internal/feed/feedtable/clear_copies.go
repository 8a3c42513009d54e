package feedtable

import (
	"context"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// refuseClearCopies refuses to mask a column while its values are stored where no run would mask them: in a feed that has
// looked them up, also through a model, or in a model that has archived months or no file.
func (r Reader) refuseClearCopies(ctx context.Context, feed *project.Feed, have control.Schema) error {
	masked := NewlyMasked(feed, have)
	if masked == nil {
		return nil
	}
	states, err := r.Ledger.Feeds(ctx)
	if err != nil {
		return err
	}
	isMasked := func(c control.Column) bool { return c.Feed == feed.Name && slices.Contains(masked, c.Name) }
	for _, other := range r.Project.Feeds {
		state := states[other.Name]
		for _, lookup := range other.Lookups {
			for _, take := range lookup.Take {
				taken := isMasked(control.Column{Feed: lookup.Name, Name: take.Theirs}) || states[lookup.Name].Snapshot.Built.HasInClear(take.Theirs, isMasked)
				if taken && !other.Dictionary && state.Snapshot.Mark > 0 && FieldIn(*state.Schema, take.Ours) != nil {
					return project.Fault(other.At("lookups"), "schema.taken_in_clear", "column", take.Ours, "feed", feed.Name)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(states)) {
		switch _, gone := r.Project.Model(name); {
		case !states[name].Snapshot.Built.HasInClear("", isMasked):
		case len(states[name].Snapshot.Archived) > 0:
			return project.Fault(feed.At("columns"), "model.clear_in_archive", "model", name)
		case gone != nil:
			return project.Fault(feed.At("columns"), "model.clear_in_leftover", "model", name)
		}
	}
	return nil
}
