package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/plan"
)

func init() { register((*cli).planCommand) }

func (a *cli) planCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "plan",
		Short: "Show what the project's files would change in the stores, and change nothing",
		Args:  cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			changes, err := a.app.Planner.Changes(ctx)
			if err != nil {
				return err
			} else if len(changes) == 0 && !a.json {
				a.print("plan.nothing")
				return nil
			}
			table := &export.Table{Columns: export.Columns("name", "change", "needs", "detail")}
			for _, c := range changes {
				table.Add(export.Text(c.Name), export.Text(c.Change), export.Text(c.Needs), export.Text(c.Detail))
			}
			err = a.show(table)
			for _, c := range slices.CompactFunc(changes, func(x, y plan.Change) bool { return x.Name == y.Name && x.Needs == y.Needs }) {
				switch c.Needs {
				case plan.NeedsRebuild:
					a.hint("rebuild "+c.Name, "plan.hint_rebuild")
				case plan.NeedsDrop:
					a.hint("drop "+c.Name, "plan.hint_drop")
				}
			}
			return err
		}),
	}
}
