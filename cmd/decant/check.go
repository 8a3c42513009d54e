package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/conform"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).checkCommand) }

func (a *cli) checkCommand() *cobra.Command {
	var options conform.Options
	var out, capture string
	var history uint16
	cmd := &cobra.Command{
		Use: "check [NAME...]", Short: "Compare a source database with its standard, or audit stored rows and fix them",
		RunE: a.opened(func(ctx context.Context, names []string) error {
			switch {
			case (capture != "" || history > 0 || options.Period != "") && len(names) != 1:
				return project.Usage("check.flags_need_one")
			case out != "" && !slices.Contains(export.Formats, export.FormatOf(out)):
				return project.Usage("check.out_invalid")
			case capture != "":
				return a.captureStandard(ctx, names[0], capture)
			case history > 0:
				results, err := a.stores.Control.CheckResults(ctx, names[0], int(history))
				return errors.Join(err, a.show(conform.ResultTable(results, a.project.Zone)))
			case len(names) == 0:
				names = a.project.CheckNames()
			}
			if a.project.NeedsApproval(project.ApproveCorrection) && a.loggingIn() {
				requests, err := a.requests(ctx, true)
				if err != nil {
					return err
				}
				options.Ask = requests.AskFix
			} else if a.as != "" {
				return project.Usage("approval.not_needed")
			}
			return a.check(ctx, names, options, out)
		}),
	}
	cmd.Flags().StringVar(&options.Period, "period", "", "audit only the period of this `name`")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "find the faulty rows, and apply no fix")
	cmd.Flags().StringVar(&out, "out", "", "write all differences to this `file`: .csv, .json or .xlsx")
	cmd.Flags().StringVar(&capture, "capture", "", "write the check, with the tables of this `connection` as its standard")
	cmd.Flags().Uint16Var(&history, "history", 0, "list the last `N` results, and run nothing")
	return a.personal(cmd)
}

func (a *cli) captureStandard(ctx context.Context, name, connection string) error {
	file := "checks/" + name + ".yaml"
	if err := project.CheckFilePath(file); err != nil {
		return err
	}
	text, tables, err := conform.Capture(ctx, a.project, connection)
	if err == nil {
		err = writeNew(filepath.Join(a.dir, file), text)
	}
	if err == nil {
		a.say("check.captured", "file", file, "tables", tables)
	}
	return err
}

func (a *cli) check(ctx context.Context, names []string, options conform.Options, out string) (failures error) {
	if len(names) == 0 {
		return project.Usage("check.none")
	}
	var results []*control.CheckResult
	var differences []conform.Difference
	for _, name := range names {
		report, err := a.app.Checker.Run(ctx, name, options)
		if report != nil {
			results, differences, err = append(results, report.Results...), append(differences, report.Differences...), cmp.Or(err, report.Err())
		}
		failures = errors.Join(failures, err)
	}
	failures = errors.Join(failures, a.show(conform.ResultTable(results, a.project.Zone)))
	if out != "" {
		return errors.Join(failures, conform.DifferenceTable(differences).Save(a.inProject(out)))
	} else if len(differences) == 0 || a.json {
		return failures
	}
	a.printf("")
	if len(differences) > screenRows {
		defer a.say("check.more_differences", "differences", len(differences))
	}
	return errors.Join(failures, a.show(conform.DifferenceTable(differences[:min(screenRows, len(differences))])))
}
