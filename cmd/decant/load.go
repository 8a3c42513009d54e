package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers"
)

func init() { register((*cli).loadCommand) }

func (a *cli) loadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "load FEED FILE...",
		Short: "Load these files, after any dictionary of the feed that has changed",
		Args:  cobra.MinimumNArgs(2),
	}
	date := cmd.Flags().String("date", "", "the business `date` of files whose path has none")
	return a.loading(cmd, func(ctx context.Context, loader *layers.Loader, feed *project.Feed, files []string) (_ []*control.Batch, err error) {
		var day layers.Day
		if cmd.Flags().Changed("date") {
			if day.Date, err = project.ParseDate(*date); err != nil {
				return nil, err
			}
		}
		return loader.On(day).Load(ctx, feed, files)
	})
}
