package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/catalogue"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).catalogueCommand) }

func (a *cli) catalogueCommand() *cobra.Command {
	return &cobra.Command{
		Use: "catalogue", Short: "List every source, model, column, rule and measure, with its meaning and where it comes from", Args: cobra.NoArgs,
		RunE: a.withProject(func(ctx context.Context, _ []string) error {
			models, err := a.cataloguedModels(ctx)
			if err != nil {
				return err
			}
			all := catalogue.Of(a.project, a.project.Feeds, a.project.KPIs, models)
			if !a.json {
				for _, feed := range a.project.Models() {
					if detail := models.Standings[feed].Detail; detail != "" {
						a.notice(detail)
					}
				}
				return a.show(catalogueTable(all))
			}
			feeds, _ := json.Marshal(all.Feeds) // all are plain data
			kpis, _ := json.Marshal(all.KPIs)
			graph, _ := json.Marshal(all.Graph)
			return a.show(&export.Table{Columns: export.Columns("project", "feeds", "kpis", "graph"), Rows: [][]export.Value{
				{export.Text(all.Project), {Kind: export.KindJSON, Text: string(feeds)}, {Kind: export.KindJSON, Text: string(kpis)}, {Kind: export.KindJSON, Text: string(graph)}},
			}})
		}),
	}
}

// cataloguedModels asks the stores, which are open only for a project that has models.
func (a *cli) cataloguedModels(ctx context.Context) (models catalogue.Models, err error) {
	if a.app == nil {
		return models, nil
	}
	standings, err := a.app.Loader.Standings(ctx)
	if err != nil {
		return models, err
	}
	models.Standings = map[*project.Feed]catalogue.Standing{}
	for _, standing := range standings {
		models.Standings[standing.Model] = catalogue.Standing{Stale: standing.Stale(), Detail: standing.Remark()}
	}
	models.Lineages, err = catalogue.Trace(ctx, a.project, a.app.Loader.Models())
	return models, err
}

func catalogueTable(all *catalogue.Catalogue) *export.Table {
	table := &export.Table{Columns: export.Columns("kind", "name", "description", "from")}
	add := func(kind, name, description string, from ...string) {
		table.Add(export.Text(kind), export.Text(name), export.Text(description), export.Text(strings.TrimSpace(strings.Join(from, " "))))
	}
	for _, feed := range all.Feeds {
		if feed.Model == nil {
			add(feed.Kind(), feed.Name, feed.Description, feed.Source.Kind, feed.Source.Location)
		} else {
			add(feed.Kind(), feed.Name, feed.Description, strings.Join(feed.Model.Inputs, ", "))
		}
		for _, column := range feed.Columns {
			from := strings.Join(column.From, ", ") + column.SQL + spellPlaces(column.Inputs...)
			if column.Lookup != nil {
				from = spellPlaces(*column.Lookup)
			}
			add("column", feed.Name+"."+column.Name, column.Description, from)
		}
		for _, rule := range feed.Rules {
			add("rule", feed.Name+"."+rule.Name, rule.Description, rule.Check)
		}
	}
	for _, k := range all.KPIs {
		add("kpi", k.Name, k.Description, k.Feed)
		for _, m := range k.Measures {
			var sources []string
			for _, source := range m.Sources {
				sources = append(sources, source.Column)
			}
			add("measure", k.Name+"."+m.Name, m.Description, strings.Join(sources, ", "))
		}
	}
	return table
}

func spellPlaces(places ...catalogue.Place) string {
	var names []string
	for _, place := range places {
		names = append(names, place.Feed+"."+place.Column)
	}
	return strings.Join(names, ", ")
}
