package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).modelCommand) }

func (a *cli) modelCommand() *cobra.Command {
	return group("model", "List, build and test models", a.modelListCommand(), a.modelBuildCommand(), a.modelTestCommand())
}

func (a *cli) modelListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the models with their inputs, and say which are stale",
		Args:  cobra.NoArgs,
		RunE: a.opened(func(ctx context.Context, _ []string) error {
			standings, err := a.app.Loader.Standings(ctx)
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("name", "inputs", "stale", "detail")}
			for _, standing := range standings {
				var inputs []string
				for _, input := range standing.Model.Inputs() {
					inputs = append(inputs, input.Name)
				}
				table.Add(export.Text(standing.Model.Name), export.List(inputs), export.Bool(standing.Stale()), export.TextOrNull(standing.Remark()))
			}
			return a.show(table)
		}),
	}
}

func (a *cli) modelBuildCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "build NAME", Short: "Build a model from the rows that its inputs have now", Args: cobra.ExactArgs(1)}
	full := cmd.Flags().Bool("full", false, "build all days, whatever is stale")
	cmd.RunE = a.opened(func(ctx context.Context, args []string) error {
		model, err := a.project.Model(args[0])
		if err != nil {
			return err
		}
		return a.report(a.app.Loader.Build(ctx, model, *full))
	})
	return cmd
}

func (a *cli) modelTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test [NAME...]",
		Short: "Compare these models, or all, with a full recomputation, and run their examples",
		RunE: a.opened(func(ctx context.Context, names []string) (failure error) {
			models, err := a.namedModels(names)
			if err != nil {
				return err
			}
			table := &export.Table{Columns: export.Columns("model", "test", "passed", "detail")}
			for _, model := range models {
				results, err := a.app.Loader.Models().Test(ctx, model)
				if err != nil {
					return err
				}
				for _, result := range results {
					if table.Add(export.Text(result.Model), export.Text(result.Test), export.Bool(result.Passed), export.TextOrNull(result.Detail)); !result.Passed {
						failure = errReported
					}
				}
			}
			if err := a.show(table); err != nil {
				return err
			}
			return failure
		}),
	}
}

// namedModels finds models by name, or gives all when none is named.
func (a *cli) namedModels(names []string) (models []*project.Feed, err error) {
	if len(names) == 0 {
		return a.project.Models(), nil
	}
	models = make([]*project.Feed, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		models[i], err = a.project.Model(names[i])
	}
	return models, err
}
