package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).dropCommand) }

func (a *cli) dropCommand() *cobra.Command {
	var agreed bool
	cmd := &cobra.Command{
		Use:   "drop NAME --yes",
		Short: "Remove from the stores a feed or dictionary whose file is gone",
		Args:  cobra.ExactArgs(1),
		RunE: a.opened(func(ctx context.Context, args []string) error {
			if !agreed {
				o, err := a.app.Loader.Leftover(ctx, args[0])
				return cmp.Or(err, project.Usage("leftover.consent_needed", "name", o.Name, "contents", o))
			}
			o, err := a.app.Loader.Drop(ctx, args[0])
			if err != nil {
				return err
			} else if !a.json {
				a.print("leftover.dropped", "name", o.Name, "contents", o)
				return nil
			}
			table := &export.Table{Columns: export.Columns("name", "rows", "rejects", "batches", "spooled_files", "archived_rows")}
			table.Add(export.Text(o.Name), export.Int(o.Rows), export.Int(o.Rejects), export.Int(o.Batches), export.Int(o.Spooled), export.Int(o.Archived))
			return a.show(table)
		}),
	}
	cmd.Flags().BoolVar(&agreed, "yes", false, "remove it; without this, only say what would go")
	return cmd
}
