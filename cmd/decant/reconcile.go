package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/reconcile"
)

func init() { register((*cli).reconcileCommand) }

// shownDifferences is how many people get. With --json the list is never cut short.
const shownDifferences = 30

func (a *cli) reconcileCommand() *cobra.Command {
	var repair, totals bool
	cmd := &cobra.Command{
		Use:   "reconcile FEED",
		Short: "Compare a feed's source as it is now with DW, and explain each difference",
		Args:  cobra.ExactArgs(1),
		RunE: a.onFeed(func(ctx context.Context, feed *project.Feed, _ []string) error {
			if repair {
				return a.report(a.app.Loader.Repair(ctx, feed))
			}
			return a.reconcile(ctx, feed, totals)
		}),
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "load what DW lacks or has wrong, as a batch")
	cmd.Flags().BoolVar(&totals, "totals", false, "give the counts, sums and key hashes, and no keys")
	cmd.MarkFlagsMutuallyExclusive("repair", "totals")
	return cmd
}

func (a *cli) reconcile(ctx context.Context, feed *project.Feed, totalsOnly bool) error {
	differences := &export.Table{Columns: export.Columns("key", "reason", "rows", "detail")}
	if a.json && !totalsOnly {
		if err := a.output().Header(differences.Columns); err != nil {
			return err
		}
	}
	result, err := a.app.Loader.Reconcile(ctx, feed, func(d *reconcile.Difference) error {
		row := []export.Value{export.Object(d.Key), export.Text(d.Reason), export.Int(d.Rows), export.Text(d.Detail)}
		switch {
		case totalsOnly:
		case a.json:
			return a.output().Row(row)
		case len(differences.Rows) < shownDifferences:
			row[0] = export.Text(keyText(feed, d.Key))
			differences.Add(row...)
		}
		return nil
	})
	if err == nil && (totalsOnly || !a.json) {
		err = a.show(totalsTable(result.Totals))
	}
	if err == nil && len(differences.Rows) > 0 {
		err = a.show(differences)
	}
	if err != nil {
		return err
	}
	return a.sumUp(feed, result)
}

func totalsTable(totals []reconcile.Total) *export.Table {
	table := &export.Table{Columns: export.Columns("total", "source", "dw", "equal")}
	for _, t := range totals {
		table.Add(export.Text(t.Name), export.Text(t.Source), export.Text(t.DW), export.Bool(t.Source == t.DW))
	}
	return table
}

func keyText(feed *project.Feed, key map[string]string) string {
	var parts []string
	for _, field := range feed.Fields {
		if value, ok := key[field.Name]; ok {
			parts = append(parts, field.Name+"="+value)
		}
	}
	return strings.Join(parts, " ")
}

// sumUp fails the command if a difference is left that a load could mend.
func (a *cli) sumUp(feed *project.Feed, result *reconcile.Result) error {
	if len(result.Rows) == 0 {
		a.print("reconcile.equal")
		return nil
	}
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(result.Rows)) {
		counts = append(counts, humanize.Comma(result.Rows[reason])+" "+reason)
	}
	a.say("reconcile.differing", "counts", strings.Join(counts, ", "))
	if result.Explained() {
		return nil
	}
	a.hint("reconcile "+feed.Name+" --repair", "hint.repair")
	return errReported
}
