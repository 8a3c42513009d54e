// Package catalogue says what a project's feeds, models and KPIs mean, and where each column and figure comes from.
package catalogue

import (
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// Catalogue is made of a project's files, and of what the stores know of its models.
type Catalogue struct {
	Project string     `json:"project"`
	Feeds   []Feed     `json:"feeds" doc:"The feeds and models, and then the dictionaries."`
	KPIs    []KPIEntry `json:"kpis"`
	Graph   []Asset    `json:"graph" doc:"Each comes after those that it reads."`
}

// Of describes some of a project's feeds and KPIs. The feeds must be in the project's order, and take in all that the KPIs read.
func Of(p *project.Project, feeds []*project.Feed, kpis []*project.KPI, models Models) *Catalogue {
	c := &Catalogue{Project: p.Name, Feeds: []Feed{}, KPIs: []KPIEntry{}}
	for _, dictionaries := range []bool{false, true} {
		for _, feed := range feeds {
			if feed.Dictionary != dictionaries {
				continue
			}
			described := feedOf(feed)
			if feed.Model != nil {
				models.describe(&described, feed, feeds)
			}
			c.Feeds = append(c.Feeds, described)
		}
	}
	for _, k := range kpis {
		described := kpiOf(k)
		for _, terms := range [][]Figure{described.Measures, described.Dimensions} {
			for i := range terms {
				for _, column := range terms[i].Columns {
					c.trace(column, k.Name, &terms[i], map[Place]bool{})
				}
			}
		}
		c.KPIs = append(c.KPIs, described)
	}
	c.Graph = c.graphOf(feeds, kpis)
	return c
}

// Feed finds a feed, a dictionary or a model, or gives nil.
func (c *Catalogue) Feed(name string) *Feed {
	if at := slices.IndexFunc(c.Feeds, func(f Feed) bool { return f.Name == name }); at >= 0 {
		return &c.Feeds[at]
	}
	return nil
}

// trace follows a column back to the source, and notes on each column of the way that the KPI reads it.
func (c *Catalogue) trace(at Place, kpi string, term *Figure, seen map[Place]bool) {
	if seen[at] {
		return
	}
	seen[at] = true
	column := c.Feed(at.Feed).Column(at.Column)
	column.KPIs = with(column.KPIs, kpi)
	for _, name := range column.From {
		term.Sources = with(term.Sources, Place{at.Feed, name})
	}
	for _, name := range column.Uses {
		c.trace(Place{at.Feed, name}, kpi, term, seen)
	}
	for _, input := range column.Inputs {
		c.trace(input, kpi, term, seen)
	}
}

// with adds those items that a list lacks.
func with[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Place is a column of a feed, or of that feed's source.
type Place struct {
	Feed   string `json:"feed"`
	Column string `json:"column"`
}

// columnsAmong keeps the names that are columns of the feed, once each.
func columnsAmong(feed *project.Feed, names []string) (columns []string) {
	for _, name := range names {
		if _, err := feed.Field(name); err == nil {
			columns = with(columns, name)
		}
	}
	return columns
}
