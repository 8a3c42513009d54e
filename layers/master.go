package layers

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// errInVain ends a retry that nobody asked for and that would change nothing.
var errInVain = errors.New("every row is rejected again")

// retryUnmatched replays the rows that lacked a master, if that has changed since they were last tried.
// It comes before anything new is read, so that the rows keep their order.
func (in *intake) retryUnmatched(ctx context.Context) error {
	marks := map[string]uint32{}
	var rules []string
	for _, lookup := range in.feed.Lookups {
		if lookup.Missing == project.MissingRetry {
			marks[lookup.Name], rules = in.plan.dictionaries[lookup.Name], append(rules, lookupRule(lookup))
		}
	}
	// A dictionary is read again whenever what it looks up has changed.
	if len(marks) == 0 || maps.Equal(marks, in.snapshot().RetriedAt) || in.feed.Dictionary || in.rehearsal != nil {
		return nil
	}
	batches, err := in.retry(ctx, fmt.Sprintf("class = '%s' AND arrayExists(_problem -> _problem.2 IN (%s), problems)",
		classUnmatched, joinEach(rules, warehouse.Text)), true)
	in.batches = append(in.batches, batches...)
	if err != nil || len(batches) > 0 && troubled(batches[0]) {
		return err
	}
	snapshot := in.snapshot()
	snapshot.RetriedAt = marks
	return in.save(ctx, snapshot)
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
