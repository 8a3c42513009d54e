package kpi

import (
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
)

// refuseForeignHashes fails if a query would compare hashes across branches, some of which made theirs under a key of their own.
func (r *reading) refuseForeignHashes(q *query) error {
	oneBranch := func(f *filter) bool { return f.dimension.Name == project.BranchColumn && len(f.values) == 1 }
	if slices.ContainsFunc(q.filters, oneBranch) || slices.Contains(namesOf(q.by), project.BranchColumn) && len(q.levels()) == 1 {
		return nil
	}
	for _, l := range q.leaves() {
		a, compared := l.aggregate, namesOf(q.by)
		switch a.kind {
		case project.Distinct:
			compared = append(compared, a.measure.Field.Name)
		case project.Last:
			compared = append(compared, a.measure.Per...)
		}
		feed, s := a.plan.Feed, r.views[a.plan.Feed].snapshot
		if at, foreign := slices.IndexFunc(compared, feed.Hashed), r.loader.Feeds.Reader.Secrets.ForeignHashes(feed, s); at >= 0 && len(foreign) > 0 && len(s.Received) > 1 {
			return project.Usage("kpi.hashes_incomparable", "column", compared[at], "branches", strings.Join(foreign, ", "), "advice", feedtable.Rehash)
		}
	}
	return nil
}
