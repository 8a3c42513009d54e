package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
)

func init() { register((*cli).sqlCommand) }

func (a *cli) sqlCommand() *cobra.Command {
	var out outFile
	cmd := &cobra.Command{
		Use:     "sql QUERY",
		Short:   "Query the published rows; each feed and dictionary goes by its name",
		Example: `  decant sql "SELECT district, count() FROM readings GROUP BY district"`,
		Args:    cobra.ExactArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			query := func(w export.Writer) error { return a.app.Loader.Query(ctx, args[0], w) }
			if out.given() {
				return a.save(out, query)
			}
			return query(a.output())
		}),
	}
	out.addFlags(cmd.Flags())
	return cmd
}
