package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

func (a *cli) captureCommand() *cobra.Command {
	var install, remove bool
	cmd := &cobra.Command{
		Use:   "capture FEED",
		Short: "Print the SQL that has the database record a table's changes, or run it",
		Args:  cobra.ExactArgs(1),
		RunE: a.withProject(func(ctx context.Context, args []string) error {
			feed, err := a.project.Feed(args[0])
			if err != nil {
				return err
			}
			if !feed.Source.Increment.Follows() {
				return project.Usage("capture.not_declared", "feed", feed.Name)
			}
			source, err := database.OpenSource(ctx, a.project, feed, a.notice)
			if err != nil {
				return err
			}
			defer source.Close()
			statements, err := source.Capture(ctx, remove, install || remove)
			if err != nil {
				return fmt.Errorf("%s: %w", source.Name, err)
			}
			return a.showStatements(statements, install || remove)
		}),
	}
	cmd.Flags().BoolVar(&install, "install", false, "run the statements; the next run compares the whole table")
	cmd.Flags().BoolVar(&remove, "remove", false, "remove the triggers and the change table, or the slot and the publication")
	cmd.MarkFlagsMutuallyExclusive("install", "remove")
	return cmd
}

func (a *cli) showStatements(statements []string, done bool) error {
	table := &export.Table{Columns: export.Columns("statement")}
	for _, statement := range statements {
		table.Add(export.Text(statement))
		a.printLines(statement + ";")
	}
	switch {
	case a.json:
		return a.show(table)
	case len(statements) == 0:
		a.say("capture.binlog_needs_nothing")
	case done:
		a.say("capture.statements_run")
	default:
		a.say("capture.statements_not_run")
	}
	return nil
}
