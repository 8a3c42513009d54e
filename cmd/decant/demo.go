package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/examples"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/jobs"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/kpi"
	"github.com/decant-etl/decant/layers/rejects"
)

const demoFolder = "decant-demo"

func init() { register((*cli).demoCommand) }

func (a *cli) demoCommand() *cobra.Command {
	var serve bool
	var options serveOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Create the example in ./" + demoFolder + " (or the -C folder), load it, and show the results",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("project") {
				a.dir = demoFolder
			}
			if _, err := os.Stat(filepath.Join(a.dir, project.File)); err != nil {
				a.say("demo.creating", "dir", a.dir)
				if _, err := examples.Create(a.dir, examples.OilWater, time.Now()); err != nil {
					return err
				}
			}
			if err := a.open(cmd.Context()); err != nil {
				return err
			}
			if err := a.demo(cmd.Context(), serve); err != nil || !serve {
				return err
			}
			return a.serveDemo(cmd.Context(), options)
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "then serve the console, and print how to log in")
	options.addListen(cmd)
	return cmd
}

// serveDemo gives the demo's admin a new password each time, since none is kept.
func (a *cli) serveDemo(ctx context.Context, options serveOptions) error {
	const name = "demo"
	user, err := a.stores.Control.User(ctx, name)
	if err != nil {
		return err
	}
	user, password := cmp.Or(user, &control.User{Name: name, CreatedBy: actor(), Rights: control.Rights{Roles: []string{access.Admin}}}), newPassword()
	if err := access.Save(ctx, a.project, a.stores.Control, user, password); err != nil {
		return err
	}
	options.started = func(url string) {
		a.say("demo.serving", "url", url, "user", name, "password", password)
	}
	return a.serve(ctx, options)
}

// demo loads by way of the example's job if the console is to show that run.
func (a *cli) demo(ctx context.Context, byJob bool) error {
	readings, err := a.project.Feed("readings")
	if err != nil {
		return project.Usage("demo.other_project", "dir", a.dir)
	}
	if byJob {
		err = a.report(a.runJobs(ctx, a.project.Jobs[:1], jobs.Dates{}))
	} else {
		err = a.report(a.app.Loader.Run(ctx))
	}
	if err != nil || a.json {
		return err
	}
	a.printf("")
	a.print("demo.rejects_heading")
	if err := a.showRejects(ctx, []*project.Feed{readings}, rejects.Filter{Limit: 6}); err != nil {
		return err
	}
	a.printf("")
	a.print("demo.kpi_heading")
	if err := a.queryKPI(ctx, "discharge", kpi.Request{By: []string{"district"}}, kpiOutput{}); err != nil {
		return err
	}
	a.printf("")
	a.hint("kpi query discharge --by category --grain quarter", "hint.another_cut")
	a.hint(`sql "SELECT * FROM readings LIMIT 5"`, "hint.rows_in_dw")
	return nil
}
