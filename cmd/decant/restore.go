package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
	"github.com/decant-etl/decant/layers/reconcile"
)

func init() { register((*cli).restoreCommand) }

func (a *cli) restoreCommand() *cobra.Command {
	var name string
	var keepFiles bool
	cmd := &cobra.Command{
		Use: "restore [BACKUP]", Short: "Fill empty stores from a backup, by default the newest", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b, err := a.restore(cmd.Context(), name, append(args, "")[0], keepFiles)
			if err != nil {
				return err
			}
			return a.checkRestored(cmd.Context(), b)
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the project's `name`, in a folder that has no project yet; its files are restored too")
	cmd.Flags().BoolVar(&keepFiles, "keep-files", false, "go by the folder's definitions, even where they are not the backup's")
	return cmd
}

// projectName is that of the folder's project, which it reads. A folder that has none needs it given.
func (a *cli) projectName(given string) (name string, err error) {
	if _, absent := os.Stat(filepath.Join(a.dir, project.File)); absent != nil {
		if given == "" {
			err = project.Usage("backup.name_needed", "dir", a.dir, "file", project.File)
		}
		return given, err
	} else if a.project, err = project.Load(a.dir); err != nil {
		return "", err
	} else if given != "" && given != a.project.Name {
		return "", project.Usage("backup.other_project", "dir", a.dir, "project", a.project.Name, "name", given)
	}
	return a.project.Name, nil
}

// restore takes back the files that it has written if the stores cannot be filled. Files with a fault stay, so that it can be mended.
func (a *cli) restore(ctx context.Context, name, id string, keepFiles bool) (b archive.Backup, err error) {
	passphrase := os.Getenv(archive.PassphraseVariable)
	if name, err = a.projectName(name); err != nil {
		return b, err
	}
	files, err := archive.ReadProjectFiles(ctx, a.addresses.Archive, name, a.dir, id, passphrase)
	if err == nil && !keepFiles {
		err = files.Match()
	}
	if err != nil {
		return b, err
	}
	if a.project == nil {
		if err := files.Write(); err != nil {
			return b, errors.Join(err, files.TakeBack())
		} else if a.project, err = project.Load(a.dir); err != nil {
			return b, message.Error("backup.files_need_mending", "cause", err)
		}
	}
	if a.stores, err = stores.Open(ctx, a.project, a.addresses, a.notice); err == nil {
		b, err = archive.RestoreBackup(ctx, a.project, a.stores, files.Backup.ID, passphrase)
	}
	if b.ID == "" {
		err = errors.Join(err, files.TakeBack())
	}
	return b, err
}

func (a *cli) checkRestored(ctx context.Context, b archive.Backup) error {
	err := errors.Join(a.stores.Control.Audit(ctx, control.AuditEntry{Actor: actor(), Address: commandLine, Action: "restore", Subject: b.ID}), a.wire(ctx))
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
