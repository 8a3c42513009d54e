package main

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/operate/report"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).reportCommand) }

func (a *cli) reportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Make, send and list the copies of reports"}
	cmd.AddCommand(a.reportRunCommand(), a.reportListCommand())
	return cmd
}

func (a *cli) reportRunCommand() *cobra.Command {
	var options report.Options
	var out string
	cmd := &cobra.Command{
		Use: "run NAME", Short: "Write a report's workbooks, and send them", Args: cobra.ExactArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			r, err := a.project.Report(args[0])
			if err != nil {
				return err
			}
			options.Out, options.Send = a.inProject(out), options.Send || options.Again
			made, err := a.app.Reports.Run(ctx, r, options)
			if made == nil && err != nil {
				return err
			} else if made == nil {
				a.say("report.no_copies", "column", r.ForEach)
			}
			return errors.Join(a.showCopies(r, made, out), err)
		}),
	}
	cmd.Flags().StringVar(&options.Date, "date", "", "the business `day` (default: yesterday)")
	cmd.Flags().StringVar(&out, "out", "out", "the `folder` for the workbooks")
	cmd.Flags().BoolVar(&options.Send, "send", false, "send each copy to those who do not have it yet")
	cmd.Flags().BoolVar(&options.Again, "again", false, "send it also to those who have it")
	return cmd
}

func (a *cli) showCopies(r *project.Report, made []*report.Made, out string) error {
	table := &export.Table{Columns: export.Columns("report", "date", "for", "path", "revision", "incomplete", "sent_to")}
	for _, m := range made {
		if m.Unaddressed != nil {
			a.notice(m.Unaddressed.Error())
		}
		table.Add(export.Text(r.Name), export.Text(m.Date), export.TextOrNull(m.Code), export.Text(filepath.Join(out, filepath.Base(m.Path))),
			export.Int(m.Revision), export.Bool(m.Incomplete), a.recipients(m.SentTo))
	}
	if !a.json {
		dropIfEmpty(table, "sent_to")
	}
	return a.show(table)
}

func (a *cli) recipients(all []string) export.Value {
	if a.json {
		return export.List(all)
	}
	return export.TextOrNull(strings.Join(all, "; "))
}

func (a *cli) reportListCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use: "list [NAME]", Short: "List the copies that were made, who got them, and whether their figures have changed since", Args: cobra.MaximumNArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			wanted, err := days.ParseRange(from, to)
			reports := a.project.Reports
			if len(args) > 0 && err == nil {
				reports = make([]*project.Report, 1)
				reports[0], err = a.project.Report(args[0])
			}
			table := &export.Table{Columns: export.Columns("report", "date", "for", "revision", "made_at", "incomplete", "restated", "sent_to")}
			for i := 0; i < len(reports) && err == nil; i++ {
				var copies []report.Listed
				if copies, err = a.app.Reports.List(ctx, reports[i], wanted); copies == nil && err == nil {
					a.say("report.none_made", "report", reports[i].Name)
				}
				for _, c := range copies {
					var restated export.Value
					if c.Restated != nil {
						restated = export.Bool(*c.Restated)
					}
					table.Add(export.Text(c.Report), export.Text(c.Day), export.TextOrNull(c.Organisation), export.Int(c.Revision), a.moment(&c.MadeAt),
						export.Bool(c.Incomplete), restated, a.recipients(c.SentTo))
				}
			}
			if err != nil {
				return err
			}
			return a.show(table)
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "the first business `day`")
	cmd.Flags().StringVar(&to, "to", "", "the last business `day`")
	return cmd
}
