package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).backupCommand) }

func (a *cli) showBackups(backups ...archive.Backup) error {
	table := &export.Table{Columns: export.Columns("id", "taken_at", "rows", "bytes", "new_bytes", "origin")}
	for _, b := range backups {
		table.Add(export.Text(b.ID), a.moment(&b.TakenAt), export.Int(b.Rows), export.Int(b.Size), export.Int(b.Added), export.Text(b.Origin))
	}
	return a.show(table)
}

func (a *cli) backupCommand() *cobra.Command {
	var options archive.BackupOptions
	cmd := &cobra.Command{
		Use: "backup", Short: "Store an encrypted copy of the stores and the project's files, under " + archive.PassphraseVariable, Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			b, copied, err := a.app.Archiver.BackupAndCopy(ctx, time.Now, options)
			if b.ID == "" {
				return err
			}
			if copied != nil {
				a.sayCopied(*copied)
			} else if !b.Elsewhere && os.Getenv(archive.CopyVariable) == "" {
				a.say("backup.on_this_machine")
			}
			return errors.Join(err, b.PassphraseChange(), a.showBackups(b))
		}),
	}
	cmd.Flags().BoolVar(&options.Full, "full", false, "store everything anew, and share nothing with earlier backups")
	cmd.Flags().BoolVar(&options.NewPassphrase, "new-passphrase", false, "confirm that the passphrase has been changed on purpose")
	cmd.AddCommand(a.backupCopyCommand(), a.backupVerifyCommand(), a.backupListCommand())
	return cmd
}

func (a *cli) backupListCommand() *cobra.Command {
	var given string
	cmd := &cobra.Command{
		Use: "list", Short: "List the backups", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			name, err := a.projectName(given)
			if err != nil {
				return err
			} else if a.project == nil {
				a.project = &project.Project{Name: name, Zone: time.UTC}
			}
			backups, err := archive.Backups(cmd.Context(), a.addresses.Archive, name, a.dir)
			return errors.Join(err, a.showBackups(backups...))
		},
	}
	cmd.Flags().StringVar(&given, "name", "", "the project's `name`, in a folder that has no project yet")
	return cmd
}

func (a *cli) sayCopied(c archive.Copied) {
	if c.Elsewhere {
		a.say("backup.copied", "storage", c.Place)
	} else {
		a.say("backup.copied_here", "storage", c.Place)
	}
}

// copyAddress is the folder that the arguments name, or else that of the environment.
// An address may have a secret, which must reach neither the audit trail nor the shell's history.
func copyAddress(args []string) (string, error) {
	if address := os.Getenv(archive.CopyVariable); len(args) == 0 && address != "" {
		return address, nil
	} else if len(args) > 0 && !strings.Contains(args[0], "://") {
		return filepath.Abs(args[0])
	}
	return "", project.Usage("backup.copy_address_needed", "variable", archive.CopyVariable)
}

func (a *cli) backupCopyCommand() *cobra.Command {
	var to archive.Destination
	cmd := &cobra.Command{
		Use: "copy [FOLDER]", Short: "Copy the newest backup and the archive to a folder, or else to " + archive.CopyVariable, Args: cobra.MaximumNArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			to.Address, err = copyAddress(args)
			return err
		},
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			c, err := a.app.Archiver.CopyBackup(ctx, time.Now(), os.Getenv(archive.PassphraseVariable), to)
			if err != nil {
				return err
			}
			a.sayCopied(c)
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
	var address string
	cmd := &cobra.Command{
		Use: "verify [FOLDER]", Short: "Prove the newest backup, or its copy in a folder, by restoring it into scratch stores", Args: cobra.MaximumNArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if ofCopy || len(args) > 0 {
				address, err = copyAddress(args)
			}
			return err
		},
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			b, err := a.app.Archiver.VerifyBackup(ctx, time.Now(), os.Getenv(archive.PassphraseVariable), address)
			if err != nil {
				return err
			}
			a.say("backup.proof_passed", "backup", b.ID)
			return a.showBackups(b)
		}),
	}
	cmd.Flags().BoolVar(&ofCopy, "copy", false, "prove the newest backup at "+archive.CopyVariable)
	return cmd
}

// proofFailed tells whether a run's proof of a backup failed, as it would again on the same backup.
func proofFailed(job *project.Job, run *control.JobRun) bool {
	return slices.ContainsFunc(job.Tasks, func(task *project.Task) bool {
		return task.Step.Kind == project.VerifyBackupStep &&
			slices.ContainsFunc(run.Tasks, func(state *control.JobTask) bool { return state.Name == task.Name && state.Status == control.Failed })
	})
}
