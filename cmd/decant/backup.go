package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers/reconcile"
)

func init() {
	register((*cli).backupCommand)
	register((*cli).restoreCommand)
}

func (a *cli) showBackups(backups ...archive.Backup) error {
	table := &export.Table{Columns: export.Columns("id", "taken_at", "rows", "bytes")}
	for _, b := range backups {
		table.Add(export.Text(b.ID), a.moment(&b.TakenAt), export.Int(b.Rows), export.Int(b.Size))
	}
	return a.show(table)
}

func (a *cli) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup", Short: "Store an encrypted copy of the stores and the project's files, under " + archive.PassphraseVariable, Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			b, err := a.app.Archiver.Backup(ctx, time.Now(), os.Getenv(archive.PassphraseVariable))
			if b.ID == "" {
				return err
			}
			if a.stores.Archive == "" {
				a.say("backup.on_own_disk", "folder", filepath.Join(a.dir, stores.Folder, "archive"))
			}
			return errors.Join(err, a.showBackups(b))
		}),
	}
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the backups", Args: cobra.NoArgs, RunE: a.opened(func(ctx context.Context, _ []string) error {
		backups, err := a.app.Archiver.Backups(ctx)
		return errors.Join(err, a.showBackups(backups...))
	})})
	return cmd
}

func (a *cli) restoreCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use: "restore [BACKUP]", Short: "Fill empty stores from a backup, by default the newest", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.restore(cmd.Context(), name, append(args, "")[0])
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the project's `name`, in a folder that has no project yet; its files are restored too")
	return cmd
}

func (a *cli) restore(ctx context.Context, name, id string) error {
	passphrase := os.Getenv(archive.PassphraseVariable)
	if _, err := os.Stat(filepath.Join(a.dir, project.File)); err != nil {
		if name == "" {
			return project.Usage("backup.name_needed", "dir", a.dir, "file", project.File)
		}
		b, err := archive.RestoreProject(ctx, a.addresses.Archive, name, a.dir, id, passphrase)
		id = b.ID
		if err != nil {
			return err
		}
	}
	if err := a.open(ctx); err != nil {
		return err
	} else if name != "" && name != a.project.Name {
		return project.Usage("backup.other_project", "dir", a.dir, "project", a.project.Name, "name", name)
	}
	b, err := a.app.Archiver.RestoreBackup(ctx, id, passphrase)
	if err == nil {
		err = errors.Join(a.stores.Control.Audit(ctx, control.AuditEntry{Actor: actor(), Address: commandLine, Action: "restore", Subject: b.ID}), a.wire(ctx))
	}
	if err != nil {
		return err
	}
	for _, feed := range a.project.Feeds {
		failure := a.app.Loader.Feeds.Recover(ctx, feed)
		if failure == nil {
			_, failure = reconcile.Audit(ctx, a.app.Loader.Feeds, feed)
		}
		if failure != nil {
			err = errors.Join(err, message.Error("backup.feed_needs_look", "feed", feed.Name, "cause", failure))
		}
	}
	err = errors.Join(err, a.showBackups(b))
	a.hint("run", "hint.load_arrived")
	return err
}
