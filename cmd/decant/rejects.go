package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers"
)

func init() { register((*app).rejectsCommand) }

func (a *app) rejectsCommand() *cobra.Command {
	return group("rejects", "Work with the rows that were turned away", a.rejectsListCommand())
}

func (a *app) rejectsListCommand() *cobra.Command {
	var filter layers.RejectFilter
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
	cmd.Flags().Int64Var(&filter.Batch, "batch", 0, "only those of this `batch`, which may be a held one")
	cmd.Flags().StringVar(&filter.Class, "class", "", "only those of this `class`")
	cmd.Flags().IntVar(&filter.Limit, "limit", 0, "at most `N` of each feed (default: 50 for people, all with --json)")
	return cmd
}

func (a *app) streamRejects(ctx context.Context, feeds []*project.Feed, filter layers.RejectFilter) error {
	out := a.output()
	err := out.Header(export.Columns("id", "feed", "batch", "source", "line", "class", "problems", "values", "found", "time", "loaded_at"))
	for _, feed := range feeds {
		if err != nil {
			break
		}
		err = a.loader.Rejects(ctx, feed, filter, func(r *layers.Reject) error {
			return out.Row([]export.Value{
				export.Text(r.ID), export.Text(r.Feed), export.Int(r.Batch), export.Text(r.Source), export.Int(r.Line), export.Text(r.Class),
				export.List(r.Problems), export.Object(r.Values), export.Object(r.Found),
				export.Time(r.Time, a.project.Zone), export.Time(r.LoadedAt, a.project.Zone),
			})
		})
	}
	return err
}

func (a *app) showRejects(ctx context.Context, feeds []*project.Feed, filter layers.RejectFilter) error {
	limit := filter.Limit
	if limit <= 0 {
		limit = screenRows
	}
	filter.Limit = limit + 1
	table := &export.Table{Columns: export.Columns("id", "feed", "source", "line", "class", "problems")}
	more := false
	for _, feed := range feeds {
		shown := 0
		err := a.loader.Rejects(ctx, feed, filter, func(r *layers.Reject) error {
			if shown++; shown > limit {
				more = true
				return nil
			}
			table.Add(export.Text(r.ID), export.Text(r.Feed), export.Text(r.Source), export.Int(r.Line), export.Text(r.Class), export.Text(r.Reason()))
			return nil
		})
		if err != nil {
			return err
		}
	}
	if len(table.Rows) == 0 {
		a.print("No rejects.")
		return nil
	}
	if more {
		defer a.say("There are more: --limit shows more, and --json all.")
	}
	return a.show(table)
}
