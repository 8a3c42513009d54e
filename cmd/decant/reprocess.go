package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

func init() { register((*cli).reprocessCommand) }

// dayLayouts are the ways to write a day on the command line.
var dayLayouts = []string{"2006-1-2", "2006/1/2", "20060102"}

func (a *cli) reprocessCommand() *cobra.Command {
	var from, to time.Time
	var stale bool
	cmd := &cobra.Command{
		Use:   "reprocess [FEED...] (--from DAY --to DAY | --stale)",
		Short: "Take some days, or the stale rows, through today's rules and dictionaries again",
	}
	cmd.Flags().TimeVar(&from, "from", from, dayLayouts, "the first `day`")
	cmd.Flags().TimeVar(&to, "to", to, dayLayouts, "the last `day`")
	cmd.Flags().BoolVar(&stale, "stale", false, "take just the rows that differ from what their lookups give now; by default of all feeds")
	cmd.MarkFlagsRequiredTogether("from", "to")
	cmd.MarkFlagsMutuallyExclusive("from", "stale")
	oneFeed := a.loading(cmd, func(ctx context.Context, loader *layers.Loader, feed *project.Feed, _ []string) ([]*control.Batch, error) {
		if stale {
			return loader.ReprocessStale(ctx, feed)
		} else if from.After(to) {
			return nil, project.Usage("command.from_after_to")
		}
		return loader.Reprocess(ctx, feed, from, to)
	}).RunE
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		switch {
		case !stale && (len(names) != 1 || !cmd.Flags().Changed("from")):
			return project.Usage("stale.flags_missing")
		case stale && !cmd.Flags().Changed("dry-run"):
			return a.opened(a.mendStale)(cmd, names)
		case len(names) != 1:
			return project.Usage("stale.one_feed")
		}
		return oneFeed(cmd, names)
	}
	return cmd
}

func (a *cli) mendStale(ctx context.Context, names []string) error {
	feeds, err := a.feeds(names)
	if err != nil {
		return err
	}
	batches, err := a.app.Loader.ReprocessStale(ctx, feeds...)
	if len(batches) == 0 && err == nil {
		a.print("stale.nothing_mended")
		return nil
	}
	return a.report(batches, err)
}
