package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

func init() { register((*cli).rebuildCommand) }

func (a *cli) rebuildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rebuild FEED",
		Short: "Apply a change of type, key, time or time zone to the stored rows",
		Args:  cobra.ExactArgs(1),
	}
	times := cmd.Flags().String("times", "", "`what` stays of a time under a new zone, wall-clock or instant; by default it goes by how the source wrote it")
	return a.loading(cmd, func(ctx context.Context, loader *layers.Loader, feed *project.Feed, _ []string) ([]*control.Batch, error) {
		return loader.Rebuild(ctx, feed, layers.Times(*times))
	})
}
