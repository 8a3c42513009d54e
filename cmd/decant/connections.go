package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/ingest/database"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/probe"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*app).connectionsCommand) }

func (a *app) connectionsCommand() *cobra.Command {
	return group("connections", "Test connections, write feeds for a database's tables, and set up the capture of changes",
		&cobra.Command{
			Use:   "test [CONNECTION...]",
			Short: "Connect, and say where each feed of the connection stands",
			RunE:  a.opened(a.testConnections),
		},
		&cobra.Command{
			Use:   "discover CONNECTION [TABLE...]",
			Short: "List a database's tables, or write a feed for each that is named",
			Args:  cobra.MinimumNArgs(1),
			RunE:  a.withProject(a.discover),
		},
		a.captureCommand())
}

// withProject runs a command that needs the project's files and none of its stores.
func (a *app) withProject(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		if a.project, err = project.Load(a.dir); err != nil {
			return err
		}
		return run(cmd.Context(), args)
	}
}

func (a *app) testConnections(ctx context.Context, names []string) error {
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
			return project.UsageError(project.Unknown("connection", name, known))
		}
		version, err := probe.Connection(ctx, a.project, name)
		note(name, "", version, err)
		for _, feed := range a.project.Feeds {
			if err == nil && feed.Source.Connection == name && (feed.Source.FromDatabase() || a.loader.Pulls(feed)) {
				status, err := a.loader.SourceStatus(ctx, feed)
				note(name, feed.Name, status, err)
			}
		}
	}
	return errors.Join(failure, a.show(table))
}

func (a *app) discover(ctx context.Context, args []string) error {
	db, err := database.Open(ctx, a.project, args[0])
	if err != nil {
		return err
	}
	defer db.Close()
	if len(args) > 1 {
		return a.writeFeeds(ctx, db, args[1:])
	}
	tables, err := db.Tables(ctx)
	if err != nil {
		return err
	}
	list := &export.Table{Columns: export.Columns("table", "kind")}
	for _, t := range tables {
		list.Add(export.Text(t.String()), export.Text(map[bool]string{false: "table", true: "view"}[t.View]))
	}
	defer a.hint("connections discover "+args[0]+" TABLE...", "write feeds for the tables that you want")
	return a.show(list)
}

// writeFeeds writes nothing unless every table is found and no name is taken.
func (a *app) writeFeeds(ctx context.Context, db *database.DB, names []string) error {
	written := &export.Table{Columns: export.Columns("table", "feed", "file")}
	drafts := map[string]string{}
	for _, name := range names {
		t, err := db.Find(ctx, name)
		if err != nil {
			return err
		}
		feed := project.FeedNameFor(t.String())
		file := filepath.Join("feeds", feed+".yaml")
		if _, err := a.project.Feed(feed); err == nil || drafts[file] != "" {
			return project.UsageError(fmt.Sprintf("table %q: there is a feed or dictionary named %q already, and it is not overwritten", name, feed))
		}
		if drafts[file], err = db.Draft(ctx, t); err != nil {
			return fmt.Errorf("table %q: %w", name, err)
		}
		written.Add(export.Text(t.String()), export.Text(feed), export.Text(file))
	}
	if err := os.MkdirAll(filepath.Join(a.project.Dir, "feeds"), 0o755); err != nil {
		return err
	}
	for file, draft := range drafts {
		if err := os.WriteFile(filepath.Join(a.project.Dir, file), []byte(draft), 0o644); err != nil {
			return err
		}
	}
	defer a.hint("run", "load them, once you have checked their types, time and masks")
	return a.show(written)
}

func (a *app) captureCommand() *cobra.Command {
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
				return project.UsageError(fmt.Sprintf("feed %q has neither `increment: trigger` nor `increment: log`", feed.Name))
			}
			source, err := database.OpenSource(ctx, a.project, feed, func(message string) { a.say("%s", message) })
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

func (a *app) showStatements(statements []string, done bool) error {
	table := &export.Table{Columns: export.Columns("statement")}
	for _, statement := range statements {
		table.Add(export.Text(statement))
		for line := range strings.SplitSeq(statement+";", "\n") {
			a.print("%s", line)
		}
	}
	switch {
	case a.json:
		return a.show(table)
	case len(statements) == 0:
		a.say("The binlog needs nothing set up or removed.")
	case done:
		a.say("These statements were run.")
	default:
		a.say("Nothing was run. Give these statements to the database's administrator, or add --install.")
	}
	return nil
}
