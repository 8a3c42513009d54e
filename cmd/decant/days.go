package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
)

func init() { register((*cli).daysCommand) }

func (a *cli) daysCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use: "days [FEED...]", Short: "List the business dates that the feeds have, and those that they lack",
		RunE: a.opened(func(ctx context.Context, names []string) error {
			asked, err := days.ParseRange(from, to)
			if err != nil {
				return err
			}
			records, err := a.dayRecords(ctx, names)
			if err != nil {
				return err
			} else if len(records) == 0 {
				a.say("days.no_dated_feed")
			}
			all, err := days.List(records, asked, time.Now())
			if err != nil {
				return err
			}
			return a.show(a.dayTable(records, all))
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "the first `day`; by default 31 days are listed")
	cmd.Flags().StringVar(&to, "to", "", "the last `day`")
	return cmd
}

func (a *cli) dayRecords(ctx context.Context, names []string) ([]*days.Record, error) {
	feeds, err := a.feeds(names)
	if err != nil {
		return nil, err
	} else if len(names) == 0 {
		feeds = a.project.Feeds
	}
	return a.app.Status.Days().Records(ctx, feeds, len(names) > 0)
}

// dayTable gives programs each capture under its own name too, unless that is another column's.
func (a *cli) dayTable(records []*days.Record, all []days.Day) *export.Table {
	names := slices.Concat([]string{"feed", "day", "captures", "state"}, countNames, []string{"batches", "note"})
	fixed := len(names)
	for _, record := range records {
		for _, name := range record.Feed.CaptureNames() {
			if a.json && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	table := &export.Table{Columns: export.Columns(names...)}
	for _, d := range all {
		captures, values := export.Text(d.Captures.Text()), d.Captures.Values()
		if a.json {
			captures = export.Object(values)
		}
		row := slices.Concat([]export.Value{export.Text(d.Feed.Name), export.Text(d.Date), captures, export.Text(string(d.State))},
			countValues(d.Counts), []export.Value{export.List(d.Batches), export.TextOrNull(d.Note)})
		for _, name := range names[fixed:] {
			row = append(row, export.TextOrNull(values[name]))
		}
		table.Add(row...)
	}
	if !a.json {
		dropIfEmpty(table, "note")
	}
	return table
}

// sayLacking names the deliveries of a date that these feeds, or all, still lack.
func (a *cli) sayLacking(ctx context.Context, feeds []*project.Feed, date string) error {
	if len(feeds) == 0 {
		feeds = a.project.Feeds
	}
	records, err := a.app.Status.Days().Records(ctx, slices.DeleteFunc(slices.Clone(feeds), func(f *project.Feed) bool { return !f.ByDate() }), false)
	for _, record := range records {
		if lacking := record.Lacking(date); len(lacking) > 0 {
			a.say("days.lacks", "feed", record.Feed.Name, "gaps", days.GapOf(lacking))
		}
	}
	return err
}
