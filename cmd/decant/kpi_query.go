package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

// kpiOutput says what becomes of an answer.
type kpiOutput struct {
	explain bool
	format  string
	file    outFile
}

func (a *cli) kpiQueryCommand() *cobra.Command {
	var request kpi.Request
	var output kpiOutput
	cmd := &cobra.Command{
		Use:   "query NAME",
		Short: "Compute a KPI by dimensions and periods",
		Example: `  decant kpi query discharge --by district --grain month --period last_12_months --compare yoy,pop
  decant kpi query discharge --by restaurant_id --sort -over_share --top 10 --out worst.xlsx`,
		Args: cobra.ExactArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error { return a.queryKPI(ctx, args[0], request, output) }),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&request.Measures, "measures", nil, "the `measures` to give (default: all)")
	flags.StringSliceVar(&request.By, "by", nil, "the `dimensions` to split by")
	flags.StringVar(&request.Grain, "grain", "", "the `period` of a row: "+strings.Join(project.Grains, ", "))
	flags.StringVar(&request.From, "from", "", "the first `day`")
	flags.StringVar(&request.To, "to", "", "the last `day`")
	flags.StringVar(&request.Period, "period", "", "a `name` in place of --from and --to, such as yesterday, this_year, last_month or last_30_days")
	flags.StringArrayVar(&request.Where, "where", nil, "keep rows with `dimension=value`; may be repeated")
	flags.StringSliceVar(&request.Compare, "compare", nil, "add `comparisons`: yoy, pop, ytd, ytd_yoy, year_start, rank, share")
	flags.IntVar(&request.Moving, "moving", 0, "add each measure over the last `N` periods")
	flags.StringVar(&request.Rollup, "rollup", "", "split by this `dimension`, each value with all below it in its hierarchy")
	flags.IntVar(&request.Depth, "depth", 0, "keep one `level` of --rollup; 1 is the top")
	flags.BoolVar(&request.Subtotals, "subtotals", false, "add subtotals and a total")
	flags.BoolVar(&request.Fill, "fill", false, "give a row also for a period without data")
	flags.StringSliceVar(&request.Sort, "sort", nil, "sort each period by these `columns`; -NAME is descending")
	flags.IntVar(&request.Top, "top", 0, "keep the first `N` rows of each period (default order: the first measure, descending)")
	flags.BoolVar(&output.explain, "explain", false, "show the SQL in place of the answer")
	flags.StringVar(&output.format, "format", "", "write this `format` to standard output: "+strings.Join(export.Formats, ", "))
	output.file.addFlags(flags)
	cmd.MarkFlagsMutuallyExclusive("explain", "format", "out")
	return cmd
}

func (a *cli) queryKPI(ctx context.Context, name string, request kpi.Request, output kpiOutput) error {
	k, err := a.project.KPI(name)
	if err != nil {
		return err
	}
	if a.json && output.format != "" {
		return project.Usage("command.json_and_format")
	}
	if output.format != "" && !slices.Contains(export.Formats, output.format) {
		return project.Usage("command.format_unknown", "format", output.format, "formats", strings.Join(export.Formats, ", "))
	}
	if err := a.app.Loader.TellStale(ctx, a.project.Consulted(k)...); err != nil {
		return err
	}
	answer, err := a.app.KPIs.QueryMarked(ctx, k, request, a.notice)
	switch {
	case err != nil:
		return err
	case output.explain:
		return a.showSQL(answer.SQL)
	case output.file.given():
		return a.save(output.file, answer.Write)
	case output.format != "":
		return export.Write(output.format, a.stdout, answer.Write)
	case !a.json:
		dropIfEmpty(answer.Table, project.PartialColumn)
	}
	return a.showData(answer.Table)
}

func (a *cli) showSQL(statements []string) error {
	table := &export.Table{Columns: export.Columns("sql")}
	for _, statement := range statements {
		table.Add(export.Text(statement))
		a.printLines(statement)
		a.printf("")
	}
	if a.json {
		return a.show(table)
	}
	return nil
}
