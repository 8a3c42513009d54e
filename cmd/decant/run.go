package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/operate/jobs"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers"
)

func init() { register((*cli).runCommand) }

func (a *cli) runCommand() *cobra.Command {
	var date, from, to string
	var resnapshot, skipLost bool
	var cmd *cobra.Command
	cmd = &cobra.Command{
		Use:   "run [NAME...]",
		Short: "Load what is new, and build what is stale: the named feeds, dictionaries, models or jobs; by default all but jobs",
		RunE: a.opened(func(ctx context.Context, names []string) error {
			var named []*project.Job
			feeds, err := a.feeds(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
				job, err := a.project.Job(name)
				if err == nil {
					named = append(named, job)
				}
				return err == nil
			}))
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("date") && date == "":
				return project.Usage("day.date_invalid", "text", date)
			case named != nil && (len(feeds) > 0 || resnapshot || skipLost):
				return project.Usage("command.jobs_alone")
			case named != nil:
				dates, err := jobs.ParseDates(date, from, to)
				if err != nil {
					return err
				}
				return a.report(a.runJobs(ctx, named, dates))
			case date != "":
				return a.runDate(ctx, feeds, date)
			case !resnapshot && !skipLost && from+to == "":
				return errors.Join(a.report(a.app.Loader.Run(ctx, a.project.WithCalendar(feeds...)...)), a.sayWarnings(ctx, feeds))
			case len(feeds) != 1:
				return project.Usage("command.flags_need_one_feed")
			case skipLost:
				return a.report(a.app.Loader.SkipLost(ctx, feeds[0]))
			case resnapshot:
				return a.report(a.app.Loader.Resnapshot(ctx, feeds[0]))
			}
			return a.report(a.app.Loader.Backfill(ctx, feeds[0], from, to))
		}),
	}
	cmd.Flags().StringVar(&date, "date", "", "take only this business `day`")
	cmd.Flags().StringVar(&from, "from", "", "run a job for each `day` from this one on, or backfill a feed's rows whose cursor is at or after this day, time or number")
	cmd.Flags().StringVar(&to, "to", "", "the last such `day`, time or number")
	cmd.Flags().BoolVar(&resnapshot, "resnapshot", false, "read all rows of the feed's source again, and go on from there")
	cmd.Flags().BoolVar(&skipLost, "skip-lost", false, "go on with a Kafka topic that has lost messages before they were loaded")
	cmd.MarkFlagsMutuallyExclusive("resnapshot", "skip-lost", "date", "from")
	cmd.MarkFlagsMutuallyExclusive("resnapshot", "skip-lost", "date", "to")
	return cmd
}

// runDate takes one business date, and so does not warn of others.
func (a *cli) runDate(ctx context.Context, feeds []*project.Feed, typed string) error {
	date, err := project.ParseDate(typed)
	if err != nil {
		return err
	}
	loader := a.app.Loader.On(layers.Day{Date: date, Only: true})
	return errors.Join(a.report(loader.Run(ctx, a.project.WithCalendar(feeds...)...)), a.sayLacking(ctx, feeds, date))
}

// sayWarnings fails a run after which data is still overdue.
func (a *cli) sayWarnings(ctx context.Context, feeds []*project.Feed) error {
	warnings, err := a.app.Status.Shortfalls(ctx, time.Now(), feeds...)
	for _, warning := range warnings {
		a.say("feed.warning", "cause", warning)
		err = errReported
	}
	return err
}
