package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/reconcile"
)

func init() {
	register((*cli).backupCommand)
	register((*cli).restoreCommand)
}

func (a *cli) showBackups(backups ...archive.Backup) error {
	table := &export.Table{Columns: export.Columns("id", "taken_at", "rows", "bytes", "new_bytes")}
	for _, b := range backups {
		table.Add(export.Text(b.ID), a.moment(&b.TakenAt), export.Int(b.Rows), export.Int(b.Size), export.Int(b.Added))
	}
	return a.show(table)
}

func (a *cli) backupCommand() *cobra.Command {
	var full bool
	cmd := &cobra.Command{
		Use: "backup", Short: "Store an encrypted copy of the stores and the project's files, under " + archive.PassphraseVariable, Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			b, err := a.app.Archiver.Backup(ctx, time.Now(), os.Getenv(archive.PassphraseVariable), full)
			if b.ID == "" {
				return err
			}
			if address := os.Getenv(archive.CopyVariable); address != "" {
				_, failure := a.copyBackup(ctx, archive.Destination{Address: address})
				err = errors.Join(err, failure)
			} else if !b.Elsewhere {
				a.say("backup.on_this_machine")
			}
			return errors.Join(err, a.showBackups(b))
		}),
	}
	cmd.Flags().BoolVar(&full, "full", false, "store everything anew, and share nothing with earlier backups")
	cmd.AddCommand(a.backupCopyCommand(), a.backupVerifyCommand(),
		&cobra.Command{Use: "list", Short: "List the backups", Args: cobra.NoArgs, RunE: a.opened(func(ctx context.Context, _ []string) error {
			backups, err := a.app.Archiver.Backups(ctx)
			return errors.Join(err, a.showBackups(backups...))
		})})
	return cmd
}

func (a *cli) copyBackup(ctx context.Context, to archive.Destination) (archive.Copied, error) {
	c, err := a.app.Archiver.CopyBackup(ctx, time.Now(), os.Getenv(archive.PassphraseVariable), to)
	if err == nil && c.Elsewhere {
		a.say("backup.copied", "storage", c.Place)
	} else if err == nil {
		a.say("backup.copied_here", "storage", c.Place)
	}
	return c, err
}

// copyAddress is that of the environment, or else an error.
func copyAddress() (string, error) {
	if address := os.Getenv(archive.CopyVariable); address != "" {
		return address, nil
	}
	return "", project.Usage("backup.copy_address_needed", "variable", archive.CopyVariable)
}

func (a *cli) backupCopyCommand() *cobra.Command {
	var to archive.Destination
	cmd := &cobra.Command{
		Use: "copy [FOLDER]", Short: "Copy the newest backup and the archive to a folder, or else to " + archive.CopyVariable, Args: cobra.MaximumNArgs(1),
		// An address may have a secret, which must reach neither the audit trail nor the shell's history.
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			switch {
			case len(args) == 0:
				to.Address, err = copyAddress()
			case strings.Contains(args[0], "://"):
				err = project.Usage("backup.copy_address_needed", "variable", archive.CopyVariable)
			default:
				to.Address, err = filepath.Abs(args[0])
			}
			return err
		},
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			c, err := a.copyBackup(ctx, to)
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("id", "taken_at", "to", "new_bytes", "off_machine")}
			table.Add(export.Text(c.ID), a.moment(&c.TakenAt), export.Text(c.Place), export.Int(c.Sent), export.Bool(c.Elsewhere))
			return a.show(table)
		}),
	}
	cmd.Flags().BoolVar(&to.Removable, "removable", false, "the folder is on a disk that you will take away, so the copy counts as off this machine")
	return cmd
}

func (a *cli) backupVerifyCommand() *cobra.Command {
	var ofCopy bool
	cmd := &cobra.Command{
		Use: "verify", Short: "Prove the newest backup by restoring it into scratch stores", Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) (err error) {
			var address string
			if ofCopy {
				if address, err = copyAddress(); err != nil {
					return err
				}
			}
			b, err := a.app.Archiver.VerifyBackup(ctx, time.Now(), os.Getenv(archive.PassphraseVariable), address)
			if err != nil {
				return err
			}
			return a.showBackups(b)
		}),
	}
	cmd.Flags().BoolVar(&ofCopy, "copy", false, "prove the newest backup at "+archive.CopyVariable)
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
