package catalogue

import (
	"slices"

	"github.com/decant-etl/decant/internal/project"
)

// Asset is a node of the graph that leads from the feeds and dictionaries through the models to the KPIs.
type Asset struct {
	Kind  string   `json:"kind" enum:"feed,dictionary,model,kpi"`
	Name  string   `json:"name"`
	Reads []string `json:"reads" nullable:"false" doc:"The feeds, dictionaries and models that it reads or looks up."`
}

// Kind is feed, dictionary or model.
func (f *Feed) Kind() string {
	switch {
	case f.Model != nil:
		return "model"
	case f.Dictionary:
		return "dictionary"
	}
	return "feed"
}

// graphOf lists each asset after those that it reads.
func (c *Catalogue) graphOf(feeds []*project.Feed, kpis []*project.KPI) []Asset {
	graph := []Asset{}
	add := func(kind, name string, reads []*project.Feed) {
		asset := Asset{kind, name, []string{}}
		for _, other := range reads {
			if slices.Contains(feeds, other) && (other.Name != name || kind == "kpi") {
				asset.Reads = with(asset.Reads, other.Name)
			}
		}
		graph = append(graph, asset)
	}
	for _, feed := range feeds {
		add(c.Feed(feed.Name).Kind(), feed.Name, slices.Concat(feed.Inputs(), feed.Needs()))
	}
	for _, k := range kpis {
		add("kpi", k.Name, k.Reads())
	}
	return graph
}

// Around is the part of the graph that leads to a feed, or from it.
func (c *Catalogue) Around(name string) []Asset {
	before, after := map[string]bool{name: true}, map[string]bool{name: true}
	for _, asset := range slices.Backward(c.Graph) {
		for _, read := range asset.Reads {
			before[read] = before[read] || asset.Kind != "kpi" && before[asset.Name]
		}
	}
	var part []Asset
	for _, asset := range c.Graph {
		follows := slices.ContainsFunc(asset.Reads, func(read string) bool { return after[read] })
		if asset.Kind != "kpi" && follows {
			after[asset.Name] = true
		}
		if follows || asset.Kind != "kpi" && before[asset.Name] {
			part = append(part, asset)
		}
	}
	return part
}
