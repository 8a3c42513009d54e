package console

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/catalogue"
	"github.com/decant-etl/decant/internal/service"
)

func showCatalogue(r *request) error {
	all, err := r.user.KPIs.Catalogue()
	if err != nil {
		return err
	} else if !r.query.Has("format") {
		return r.show("catalogue", all)
	} else if err := r.user.Audit(r.ctx, "export catalogue", "", ""); err != nil {
		return err
	}
	return sendJSON(r, "catalogue", all)
}

func showCatalogueFeed(r *request) error {
	all, err := r.user.KPIs.Catalogue()
	if err != nil {
		return err
	}
	feed := all.Feed(r.gin.Param("name"))
	if feed == nil {
		return service.AsNotFound(message.Plain(r.t("Your catalogue has no such entry.")))
	}
	return r.show("catalogue_feed", struct {
		*catalogue.Feed
		File string
	}{feed, r.fileOf(map[bool]string{true: "dictionaries", false: "feeds"}[feed.Dictionary], feed.Name)})
}

func showCatalogueKPI(r *request) error {
	all, err := r.user.KPIs.Catalogue()
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all.KPIs, func(k catalogue.KPIEntry) bool { return k.Name == r.gin.Param("name") })
	if at < 0 {
		return service.AsNotFound(message.Plain(r.t("Your catalogue has no such entry.")))
	}
	k, l := all.KPIs[at], lineage{r: r, all: all}
	for i, term := range slices.Concat(k.Measures, k.Dimensions) {
		if r.query.Has("term") && r.query.Get("term") != term.Name {
			continue
		}
		n := &node{id: term.Name, last: true, Name: term.Label, Note: r.t("Measure"), Tone: good, Link: r.link("term", term.Name)}
		if i >= len(k.Measures) {
			n.Note = r.t("Dimension")
		}
		for _, column := range term.Columns {
			n.after = append(n.after, l.column(column))
		}
		l.nodes = append(l.nodes, n)
	}
	return r.show("catalogue_kpi", struct {
		catalogue.KPIEntry
		Lineage *graph
	}{k, layOut(r.t("Lineage from source column to KPI"), l.nodes)})
}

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
	l.nodes = append(l.nodes, n)
	return id
}
