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
	cmd := &cobra.Command{
		Use:   "reprocess FEED --from DAY --to DAY",
		Short: "Take some days through today's rules and dictionaries again, as one batch",
		Args:  cobra.ExactArgs(1),
	}
	cmd.Flags().TimeVar(&from, "from", from, dayLayouts, "the first `day`")
	cmd.Flags().TimeVar(&to, "to", to, dayLayouts, "the last `day`")
	_, _ = cmd.MarkFlagRequired("from"), cmd.MarkFlagRequired("to") // the flags exist
	return a.loading(cmd, func(ctx context.Context, loader *layers.Loader, feed *project.Feed, _ []string) ([]*control.Batch, error) {
		if from.After(to) {
			return nil, project.Usage("command.from_after_to")
		}
		return loader.Reprocess(ctx, feed, from, to)
	})
}
