package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/operate/alerts"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).alertsCommand) }

func (a *cli) alertsCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use: "alerts", Short: "List the periods and groups in which a KPI is past an alert's threshold", Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			asked, err := days.ParseRange(from, to)
			if err != nil {
				return err
			}
			kpis := slices.DeleteFunc(slices.Clone(a.project.KPIs), func(k *project.KPI) bool { return len(k.Alerts) == 0 })
			var read []*project.Feed
			for _, k := range kpis {
				read = append(read, a.project.Consulted(k)...)
			}
			if len(kpis) == 0 {
				a.say("alert.none_defined")
			} else if err := a.app.Loader.TellStale(ctx, read...); err != nil {
				return err
			}
			raised, err := a.app.Alerts.List(ctx, kpis, asked, nil)
			if err != nil {
				return err
			}
			return a.show(alerts.Table(raised), dimensionsOf(kpis)...)
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "the first `day`; by default each alert's last 48 periods are listed")
	cmd.Flags().StringVar(&to, "to", "", "the last `day`")
	return cmd
}

func dimensionsOf(kpis []*project.KPI) (names []string) {
	for _, k := range kpis {
		for _, dimension := range k.Dimensions {
			names = append(names, dimension.Name)
		}
	}
	return names
}
