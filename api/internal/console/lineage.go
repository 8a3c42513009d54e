package console

import (
	"slices"

	"github.com/decant-etl/decant/internal/operate/catalogue"
)

// lineage gathers the nodes that lead to a KPI, each after those that it comes from.
type lineage struct {
	r     *request
	all   *catalogue.Catalogue
	nodes []*node
}

func (l *lineage) has(id string) bool {
	return slices.ContainsFunc(l.nodes, func(n *node) bool { return n.id == id })
}

// column adds one of DW's columns with all that it is made from, and gives its id.
func (l *lineage) column(at catalogue.Place) string {
	id := at.Feed + "/" + at.Column
	if l.has(id) {
		return id
	}
	c := l.all.Feed(at.Feed).Column(at.Column)
	n := &node{id: id, Name: c.Name, Note: at.Feed, Tone: busy, Link: "/catalogue/feeds/" + at.Feed + "#column-" + c.Name}
	if c.Lookup != nil {
		n.Note = l.r.t("from %v", c.Lookup.Feed)
	} else if c.SQL != "" {
		n.Note = l.r.t("derived")
	}
	for _, name := range c.From {
		source := at.Feed + " source/" + name
		n.after = append(n.after, source)
		if !l.has(source) {
			l.nodes = append(l.nodes, &node{id: source, Name: name, Note: l.r.t("Source column"), Tone: quiet})
		}
	}
	for _, name := range c.Uses {
		n.after = append(n.after, l.column(catalogue.Place{Feed: at.Feed, Column: name}))
	}
	for _, input := range c.Inputs {
		n.after = append(n.after, l.column(input))
	}
	l.nodes = append(l.nodes, n)
	return id
}

// assetGraph draws feeds, models and KPIs, each after those that it reads.
func (r *request) assetGraph(all *catalogue.Catalogue, assets []catalogue.Asset) *graph {
	nodes := make([]*node, len(assets))
	for i, asset := range assets {
		n := &node{id: asset.Name, after: asset.Reads, Name: asset.Name, Link: "/catalogue/feeds/" + asset.Name, Tone: quiet}
		switch feed := all.Feed(asset.Name); {
		case asset.Kind == "kpi": // it may have a feed's name
			n.id, n.last, n.Note, n.Tone, n.Link = "kpi/"+asset.Name, true, r.term("kpi"), good, "/catalogue/kpis/"+asset.Name
		case feed.Dictionary:
			n.Note = r.t("Dictionary")
		case feed.Model == nil:
			n.Note = r.term("feed") + " · " + r.term(feed.Source.Kind)
		case feed.Model.Stale:
			n.Note, n.Tone = r.term("model")+" · "+r.term("stale"), careful
		default:
			n.Note, n.Tone = r.term("model"), busy
		}
		nodes[i] = n
	}
	if len(nodes) == 0 {
		return nil
	}
	return layOut(r.t("From the sources to the KPIs"), nodes)
}
