package main

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/examples"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers"
)

const demoFolder = "decant-demo"

func init() { register((*app).demoCommand) }

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Create the example in ./" + demoFolder + " (or the -C folder), load it, and show the results",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("project") {
				a.dir = demoFolder
			}
			if _, err := os.Stat(filepath.Join(a.dir, project.File)); err != nil {
				a.say("Creating %s: a city's restaurant oil-water separators. All of its data is generated.", a.dir)
				if _, err := examples.Create(a.dir, examples.OilWater, time.Now()); err != nil {
					return err
				}
			}
			if err := a.open(cmd.Context()); err != nil {
				return err
			}
			return a.demo(cmd.Context())
		},
	}
}

func (a *app) demo(ctx context.Context) error {
	readings, err := a.project.Feed("readings")
	if err != nil {
		return project.UsageError(a.dir + " holds another project; name an empty folder with -C")
	}
	if err := a.report(a.loader.Run(ctx)); err != nil || a.json {
		return err
	}
	a.print("")
	a.print("Some of the rows that were turned away:")
	if err := a.showRejects(ctx, []*project.Feed{readings}, layers.RejectFilter{Limit: 6}); err != nil {
		return err
	}
	a.print("")
	a.print("The KPI discharge, by district:")
	if err := a.queryKPI(ctx, "discharge", kpi.Request{By: []string{"district"}}, kpiOutput{}); err != nil {
		return err
	}
	a.print("")
	a.hint("kpi query discharge --by category --grain quarter", "another cut")
	a.hint(`sql "SELECT * FROM readings LIMIT 5"`, "the rows in DW")
	return nil
}
