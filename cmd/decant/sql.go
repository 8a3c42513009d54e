package main

import (
	"context"

	"github.com/spf13/cobra"
)

func init() { register((*cli).sqlCommand) }

func (a *cli) sqlCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "sql QUERY",
		Short:   "Query the published rows; each feed and dictionary goes by its name",
		Example: `  decant sql "SELECT district, count() FROM readings GROUP BY district"`,
		Args:    cobra.ExactArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			return a.app.Loader.Query(ctx, args[0], a.output())
		}),
	}
}
