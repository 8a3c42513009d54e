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
	for _, feed := range feeds {
		c.linkOnwards(feed)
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
		for _, d := range k.Dimensions {
			if tree := d.Hierarchy; tree != nil {
				for _, column := range []string{tree.Key[0], tree.Parent} {
					c.trace(Place{tree.Name, column}, k.Name, &Figure{}, map[Place]bool{})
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

// column finds one, or gives nil, as for a dictionary that is out of the reader's reach.
func (c *Catalogue) column(at Place) *Column {
	if feed := c.Feed(at.Feed); feed != nil {
		return feed.Column(at.Column)
	}
	return nil
}

// linkOnwards notes a feed's columns on those that they are taken from, computed from or matched with.
func (c *Catalogue) linkOnwards(feed *project.Feed) {
	link := func(from Place, into string) {
		if column := c.column(from); column != nil {
			column.Into = with(column.Into, Place{feed.Name, into})
		}
	}
	for _, lookup := range feed.Lookups {
		for _, pair := range lookup.Match {
			link(Place{lookup.Dictionary.Name, pair.Theirs}, pair.Ours)
		}
	}
	for _, column := range c.Feed(feed.Name).Columns {
		if column.Lookup != nil {
			link(*column.Lookup, column.Name)
		}
		for _, input := range column.Inputs {
			link(input, column.Name)
		}
	}
}

// trace follows a column back to the source, and notes on each column of the way that the KPI reads it.
func (c *Catalogue) trace(at Place, kpi string, term *Figure, seen map[Place]bool) {
	column := c.column(at)
	if seen[at] || column == nil {
		return
	}
	seen[at] = true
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
	if column.Lookup != nil { // a figure's sources are those of its rows, and not a dictionary's
		c.trace(*column.Lookup, kpi, &Figure{}, map[Place]bool{})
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
