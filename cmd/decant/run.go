package main

import (
	"context"

	"github.com/spf13/cobra"
)

func init() { register((*app).runCommand) }

func (a *app) runCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run [NAME...]",
		Short: "Load what is new: the named feeds and dictionaries, or all",
		RunE: a.opened(func(ctx context.Context, names []string) error {
			feeds, err := a.feeds(names)
			if err != nil {
				return err
			}
			return a.report(a.loader.Run(ctx, feeds...))
		}),
	}
}
