package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

func (a *cli) dictHistoryCommand() *cobra.Command {
	var last int
	cmd := &cobra.Command{
		Use: "history NAME [KEY…]", Short: "List the changes to a dictionary or to one entry, oldest first", Args: cobra.MinimumNArgs(1),
		RunE: a.onDictionary(func(ctx context.Context, d *project.Feed, key []string) error {
			if last = max(0, last); last == 0 && !a.json {
				last = screenRows
			}
			return a.listRevisions(ctx, d, control.RevisionFilter{Feed: d.Name, Key: strings.Join(key, ", "), Last: last})
		}),
	}
	cmd.Flags().IntVar(&last, "limit", 0, "only the newest `N` (default: 50 for people, all with --json)")
	return cmd
}

func (a *cli) dictDiffCommand() *cobra.Command {
	var batch int64
	cmd := &cobra.Command{
		Use: "diff NAME", Short: "Show what a held load would change", Args: cobra.ExactArgs(1),
		RunE: a.onDictionary(func(ctx context.Context, d *project.Feed, _ []string) error {
			if batch == 0 {
				held, err := a.stores.Control.Batches(ctx, control.BatchFilter{Feed: d.Name, Status: control.Held, Last: 1})
				if err != nil || len(held) == 0 {
					a.print("dictionary.not_held", "dictionary", d.Name)
					return err
				}
				batch = held[0].ID
			} else if _, err := a.stores.Control.Batch(ctx, batch); err != nil {
				return err
			}
			return a.listRevisions(ctx, d, control.RevisionFilter{Feed: d.Name, Batch: batch})
		}),
	}
	cmd.Flags().Int64Var(&batch, "batch", 0, "what this `batch` changed instead")
	return cmd
}
