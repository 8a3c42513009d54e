package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/operate/quality"
)

func init() { register((*cli).qualityCommand) }

func (a *cli) qualityCommand() *cobra.Command {
	var q quality.Request
	cmd := &cobra.Command{
		Use:     "quality [FEED...] --from DAY --to DAY",
		Short:   "State what became of the rows of some days, and whether they came in time",
		Example: "  decant quality transactions --from 2024-01-01 --to 2024-03-31 --by org_id --grain month",
		RunE: a.opened(func(ctx context.Context, names []string) (err error) {
			if q.Feeds, err = a.feeds(names); err != nil {
				return err
			} else if len(names) == 0 {
				q.Feeds = quality.Stated(a.project.Feeds)
			}
			q.Now = time.Now()
			table, err := a.app.Quality.Statement(ctx, q)
			if err != nil {
				return err
			} else if !a.json {
				table = quality.Narrowed(table)
			}
			return a.show(table, q.By...)
		}),
	}
	cmd.Flags().StringVar(&q.From, "from", "", "the first `day`")
	cmd.Flags().StringVar(&q.To, "to", "", "the last `day`")
	cmd.Flags().StringSliceVar(&q.By, "by", nil, "the `columns` to split by, such as an organisation or a branch")
	cmd.Flags().StringVar(&q.Grain, "grain", "", "a row for each day, week, month, quarter or year")
	return cmd
}
