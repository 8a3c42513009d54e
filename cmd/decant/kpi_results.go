package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

const junitUsage = "also write the results to this `file`, as JUnit XML"

func (a *cli) kpiTestCommand() *cobra.Command {
	var junit string
	cmd := &cobra.Command{
		Use:   "test [NAME...]",
		Short: "Run all tests of these KPIs, or of every KPI",
		RunE: a.opened(func(ctx context.Context, names []string) error {
			kpis, err := a.namedKPIs(names)
			if err != nil {
				return err
			}
			results, err := a.app.KPIs.Test(ctx, kpis...)
			if err != nil {
				return err
			}
			return a.reportTests("kpi", results, junit)
		}),
	}
	cmd.Flags().StringVar(&junit, "junit", "", junitUsage)
	return cmd
}

func (a *cli) kpiHistoryCommand() *cobra.Command {
	var junit string
	var onlyFailed bool
	var last uint32
	cmd := &cobra.Command{
		Use:   "history [NAME]",
		Short: "List earlier results of KPI tests, from gates and from `kpi test`",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.opened(func(ctx context.Context, names []string) error {
			if _, err := a.namedKPIs(names); err != nil {
				return err
			}
			results, err := a.stores.Control.KPITests(ctx, append(names, "")[0], onlyFailed, int64(last))
			if err != nil {
				return err
			}
			return a.showTests("kpi", results, true, junit)
		}),
	}
	cmd.Flags().BoolVar(&onlyFailed, "failed", false, "list only the tests that failed")
	cmd.Flags().Uint32Var(&last, "last", screenRows, "list the last `N` results; 0 for all")
	cmd.Flags().StringVar(&junit, "junit", "", junitUsage)
	return cmd
}

// reportTests shows the results of tests that have just run, and fails the command if one failed.
func (a *cli) reportTests(subject string, results []*control.KPITest, junit string) error {
	if err := a.showTests(subject, results, false, junit); err != nil {
		return err
	}
	failed := 0
	for _, result := range results {
		failed += min(1, len(result.Failures))
	}
	if failed > 0 {
		return message.Error("kpitest.some_failed", "failed", failed, "total", len(results))
	}
	return nil
}

// showTests gives people the failures under the table, and programs in it.
func (a *cli) showTests(subject string, results []*control.KPITest, dated bool, junit string) error {
	table := &export.Table{Columns: export.Columns(subject, "test", "status", "checked", "seconds", "ran_at", "batch", "failures")}
	var cases []export.TestCase
	for _, r := range results {
		status := "passed"
		if len(r.Failures) > 0 {
			status = "failed"
		}
		table.Add(export.Text(r.KPI), export.Text(r.Test), export.Text(status), export.Int(r.Checked), export.Number(fmt.Sprintf("%.3f", r.Seconds)),
			a.moment(&r.RanAt), export.IntOrNull(r.Batch), export.List(r.Failures))
		cases = append(cases, export.TestCase{Suite: r.KPI, Name: r.Test, Seconds: r.Seconds, Failures: r.Failures})
	}
	if !a.json && dated {
		keepColumns(table, len(table.Columns)-1)
	} else if !a.json {
		keepColumns(table, len(table.Columns)-3)
	}
	if err := a.show(table); err != nil {
		return err
	}
	for _, r := range results {
		for _, failure := range r.Failures {
			a.printf("%s, %s: %s", r.KPI, r.Test, a.reword(failure))
		}
	}
	if junit == "" {
		return nil
	}
	return export.WriteFile(a.inProject(junit), func(out io.Writer) error { return export.WriteJUnit(out, cases) })
}
