package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).archiveCommand) }

func (a *cli) archiveCommand() *cobra.Command {
	var dryRun bool
	run := &cobra.Command{
		Use: "run", Short: "Purge what has expired, move old months from DW to the archive, and mask its files", Args: cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error { return a.runArchive(ctx, dryRun) }),
	}
	run.Flags().BoolVar(&dryRun, "dry-run", false, "show what would go, and remove nothing")
	return group("archive", "Enforce retention, and look after the archive", run, a.archiveRestoreCommand(),
		&cobra.Command{Use: "list", Short: "List the archive's files", Args: cobra.NoArgs, RunE: a.opened(a.listArchive)},
		&cobra.Command{Use: "verify [FEED…]", Short: "Read the archive's files, and find any that is missing or altered", RunE: a.opened(a.verifyArchive)},
		&cobra.Command{
			Use: "rebuild", Short: "Rebuild the catalogue from the manifests in the storage", Args: cobra.NoArgs,
			RunE: a.opened(func(ctx context.Context, _ []string) error {
				added, err := a.app.Archiver.Rebuild(ctx)
				a.say("archive.files_catalogued", "files", added)
				if err != nil {
					return err
				}
				return a.listArchive(ctx, nil)
			}),
		})
}

func (a *cli) runArchive(ctx context.Context, dryRun bool) error {
	now, table := time.Now(), &export.Table{Columns: export.Columns("feed", "layer", "what", "month", "rows", "key")}
	add := func(feed, layer, what, month string, rows export.Value, key string) {
		table.Add(export.Text(feed), export.Text(layer), export.Text(what), export.TextOrNull(month), rows, export.TextOrNull(key))
	}
	expired, err := a.app.Archiver.Expire(ctx, now, dryRun)
	for _, e := range expired {
		for _, batch := range e.Held {
			add(e.Feed, "ods_tmp", message.Text("archive.held_batch", "batch", batch.ID), "", export.Int(batch.Counts.Read), "")
		}
		if e.KeptFiles > 0 {
			add(e.Feed, "input", message.Text("archive.kept_files", "files", e.KeptFiles), "", export.Value{}, "")
		}
		if e.Rejects > 0 {
			add(e.Feed, "ods_err", message.Text("archive.rejects_expired", "open", e.OpenRejects), "", export.Int(e.Rejects), "")
		}
		if e.DeadRows > 0 {
			add(e.Feed, "dw", message.Text("archive.dead_rows"), "", export.Int(e.DeadRows), "")
		}
		if e.Warning != nil {
			a.notice(fmt.Sprint(e.Warning))
		}
	}
	moved, failure := a.app.Archiver.Archive(ctx, now, dryRun)
	for _, m := range moved {
		add(m.Feed, "dw", message.Text("archive.moved"), m.Month.String(), export.Int(m.Rows), m.Key)
	}
	inClear, unmasked := a.app.Archiver.Mask(ctx, now, dryRun)
	for _, f := range inClear {
		add(f.Feed, "archive", f.Masking(now), f.Month.String(), export.Int(f.Rows), f.Key)
	}
	err = errors.Join(err, failure, unmasked)
	if len(table.Rows) == 0 {
		if err == nil {
			a.print("archive.nothing_expired")
		}
		return err
	}
	err = errors.Join(err, a.show(table))
	if dryRun {
		a.say("archive.dry_run")
	}
	return err
}

func (a *cli) listArchive(ctx context.Context, _ []string) error {
	files, err := a.app.Archiver.List(ctx)
	table := &export.Table{Columns: export.Columns("feed", "month", "status", "rows", "bytes", "restored_until", "locked_until", "in_clear", "key")}
	for _, f := range files {
		table.Add(export.Text(f.Feed), export.Text(f.Month.String()), export.Text(f.Status), export.Int(f.Rows), export.Int(f.Size),
			a.moment(&f.RestoredUntil), a.moment(&f.LockedUntil), export.TextOrNull(strings.Join(f.Clear, ", ")), export.Text(f.Key))
	}
	return errors.Join(err, a.show(table))
}

func (a *cli) verifyArchive(ctx context.Context, names []string) error {
	if _, err := a.feeds(names); err != nil {
		return err
	}
	verdicts, err := a.app.Archiver.Verify(ctx, names...)
	table := &export.Table{Columns: export.Columns("feed", "month", "status", "rows", "key")}
	for _, v := range verdicts {
		table.Add(export.Text(v.Feed), export.Text(v.Month.String()), export.Text(v.Result), export.Int(v.Rows), export.Text(v.Key))
	}
	return errors.Join(err, a.show(table))
}

func (a *cli) archiveRestoreCommand() *cobra.Command {
	var from, to time.Time
	var hold string
	cmd := &cobra.Command{
		Use: "restore FEED --from DAY --to DAY", Short: "Bring the archived months of these days back to DW, for a time", Args: cobra.ExactArgs(1),
		RunE: a.onFeed(func(ctx context.Context, feed *project.Feed, _ []string) error {
			kept, err := project.ParseLifetime(hold)
			if err != nil {
				return project.Usage("archive.hold_invalid", "cause", err)
			} else if from.After(to) {
				return project.Usage("command.from_after_to")
			}
			restored, err := a.app.Archiver.Restore(ctx, feed, from, to, kept.After(time.Now()).Truncate(time.Second))
			if len(restored) == 0 {
				if err == nil {
					a.say("archive.no_month_archived", "feed", feed.Name)
				}
				return err
			}
			table := &export.Table{Columns: export.Columns("feed", "month", "rows", "restored_until")}
			for _, r := range restored {
				table.Add(export.Text(r.Feed), export.Text(r.Month.String()), export.Int(r.Rows), a.moment(&r.Until))
			}
			return errors.Join(err, a.show(table))
		}),
	}
	layouts := append([]string{"2006-1"}, dayLayouts...)
	cmd.Flags().TimeVar(&from, "from", from, layouts, "the first `day`, or month")
	cmd.Flags().TimeVar(&to, "to", to, layouts, "the last `day`, or month")
	cmd.Flags().StringVar(&hold, "hold", "30d", "how long DW keeps them, such as 7d, 6mo or forever")
	_, _ = cmd.MarkFlagRequired("from"), cmd.MarkFlagRequired("to") // the flags exist
	return cmd
}
