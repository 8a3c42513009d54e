package draft

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// Model gives the query and the settings of a first model, which counts the rows of one of the project's feeds.
func Model(p *project.Project) (query, settings string) {
	daily := func(f *project.Feed) bool { return f.Time != "" && !f.Dictionary && f.Load != project.SCD2 }
	if at := slices.IndexFunc(p.Feeds, daily); at >= 0 {
		feed := p.Feeds[at]
		query = fmt.Sprintf("SELECT toDate32(%s) AS day, count() AS row_count\nFROM %s\nGROUP BY day\n", warehouse.Name(feed.Time), warehouse.Name(feed.Name))
		return query, fmt.Sprintf("time: day\nkey: [day]\nincremental: {%q: 0d}\n", feed.Name)
	} else if len(p.Feeds) > 0 {
		return fmt.Sprintf("SELECT count() AS row_count\nFROM %s\n", warehouse.Name(p.Feeds[0].Name)), ""
	}
	return "SELECT 1 AS one\n", ""
}
