package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
)

func (a *app) dictHistoryCommand() *cobra.Command {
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

func (a *app) dictDiffCommand() *cobra.Command {
	var batch int64
	cmd := &cobra.Command{
		Use: "diff NAME", Short: "Show what a held load would change", Args: cobra.ExactArgs(1),
		RunE: a.onDictionary(func(ctx context.Context, d *project.Feed, _ []string) error {
			if batch == 0 {
				held, err := a.stores.Control.Batches(ctx, control.BatchFilter{Feed: d.Name, Status: control.Held, Last: 1})
				if err != nil || len(held) == 0 {
					a.print("%s is not held; --batch shows what an earlier load changed.", d.Name)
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

func (a *app) listRevisions(ctx context.Context, d *project.Feed, filter control.RevisionFilter) error {
	columns := export.Columns("version", "batch", "event", "by", "at", "change", "key", "values")
	if a.json {
		columns = append(columns[:len(columns)-1], export.Columns("before", "after")...)
	}
	if err := a.output().Header(columns); err != nil {
		return err
	}
	side := func(values map[string]string) export.Value {
		if values == nil {
			return export.Value{}
		}
		return export.Object(values)
	}
	return a.stores.Control.Revisions(ctx, filter, func(r *control.Revision) error {
		change, values := describeDifference(d, &r.Difference)
		row := []export.Value{
			export.Int(r.Version), export.Int(r.Batch), export.Text(string(r.Event)), export.Text(r.Actor),
			export.Time(r.At.Truncate(time.Second), a.project.Zone), export.Text(change), export.Text(r.Key),
		}
		if a.json {
			return a.output().Row(append(row, side(r.Before), side(r.After)))
		}
		return a.output().Row(append(row, export.Text(values)))
	})
}

// printDifference shows people a few of the entries that a dictionary's batch changes, or would.
func (a *app) printDifference(ctx context.Context, b *control.Batch) error {
	d, err := a.project.Feed(b.Feed)
	if err != nil || !d.Dictionary && b.Kind != control.KindFix || a.json {
		return nil //nolint:nilerr // the ledger outlives a dictionary's file
	}
	var some []*control.Difference
	err = a.stores.Control.Revisions(ctx, control.RevisionFilter{Feed: d.Name, Batch: b.ID, Last: shownItems + 1}, func(r *control.Revision) error {
		some = append(some, &r.Difference)
		return nil
	})
	if err != nil || len(some) == 0 {
		return err
	}
	a.print("")
	if err = a.show(differenceTable(d, some[max(0, len(some)-shownItems):])); len(some) > shownItems && !d.Dictionary {
		a.hint(fmt.Sprint("batches changes ", b.ID), "the whole difference")
	} else if len(some) > shownItems {
		a.hint(fmt.Sprintf("dict diff %s --batch %d", d.Name, b.ID), "the whole difference")
	}
	return err
}
