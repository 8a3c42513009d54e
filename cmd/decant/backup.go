package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

func init() {
	register((*app).backupCommand)
	register((*app).restoreCommand)
}

func (a *app) showBackups(backups ...archive.Backup) error {
	table := &export.Table{Columns: export.Columns("id", "taken_at", "rows", "bytes")}
	for _, b := range backups {
		table.Add(export.Text(b.ID), a.moment(&b.TakenAt), export.Int(b.Rows), export.Int(b.Size))
	}
	return a.show(table)
}

func (a *app) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "backup", Short: "Store an encrypted copy of the stores and the project's files, under " + archive.PassphraseVariable, Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			b, err := a.archiver().Backup(ctx, time.Now(), os.Getenv(archive.PassphraseVariable))
			if b.ID == "" {
				return err
			}
			if a.stores.Archive == "" {
				a.say("The backup is in %s, on the project's own disk. Copy it elsewhere, or set DECANT_ARCHIVE_URL.", filepath.Join(a.dir, stores.Folder, "archive"))
			}
			return errors.Join(err, a.showBackups(b))
		}),
	}
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the backups", Args: cobra.NoArgs, RunE: a.opened(func(ctx context.Context, _ []string) error {
		backups, err := a.archiver().Backups(ctx)
		return errors.Join(err, a.showBackups(backups...))
	})})
	return cmd
}

func (a *app) restoreCommand() *cobra.Command {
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

func (a *app) restore(ctx context.Context, name, id string) error {
	passphrase := os.Getenv(archive.PassphraseVariable)
	if _, err := os.Stat(filepath.Join(a.dir, project.File)); err != nil {
		if name == "" {
			return project.UsageError(fmt.Sprintf("%s has no %s; give the project's name with --name, and its files are restored too", a.dir, project.File))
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
		return project.UsageError(fmt.Sprintf("%s has the project %s, not %s", a.dir, a.project.Name, name))
	}
	b, err := a.archiver().RestoreBackup(ctx, id, passphrase)
	if err == nil {
		err = errors.Join(a.stores.Control.Audit(ctx, control.AuditEntry{Actor: actor(), Address: commandLine, Action: "restore", Subject: b.ID}), a.openLoader(ctx))
	}
	if err != nil {
		return err
	}
	for _, feed := range a.project.Feeds {
		failure := a.loader.Recover(ctx, feed)
		if failure == nil {
			_, failure = a.loader.Audit(ctx, feed)
		}
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("the backup is restored, but feed %q needs a look: %w", feed.Name, failure))
		}
	}
	err = errors.Join(err, a.showBackups(b))
	a.hint("run", "load what has arrived since")
	return err
}
