package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/rejects"
)

func init() { register((*cli).rejectsCommand) }

func (a *cli) rejectsCommand() *cobra.Command {
	return group("rejects", "Work with the rows that were turned away", a.rejectsListCommand(), a.rejectsHistoryCommand(),
		a.rejectsExportCommand(), a.rejectsReplayCommand(), a.rejectsDismissCommand(), a.rejectsCorrectionsCommand())
}

func (a *cli) rejectsListCommand() *cobra.Command {
	var filter rejects.Filter
	cmd := &cobra.Command{
		Use:   "list [FEED]",
		Short: "List the open rejects, by source and line",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			feeds, err := a.feeds(args)
			if err != nil {
				return err
			}
			if len(feeds) == 0 {
				feeds = a.project.Feeds
			}
			if a.json {
				return a.streamRejects(ctx, feeds, filter)
			}
			return a.showRejects(ctx, feeds, filter)
		}),
	}
	narrowBy(cmd, &filter)
	cmd.Flags().StringVar(&filter.State, "state", "open", "those in this `state`: open, fixed, dismissed, superseded or all")
	cmd.Flags().IntVar(&filter.Limit, "limit", 0, "at most `N` of each feed (default: 50 for people, all with --json)")
	return cmd
}

func narrowBy(cmd *cobra.Command, filter *rejects.Filter) {
	cmd.Flags().Int64Var(&filter.Batch, "batch", 0, "only those of this `batch`")
	cmd.Flags().StringVar(&filter.Class, "class", "", "only those of this `class`")
}

func (a *cli) rejectsHistoryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "history FEED ID",
		Short: "Show who changed a reject, when, and from what to what",
		Args:  cobra.ExactArgs(2),
		RunE: a.onFeed(func(ctx context.Context, feed *project.Feed, ids []string) error {
			table := &export.Table{Columns: export.Columns("state", "by", "at", "change", "problems")}
			if a.json {
				table.Columns = rejectColumns
			}
			err := a.app.Loader.Rejects.List(ctx, feed, rejects.Filter{IDs: ids, State: "history"}, func(r *rejects.Reject) error {
				if a.json {
					return table.Row(a.rejectValues(r))
				}
				return table.Row([]export.Value{
					export.Text(r.State), export.TextOrNull(r.ClosedBy), export.Time(r.ClosedAt, a.project.Zone),
					export.Text(cmp.Or(changedCells(feed, r.Values, r.Corrected), r.Note)), export.Text(r.Reason()),
				})
			})
			if err != nil {
				return err
			} else if len(table.Rows) == 0 {
				return project.Usage("reject.not_found", "feed", feed.Name, "id", ids[0])
			}
			return a.show(table, "note")
		}),
	}
}

var rejectColumns = export.Columns("id", "feed", "batch", "source", "line", "class", "problems", "values", "found", "time", "loaded_at",
	"state", "closed_by", "closed_at", "note", "corrected")

func (a *cli) rejectValues(r *rejects.Reject) []export.Value {
	zone := a.project.Zone
	for i, p := range r.Problems {
		r.Problems[i].Message = a.reword(p.Message)
	}
	return []export.Value{
		export.Text(r.ID), export.Text(r.Feed), export.Int(r.Batch), export.Text(r.Source), export.Int(r.Line), export.Text(r.Class),
		export.List(r.Problems), export.Object(r.Values), export.Object(r.Found), export.Time(r.Time, zone), export.Time(r.LoadedAt, zone),
		export.Text(r.State), export.TextOrNull(r.ClosedBy), export.Time(r.ClosedAt, zone), export.TextOrNull(r.Note), export.Object(r.Corrected),
	}
}

func (a *cli) streamRejects(ctx context.Context, feeds []*project.Feed, filter rejects.Filter) error {
	out := a.output()
	err := out.Header(rejectColumns)
	for i := 0; i < len(feeds) && err == nil; i++ {
		err = a.app.Loader.Rejects.List(ctx, feeds[i], filter, func(r *rejects.Reject) error { return out.Row(a.rejectValues(r)) })
	}
	return err
}

func (a *cli) showRejects(ctx context.Context, feeds []*project.Feed, filter rejects.Filter) error {
	limit := filter.Limit
	if limit <= 0 {
		limit = screenRows
	}
	filter.Limit = limit + 1
	table := &export.Table{Columns: export.Columns("id", "feed", "source", "line", "class", "problems", "state", "by")}
	if filter.State == "" || filter.State == "open" {
		table.Columns = table.Columns[:6]
	}
	more := false
	for _, feed := range feeds {
		shown := 0
		err := a.app.Loader.Rejects.List(ctx, feed, filter, func(r *rejects.Reject) error {
			if shown++; shown > limit {
				more = true
				return nil
			}
			return table.Row([]export.Value{
				export.Text(r.ID), export.Text(r.Feed), export.Text(r.Source), export.Int(r.Line), export.Text(r.Class), export.Text(r.Reason()),
				export.Text(r.State), export.TextOrNull(r.ClosedBy),
			}[:len(table.Columns)])
		})
		if err != nil {
			return err
		}
	}
	if len(table.Rows) == 0 {
		a.print("reject.none")
		return nil
	}
	if more {
		defer a.say("reject.more")
	}
	return a.show(table)
}
