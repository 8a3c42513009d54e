package main

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/approval"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func init() { register((*cli).batchesCommand) }

func (a *cli) batchesCommand() *cobra.Command {
	cmd := a.batchesListCommand("batches [FEED]", "Read and act on the ledger")
	var replace bool
	release := &cobra.Command{
		Use: "release BATCH", Short: "Publish a held batch past its tolerances", Args: cobra.ExactArgs(1),
		RunE: a.onBatch(func(ctx context.Context, id int64) (*control.Batch, error) {
			if err := a.divertBatch(ctx, approval.Action{Name: approval.Release, Batch: id, Replace: replace}); err != nil {
				return nil, err
			}
			return a.app.Loader.Release(ctx, id, replace)
		}),
	}
	release.Flags().BoolVar(&replace, "replace", false, "withdraw the rows of earlier files of the same name")
	cmd.AddCommand(a.batchesListCommand("list [FEED]", "List batches, oldest first"), a.batchesShowCommand(), a.personal(release), &cobra.Command{
		Use: "changes BATCH", Short: "List the rows of a fix or of a dictionary's batch, before and after it", Args: cobra.ExactArgs(1), RunE: a.opened(a.listChanges),
	}, &cobra.Command{
		Use: "discard BATCH", Short: "End a held batch without publishing it", Args: cobra.ExactArgs(1),
		RunE: a.onBatch(func(ctx context.Context, id int64) (*control.Batch, error) { return a.app.Loader.Discard(ctx, id) }),
	})
	return cmd
}

func (a *cli) batchesListCommand(use, short string) *cobra.Command {
	var filter control.BatchFilter
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.MaximumNArgs(1)}
	cmd.Flags().StringVar((*string)(&filter.Status), "status", "", "only batches with this `status`")
	cmd.Flags().IntVar(&filter.Last, "limit", 0, "only the newest `N` (default: 50 for people, all with --json)")
	cmd.RunE = a.opened(func(ctx context.Context, args []string) error {
		if _, err := a.feeds(args); err != nil {
			return err
		} else if len(args) == 1 {
			filter.Feed = args[0]
		}
		statuses := []string{"running", "published", "held", "failed", "undone", "discarded"}
		if filter.Status != "" && !slices.Contains(statuses, string(filter.Status)) {
			return project.AsUsage(project.UnknownName("noun.status", string(filter.Status), statuses))
		}
		if filter.Last = max(0, filter.Last); filter.Last == 0 && !a.json {
			filter.Last = screenRows
		}
		batches, err := a.stores.Control.Batches(ctx, filter)
		if err != nil {
			return err
		}
		table := a.batchTable(batches...)
		if !a.json {
			table.Columns = append(table.Columns, export.Column{Name: "started"})
			for i, b := range batches {
				table.Rows[i] = append(table.Rows[i], export.Text(b.StartedAt.In(a.project.Zone).Format("2006-01-02 15:04")))
			}
		}
		return a.show(table)
	})
	return cmd
}

func (a *cli) listChanges(ctx context.Context, args []string) error {
	batch, err := a.numberedBatch(ctx, args[0])
	if err != nil {
		return err
	}
	feed, err := a.project.Feed(batch.Feed)
	if err != nil {
		return err
	} else if !feed.Dictionary && batch.Kind != control.KindFix {
		return project.Usage("batch.no_changes_kept")
	}
	return a.listRevisions(ctx, feed, control.RevisionFilter{Feed: feed.Name, Batch: batch.ID})
}

// onBatch runs a command that changes the batch that its argument names, and shows the result.
func (a *cli) onBatch(change func(ctx context.Context, id int64) (*control.Batch, error)) func(*cobra.Command, []string) error {
	return a.opened(func(ctx context.Context, args []string) error {
		id, err := batchID(args[0])
		if err != nil {
			return err
		}
		batch, err := change(ctx, id)
		if err != nil {
			return err
		}
		if batch.Status == control.Held {
			return a.report([]*control.Batch{batch}, nil)
		}
		return a.show(a.batchTable(batch))
	})
}

func (a *cli) numberedBatch(ctx context.Context, number string) (*control.Batch, error) {
	id, err := batchID(number)
	if err != nil {
		return nil, err
	}
	return a.stores.Control.Batch(ctx, id)
}

func batchID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, project.Usage("batch.id_invalid", "text", text)
	}
	return id, nil
}
