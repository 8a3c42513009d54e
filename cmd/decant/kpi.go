package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).kpiCommand) }

func (a *cli) kpiCommand() *cobra.Command {
	return group("kpi", "List, query and test KPIs", a.kpiListCommand(), a.kpiQueryCommand(), a.kpiTestCommand(), a.kpiHistoryCommand(), a.kpiRebuildCommand(),
		a.kpiSupersetCommand())
}

func (a *cli) kpiListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the KPIs with their dimensions and measures",
		Args:  cobra.NoArgs,
		RunE: a.withProject(func(context.Context, []string) error {
			table := &export.Table{Columns: export.Columns("name", "label", "feed", "component", "dimensions", "measures")}
			for _, k := range a.project.KPIs {
				var component string
				var dimensions, measures []string
				if c := k.Component(); c != nil {
					component = fmt.Sprintf("%s@%d", c.Name, c.Version)
				}
				for _, dimension := range k.Dimensions {
					dimensions = append(dimensions, dimension.Name)
				}
				for _, measure := range k.Measures {
					if !measure.Hidden {
						measures = append(measures, measure.Name)
					}
				}
				table.Add(export.Text(k.Name), export.TextOrNull(k.Label), export.Text(k.Feed.Name), export.TextOrNull(component),
					export.List(dimensions), export.List(measures))
			}
			return a.show(table)
		}),
	}
}

func (a *cli) kpiRebuildCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild [NAME...]",
		Short: "Compute the rollups of these KPIs' feeds, or of all, anew from DW's rows",
		RunE: a.opened(func(ctx context.Context, names []string) error {
			kpis, err := a.namedKPIs(names)
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("rebuilt")}
			for _, feed := range a.project.Feeds {
				if !slices.ContainsFunc(kpis, func(k *project.KPI) bool { return k.Feed == feed }) {
					continue
				}
				if err := a.app.Loader.Feeds.RebuildParticipants(ctx, feed); err != nil {
					return err
				}
				table.Add(export.Text(feed.Name))
			}
			return a.show(table)
		}),
	}
}

// namedKPIs finds KPIs by name, or gives all when none is named.
func (a *cli) namedKPIs(names []string) (kpis []*project.KPI, err error) {
	if len(names) == 0 {
		return a.project.KPIs, nil
	}
	kpis = make([]*project.KPI, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		kpis[i], err = a.project.KPI(names[i])
	}
	return kpis, err
}
