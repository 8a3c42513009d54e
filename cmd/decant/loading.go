package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

// loading completes a command that makes batches of one feed, and gives it --dry-run.
func (a *cli) loading(cmd *cobra.Command,
	load func(ctx context.Context, loader *layers.Loader, feed *project.Feed, rest []string) ([]*control.Batch, error),
) *cobra.Command {
	dry := cmd.Flags().Bool("dry-run", false, "show what would happen, and store nothing")
	cmd.RunE = a.onFeed(func(ctx context.Context, feed *project.Feed, rest []string) error {
		if !*dry {
			return a.report(load(ctx, a.app.Loader, feed, rest))
		}
		var batches []*control.Batch
		examples, err := a.app.Loader.DryRun(ctx, feed, func(loader *layers.Loader) (err error) {
			batches, err = load(ctx, loader, feed, rest)
			return err
		})
		if len(batches) == 0 {
			return a.report(nil, err)
		}
		return errors.Join(err, a.reportDryRun(feed, batches, examples))
	})
	return cmd
}

func (a *cli) reportDryRun(feed *project.Feed, batches []*control.Batch, r layers.Examples) error {
	table := a.batchTable(batches...)
	rejects := &export.Table{Columns: export.Columns("feed", "source", "line", "class", "problems")}
	var differences []*control.Difference
	for i, b := range batches {
		var samples []export.Value
		for _, reject := range r.Rejects[b] {
			rejects.Add(export.Text(b.Feed), export.Text(reject.Source), export.Int(reject.Line), export.Text(reject.Class), export.Text(reject.Reason()))
			fields := map[string]export.Value{}
			for at, value := range a.rejectValues(reject) {
				fields[rejectColumns[at].Name] = value
			}
			delete(fields, "id")
			delete(fields, "batch")
			samples = append(samples, export.Object(fields))
		}
		differences = append(differences, r.Differences[b]...)
		if b.ID == 0 {
			table.Rows[i][0] = export.Value{}
		}
		if a.json {
			table.Rows[i] = append(table.Rows[i], export.List(samples), export.List(r.Differences[b]))
		}
	}
	if a.json {
		table.Columns = append(table.Columns, export.Columns("sample_rejects", "sample_changes")...)
	}
	err := a.show(table)
	examples := func(heading message.Code, table *export.Table) {
		if len(table.Rows) > 0 && !a.json {
			a.printf("")
			a.print(heading)
			err = errors.Join(err, a.show(table))
		}
	}
	examples("batch.sample_changes", differenceTable(feed, differences))
	examples("batch.sample_rejects", rejects)
	for _, b := range batches {
		a.sayNotices(b)
		if b.Status != control.DryRun {
			err = errors.Join(err, message.Error("batch.not_published", "feed", b.Feed, "status", b.Status, "reason", b.Reason))
		} else if b.Reason != "" {
			a.say("batch.would_be_held", "feed", b.Feed, "reason", b.Reason)
		}
	}
	a.say("batch.dry_run")
	return err
}
