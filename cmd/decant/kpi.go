package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

func init() { register((*app).kpiCommand) }

func (a *app) kpiCommand() *cobra.Command {
	return group("kpi", "List and query KPIs", a.kpiListCommand(), a.kpiQueryCommand())
}

func (a *app) kpiListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the KPIs with their dimensions and measures",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			p, err := project.Load(a.dir)
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("name", "label", "feed", "dimensions", "measures")}
			for _, k := range p.KPIs {
				var dimensions, measures []string
				for _, dimension := range k.Dimensions {
					dimensions = append(dimensions, dimension.Name)
				}
				for _, measure := range k.Measures {
					measures = append(measures, measure.Name)
				}
				table.Add(export.Text(k.Name), export.TextOrNull(k.Label), export.Text(k.Feed.Name), export.List(dimensions), export.List(measures))
			}
			return a.show(table)
		},
	}
}

func (a *app) kpiQueryCommand() *cobra.Command {
	var request kpi.Request
	cmd := &cobra.Command{
		Use:     "query NAME",
		Short:   "Compute a KPI by dimensions and periods",
		Example: "  decant kpi query discharge --by district --grain month --from 2024-01-01",
		Args:    cobra.ExactArgs(1),
		RunE:    a.opened(func(ctx context.Context, args []string) error { return a.showKPI(ctx, args[0], request) }),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&request.Measures, "measures", nil, "the `measures` to give (default: all)")
	flags.StringSliceVar(&request.By, "by", nil, "the `dimensions` to split by")
	flags.StringVar(&request.Grain, "grain", "", "the `period` of a row: day, week, month, quarter or year")
	flags.StringVar(&request.From, "from", "", "the first `day`")
	flags.StringVar(&request.To, "to", "", "the last `day`")
	flags.StringArrayVar(&request.Where, "where", nil, "keep rows with `dimension=value`; may be repeated")
	return cmd
}

func (a *app) showKPI(ctx context.Context, name string, request kpi.Request) error {
	k, err := a.project.KPI(name)
	if err != nil {
		return err
	}
	answer, err := a.kpis.Query(ctx, k, request)
	if err != nil {
		return err
	}
	return a.show(answer)
}
