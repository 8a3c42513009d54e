package report

import (
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
)

// showsPresent tells a section that can only show how things are now, and not how they were in its period: a query that names
// no day, or a snapshot whose place a later one takes. What it shows later does not make an earlier copy wrong.
func (e *edition) showsPresent(ctx context.Context, s *project.Section) (bool, error) {
	if s.Quality != nil {
		return false, nil
	} else if !s.SQL.Empty() && e.sqlOf(s) == s.SQL.Text {
		return true, nil
	}
	for _, feed := range e.Project.Sources(s.Feeds) {
		ownDays := feed.Time != "" && !slices.ContainsFunc(feed.Columns, func(c *project.Column) bool { return c.Name == feed.Time && c.IsDate() })
		if ownDays || feed.ComesAlong() || !feed.Load.Whole() && feed.Load != project.Merge {
			continue
		} else if !feed.ByDate() {
			return true, nil
		} else if slices.Contains(feed.Key, feed.Time) { // each day's rows stay
			continue
		}
		files, err := e.Stores.Control.DatedFiles(ctx, feed, 0)
		if err != nil || days.NewRecord(feed, files, nil, nil).LoadedAfter(e.date) {
			return true, err
		}
	}
	return false, nil
}
