package main

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).standardCommand) }

func (a *cli) standardCommand() *cobra.Command {
	return group("standard", "Publish definitions for the branches, and see what each one runs",
		a.standardPublishCommand(),
		&cobra.Command{Use: "list", Short: "List the published versions", Args: cobra.NoArgs, RunE: a.opened(a.listVersions)},
		a.standardShowCommand(),
		&cobra.Command{Use: "status", Short: "Show each branch's version and local changes", Args: cobra.NoArgs, RunE: a.opened(a.standardStatus)},
		&cobra.Command{Use: "definitions [BRANCH]", Short: "List the definitions that each branch runs", Args: cobra.MaximumNArgs(1), RunE: a.opened(a.listDefinitions)})
}

func (a *cli) standardPublishCommand() *cobra.Command {
	var how standard.Publishing
	cmd := &cobra.Command{Use: "publish", Short: "Publish the folder standard/ as the next version", Args: cobra.NoArgs}
	cmd.Flags().StringVar(&how.Note, "note", "", "a `text` that says what is new")
	cmd.Flags().BoolVar(&how.DryRun, "dry-run", false, "check the files, and publish nothing")
	disk := cmd.Flags().String("to", "", "write to this `folder` of a disk, in place of the connection")
	cmd.RunE = a.opened(func(ctx context.Context, _ []string) error {
		published, served, err := a.app.Office.PublishVersion(ctx, actor(), how, *disk)
		switch {
		case published.Number == 0:
			return err
		case !published.New:
			a.say("standard.unchanged", "version", published.Number)
		case how.DryRun:
			a.say("standard.not_published")
		}
		table := &export.Table{Columns: export.Columns("version", "new", "changed", "branches")}
		table.Add(export.Int(published.Number), export.Bool(published.New), a.list(published.Changed), a.list(served))
		return errors.Join(err, a.show(table))
	})
	return cmd
}

// list is a cell of several names.
func (a *cli) list(names []string) export.Value {
	if a.json {
		return export.List(names)
	}
	return export.Text(strings.Join(names, ", "))
}

func (a *cli) listVersions(ctx context.Context, _ []string) error {
	versions, err := a.stores.Control.StandardVersions(ctx)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("version", "published_at", "actor", "digest", "changed", "note")}
	for _, v := range versions {
		table.Add(export.Int(v.Number), a.moment(&v.PublishedAt), export.Text(v.Actor), export.Text(v.Digest), a.list(v.Changed), export.TextOrNull(v.Note))
	}
	return a.show(table, "note")
}

func (a *cli) standardShowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show [VERSION]", Short: "Show the files of a version, by default the newest", Args: cobra.MaximumNArgs(1)}
	folder := cmd.Flags().String("to", "", "write the files into this new `folder`, laid out as in standard/")
	cmd.RunE = a.opened(func(ctx context.Context, args []string) error { return a.showVersion(ctx, args, *folder) })
	return cmd
}

func (a *cli) showVersion(ctx context.Context, args []string, folder string) (err error) {
	number := 0
	if len(args) > 0 {
		if number, err = strconv.Atoi(args[0]); err != nil || number < 1 {
			return project.Usage("standard.version_unknown", "version", args[0])
		}
	}
	version, err := a.app.Office.Registry().Version(ctx, number)
	if err != nil {
		return err
	}
	if folder != "" {
		if err := version.Save(folder); err != nil {
			return err
		}
		table := &export.Table{Columns: export.Columns("version", "files")}
		table.Add(export.Int(version.Number), export.Int(len(version.Files)))
		return a.show(table)
	}
	table := &export.Table{Columns: export.Columns("version", "path", "bytes", "text")}
	for _, file := range version.List() {
		table.Add(export.Int(file.Version), export.Text(file.Path), export.Int(file.Bytes), export.Text(file.Text))
		a.printLines("==> " + file.Path + " <==\n" + file.Text)
	}
	if a.json || len(table.Rows) == 0 {
		return a.show(table)
	}
	return nil
}

func (a *cli) standardStatus(ctx context.Context, _ []string) error {
	standings, err := a.app.Office.Registry().Standings(ctx)
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("branch", "version", "state", "changed", "own", "reported_at", "reason")}
	for _, s := range standings {
		var version, reason export.Value
		if s.Version > 0 {
			version = export.Int(s.Version)
		}
		if s.Refused != nil {
			reason = export.Text(s.Refused.Error())
		}
		table.Add(export.Text(s.Branch), version, export.Text(s.State), a.list(s.Changed), a.list(s.Own), a.moment(s.ReportedAt), reason)
	}
	return a.show(table)
}

func (a *cli) listDefinitions(ctx context.Context, args []string) error {
	definitions, err := a.app.Office.Registry().Definitions(ctx, strings.Join(args, ""))
	if err != nil {
		return err
	}
	table := &export.Table{Columns: export.Columns("branch", "file", "state", "keys", "digest")}
	for _, d := range definitions {
		table.Add(export.Text(d.Branch), export.Text(d.File), export.Text(d.State), a.list(d.Keys), export.TextOrNull(d.Digest))
	}
	return a.show(table)
}
