package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
	"github.com/decant-etl/decant/layers/rejects"
)

func (a *cli) rejectsExportCommand() *cobra.Command {
	var filter rejects.Filter
	var to rejects.Export
	cmd := &cobra.Command{
		Use:   "export FEED --out FILE",
		Short: "Write the open rejects to a workbook, to be corrected and replayed",
		Args:  cobra.ExactArgs(1),
		RunE: a.onFeed(func(ctx context.Context, feed *project.Feed, _ []string) error {
			if to.Path = a.project.Path(to.Path); a.chinese {
				to.Language = a.language()
			}
			files, err := a.app.Loader.Rejects.Export(ctx, feed, filter, to)
			if err != nil {
				return err
			}
			held, err := a.app.Loader.Rejects.HeldNotices(ctx, feed, filter)
			if err != nil {
				return err
			}
			for _, notice := range held {
				a.notice(notice)
			}
			table := &export.Table{Columns: export.Columns("file", "rejects")}
			for _, file := range files {
				table.Add(export.Text(strings.TrimPrefix(file.Path, a.project.Dir+"/")), export.Int(file.Rows))
			}
			if len(files) == 0 {
				a.print("reject.none")
				return nil
			}
			if feed.Model == nil && held == nil {
				defer a.hint(fmt.Sprintf("rejects replay %s %s", feed.Name, table.Rows[0][0].Text), "hint.replay")
			}
			return a.show(table)
		}),
	}
	narrowBy(cmd, &filter)
	cmd.Flags().StringVar(&to.Path, "out", "", "the `file` to write: .xlsx or .csv")
	cmd.Flags().StringVar(&to.SplitBy, "split-by", "", "write a file for each value of this `column`, or with \"missing\" for each missing field")
	cmd.Flags().TimeVar(&to.Due, "due", to.Due, dayLayouts, "the `day` by which corrections are due (default: a week after each row's load)")
	_ = cmd.MarkFlagRequired("out") // the flag exists
	return cmd
}

func (a *cli) rejectsReplayCommand() *cobra.Command {
	var filter rejects.Filter
	cmd := &cobra.Command{
		Use:   "replay FEED [FILE]",
		Short: "Load the rejects of a corrected export, or without one try the open rejects again",
		Args:  cobra.RangeArgs(1, 2),
	}
	narrowBy(cmd, &filter)
	return a.loading(a.personal(cmd), func(ctx context.Context, loader *layers.Loader, feed *project.Feed, file []string) ([]*control.Batch, error) {
		if dry, _ := cmd.Flags().GetBool("dry-run"); len(file) > 0 && !dry {
			action := approval.Action{Name: approval.Worksheet, Feed: feed.Name, Batch: filter.Batch, Class: filter.Class, File: filepath.Base(file[0]), From: a.project.Path(file[0])}
			if err := a.divert(ctx, action); err != nil {
				return nil, err
			}
		} else if a.as != "" && !dry {
			return nil, project.Usage("approval.not_needed")
		}
		return loader.Replay(ctx, feed, filter, strings.Join(file, ""))
	})
}

func (a *cli) rejectsDismissCommand() *cobra.Command {
	var filter rejects.Filter
	var note string
	cmd := &cobra.Command{
		Use:   "dismiss FEED [ID...]",
		Short: "Close open rejects as rows that will not be loaded",
		Args:  cobra.MinimumNArgs(1),
		RunE: a.onFeed(func(ctx context.Context, feed *project.Feed, ids []string) error {
			filter.IDs = ids
			if len(ids) == 0 && filter.Batch == 0 && filter.Class == "" {
				return project.Usage("reject.dismiss_which")
			} else if err := a.divert(ctx, approval.Action{Name: approval.Dismiss, Feed: feed.Name, IDs: ids, Batch: filter.Batch, Class: filter.Class, Note: note}); err != nil {
				return err
			}
			batch, dismissed, err := a.app.Loader.Dismiss(ctx, feed, filter, note)
			if err != nil || batch == nil {
				a.print("reject.none_dismissed")
				return err
			}
			table := &export.Table{Columns: export.Columns("batch", "feed", "dismissed")}
			table.Add(export.Int(batch.ID), export.Text(feed.Name), export.Int(dismissed))
			defer a.hint(fmt.Sprint("undo ", batch.ID), "hint.reopen")
			return a.show(table)
		}),
	}
	narrowBy(cmd, &filter)
	cmd.Flags().StringVar(&note, "note", "", "the `reason`, kept with each reject")
	return a.personal(cmd)
}

func (a *cli) rejectsCorrectionsCommand() *cobra.Command {
	var by []string
	cmd := &cobra.Command{
		Use:     "corrections FEED",
		Short:   "Count manual corrections by year, and by organisation, region or any other column",
		Example: "  decant rejects corrections transactions --by org_id,region",
		Args:    cobra.ExactArgs(1),
		RunE: a.onFeed(func(ctx context.Context, feed *project.Feed, _ []string) error {
			return a.app.Loader.Rejects.Corrections(ctx, feed, by, a.output())
		}),
	}
	cmd.Flags().StringSliceVar(&by, "by", nil, "the `columns` to count by (default: all that the lookups give)")
	return cmd
}
