package draft

import (
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// daily tells whether each of a feed's rows is of one day.
func daily(f *project.Feed) bool { return f.Time != "" && !f.Dictionary && f.Load != project.SCD2 }

// Subject is the feed of this name or, without one, the likeliest to start a definition from. It is nil if there is none.
func Subject(p *project.Project, name string) *project.Feed {
	for _, fits := range []func(*project.Feed) bool{func(f *project.Feed) bool { return f.Name == name }, daily, func(*project.Feed) bool { return true }} {
		if at := slices.IndexFunc(p.Feeds, fits); at >= 0 {
			return p.Feeds[at]
		}
	}
	return nil
}

// Model gives the query and the settings of a first model, which counts a feed's rows.
func Model(feed *project.Feed) (query, settings string) {
	if feed == nil {
		return "SELECT 1 AS one\n", ""
	} else if !daily(feed) {
		return fmt.Sprintf("SELECT count() AS row_count\nFROM %s\n", warehouse.Name(feed.Name)), ""
	}
	query = fmt.Sprintf("SELECT toDate32(%s) AS day, count() AS row_count\nFROM %s\nGROUP BY day\n", warehouse.Name(feed.Time), warehouse.Name(feed.Name))
	return query, fmt.Sprintf("time: day\nkey: [day]\nincremental: {%q: 0d}\n", feed.Name)
}
