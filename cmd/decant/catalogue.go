package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/catalogue"
)

func init() { register((*cli).catalogueCommand) }

func (a *cli) catalogueCommand() *cobra.Command {
	return &cobra.Command{
		Use: "catalogue", Short: "List every source, column, rule and measure, with its meaning and where it comes from", Args: cobra.NoArgs,
		RunE: a.withProject(func(context.Context, []string) error {
			all := catalogue.Of(a.project, a.project.Feeds, a.project.KPIs)
			if !a.json {
				return a.show(catalogueTable(all))
			}
			feeds, _ := json.Marshal(all.Feeds) // both are plain data
			kpis, _ := json.Marshal(all.KPIs)
			return a.show(&export.Table{Columns: export.Columns("project", "feeds", "kpis"), Rows: [][]export.Value{
				{export.Text(all.Project), {Kind: export.KindJSON, Text: string(feeds)}, {Kind: export.KindJSON, Text: string(kpis)}},
			}})
		}),
	}
}

func catalogueTable(all *catalogue.Catalogue) *export.Table {
	table := &export.Table{Columns: export.Columns("kind", "name", "description", "from")}
	add := func(kind, name, description string, from ...string) {
		table.Add(export.Text(kind), export.Text(name), export.Text(description), export.Text(strings.TrimSpace(strings.Join(from, " "))))
	}
	for _, feed := range all.Feeds {
		add(map[bool]string{true: "dictionary", false: "feed"}[feed.Dictionary], feed.Name, feed.Description, feed.Source.Kind, feed.Source.Location)
		for _, column := range feed.Columns {
			from := strings.Join(column.From, ", ") + column.SQL
			if column.Lookup != nil {
				from = column.Lookup.Feed + "." + column.Lookup.Column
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
