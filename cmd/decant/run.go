package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).runCommand) }

func (a *cli) runCommand() *cobra.Command {
	var from, to string
	var resnapshot, skipLost bool
	cmd := &cobra.Command{
		Use:   "run [NAME...]",
		Short: "Load what is new: the named feeds, dictionaries or jobs; by default all feeds",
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
			case named != nil && (len(feeds) > 0 || resnapshot || skipLost || from+to != ""):
				return project.Usage("command.jobs_alone")
			case named != nil:
				return a.report(a.runJobs(ctx, named))
			case !resnapshot && !skipLost && from+to == "":
				return errors.Join(a.report(a.app.Loader.Run(ctx, feeds...)), a.sayWarnings(ctx, feeds))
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
	cmd.Flags().StringVar(&from, "from", "", "backfill the rows whose cursor is at or after this `day`, time or number")
	cmd.Flags().StringVar(&to, "to", "", "backfill the rows whose cursor is at or before this `day`, time or number")
	cmd.Flags().BoolVar(&resnapshot, "resnapshot", false, "read all rows of the feed's source again, and go on from there")
	cmd.Flags().BoolVar(&skipLost, "skip-lost", false, "go on with a Kafka topic that has lost messages before they were loaded")
	cmd.MarkFlagsMutuallyExclusive("resnapshot", "skip-lost", "from")
	cmd.MarkFlagsMutuallyExclusive("resnapshot", "skip-lost", "to")
	return cmd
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
