package branch

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/store/control"
)

// Standing is how far one branch has come with one feed.
type Standing struct {
	Branch, Feed string
	// Link is that of the last bundle: applied at head office, or packed at a branch. It is zero before the first.
	control.Link
	// Waiting counts the bundles in the buffer, or in the outbox.
	Waiting int
}

// Standings lists each branch of each gathered feed, and each feed that this office ships.
func (o Office) Standings(ctx context.Context) (standings []Standing, err error) {
	states, err := o.Control.Feeds(ctx)
	add := func(s Standing, folder string) {
		if err == nil {
			var bundles []label
			bundles, err = bundlesIn(folder)
			s.Waiting = len(slices.DeleteFunc(bundles, func(bundle label) bool { return bundle.feed != s.Feed }))
			standings = append(standings, s)
		}
	}
	for _, feed := range o.Project.Feeds {
		snapshot := states[feed.Name].Snapshot
		for _, branch := range feed.Source.Branches {
			add(Standing{Branch: branch, Feed: feed.Name, Link: snapshot.Received[branch]}, o.folder(buffer, branch))
		}
		own := (Standing{Branch: o.Project.Branch, Feed: feed.Name})
		if o.Project.Ships(feed) {
			if snapshot.Shipped != nil {
				own.Link = snapshot.Shipped.Link
			}
			add(own, o.folder(outbox))
		}
	}
	return standings, err
}

// Missing names the branches that have not called a day complete in all their feeds.
func (o Office) Missing(standings []Standing, day string) []string {
	return slices.DeleteFunc(slices.Clone(o.Project.Branches.Names), func(branch string) bool {
		return !slices.ContainsFunc(standings, func(s Standing) bool { return s.Branch == branch && s.Through < day })
	})
}

// WithoutRows names each feed, with its branch, that has told head office of no rows for a day.
func (o Office) WithoutRows(standings []Standing, day string) (names []string) {
	for _, s := range standings {
		if s.Empty == day && slices.Contains(o.Project.Branches.Names, s.Branch) {
			names = append(names, s.Feed+" of "+s.Branch)
		}
	}
	return names
}

// IncompleteDays lists the days that a job gave up waiting for, with the branches that are missing still.
func (o Office) IncompleteDays(ctx context.Context) ([]control.IncompleteDay, error) {
	standings, err := o.Standings(ctx)
	if err != nil {
		return nil, err
	}
	days, err := o.Control.IncompleteDays(ctx)
	for i, day := range days {
		still := o.Missing(standings, day.Day)
		days[i].Missing = slices.DeleteFunc(day.Missing, func(branch string) bool { return !slices.Contains(still, branch) })
	}
	return slices.DeleteFunc(days, func(day control.IncompleteDay) bool { return len(day.Missing) == 0 }), err
}
