package main

import (
	"context"

	"github.com/spf13/cobra"
)

func init() { register((*app).loadCommand) }

func (a *app) loadCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "load FEED FILE...",
		Short: "Load these files, after any dictionary of the feed that has changed",
		Args:  cobra.MinimumNArgs(2),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			feed, err := a.project.Feed(args[0])
			if err != nil {
				return err
			}
			return a.report(a.loader.Load(ctx, feed, args[1:]))
		}),
	}
}
