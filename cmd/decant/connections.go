package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/probe"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).connectionsCommand) }

func (a *cli) connectionsCommand() *cobra.Command {
	return group("connections", "Test connections, write feeds for a database's tables, and set up the capture of changes",
		&cobra.Command{
			Use:   "test [CONNECTION...]",
			Short: "Connect, and say where each feed of the connection stands",
			RunE:  a.opened(a.testConnections),
		},
		&cobra.Command{
			Use:   "discover CONNECTION [TABLE...]",
			Short: "List a database's tables, or write a feed for each that is named or fits a pattern such as 'ods_*'",
			Args:  cobra.MinimumNArgs(1),
			RunE:  a.withProject(a.discover),
		},
		a.captureCommand())
}

func (a *cli) testConnections(ctx context.Context, names []string) error {
	known := a.project.ConnectionNames()
	if len(names) == 0 {
		names = known
	}
	table := &export.Table{Columns: export.Columns("connection", "feed", "status", "detail")}
	var failure error
	note := func(connection, feed, detail string, err error) {
		status := "ok"
		if err != nil {
			status, detail, failure = "failed", err.Error(), errReported
		}
		table.Add(export.Text(connection), export.TextOrNull(feed), export.Text(status), export.Text(detail))
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return project.AsUsage(project.UnknownName("noun.connection", name, known))
		}
		version, err := probe.Connection(ctx, a.project, name)
		note(name, "", version, err)
		for _, feed := range a.project.Feeds {
			if err != nil || feed.Source.Connection != name {
				continue
			}
			if status, err := a.app.Loader.SourceStatus(ctx, feed); err != nil || status != "" {
				note(name, feed.Name, status, err)
			}
		}
	}
	return errors.Join(failure, a.show(table))
}
