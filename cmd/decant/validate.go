package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
)

func init() { register((*cli).validateCommand) }

func (a *cli) validateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate",
		Short: "Check the project's files, their SQL, and that the stored rows allow their changes",
		Args:  cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			if err := a.app.Jobs.Validate(ctx); err != nil {
				return err
			}
			warnings := &export.Table{Columns: export.Columns("warning")}
			for _, warning := range a.project.Warnings {
				a.say("command.warning", "cause", warning)
				warnings.Add(export.Text(warning))
			}
			if a.json {
				return a.show(warnings)
			}
			a.print("project.valid", "feeds", len(a.project.Feeds), "kpis", len(a.project.KPIs))
			a.hint("run", "hint.load_new")
			return nil
		}),
	}
}
