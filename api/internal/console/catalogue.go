package console

import (
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/catalogue"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

func showCatalogue(r *request) error {
	all, err := r.user.KPIs.Catalogue(r.ctx)
	if err != nil {
		return err
	} else if !r.query.Has("format") {
		return r.show("catalogue", struct {
			*catalogue.Catalogue
			Picture *graph
		}{all, r.assetGraph(all, all.Graph)})
	} else if err := r.user.Audit(r.ctx, "export catalogue", "", ""); err != nil {
		return err
	}
	return sendJSON(r, "catalogue", all)
}

func showCatalogueFeed(r *request) error {
	all, err := r.user.KPIs.Catalogue(r.ctx)
	if err != nil {
		return err
	}
	feed := all.Feed(r.gin.Param("name"))
	if feed == nil {
		return service.AsNotFound(message.Plain(r.t("Your catalogue has no such entry.")))
	}
	folder := map[string]string{"feed": "feeds", "dictionary": "dictionaries", "model": project.ModelFolder}[feed.Kind()]
	return r.show("catalogue_feed", struct {
		*catalogue.Feed
		File    string
		Picture *graph
	}{feed, r.fileOf(folder, feed.Name), r.assetGraph(all, all.Around(feed.Name))})
}

func showCatalogueKPI(r *request) error {
	all, err := r.user.KPIs.Catalogue(r.ctx)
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
