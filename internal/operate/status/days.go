package status

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/project"
)

// mostGaps is how many findings a feed's gaps make. The last takes in all later gaps, so that none drops out and seems to be over.
const mostGaps = 10

// Days reads the feeds' business dates.
func (s Survey) Days() days.Reader {
	return days.Reader{Control: s.Stores.Control, Feeds: s.Loader.Feeds.Reader}
}

// ofDays has a finding for each date, so that only its own files end its notice.
func (s Survey) ofDays(ctx context.Context, now time.Time) (findings []Finding, err error) {
	for _, feed := range s.Project.Feeds {
		if !feed.ByDate() {
			continue
		}
		record, err := s.Days().Record(ctx, feed)
		if _, unknown := errors.AsType[days.CalendarFault](err); unknown {
			continue // it is the feed's shortfall
		} else if err != nil {
			return nil, err
		}
		gaps := record.Unloaded(now)
		for i, gap := range gaps[:min(len(gaps), mostGaps)] {
			named := []days.Gap{gap}
			if i == mostGaps-1 {
				named = slices.Clone(gaps[i:])
				slices.Reverse(named)
			}
			f := Finding{
				Kind: "day", Name: message.Text("days.day_of_feed", "day", gap.From, "feed", feed.Name), Feed: feed.Name, State: Late, Occasion: named[0].To,
				Detail: message.Text("days.lacks", "feed", feed.Name, "gaps", days.Describe(named)),
				Advice: message.Text("days.advice_missing", "feed", feed.Name, "day", gap.From),
			}
			if feed.ReadsOnlyPresent() && record.LoadedAfter(gap.From) {
				f.Advice = message.Text("days.advice_table")
			}
			if record.Start() == "" { // its one gap moves on each day, without being over
				f.Kind, f.Name, f.Topic = "feed", feed.Name, "days"
			}
			findings = append(findings, f)
		}
	}
	return findings, nil
}

// shortfallOfDays judges a dated feed by its deliveries, whenever they came. Only one with a deadline falls short by a gap.
func (s Survey) shortfallOfDays(ctx context.Context, feed *project.Feed, now time.Time) (*Shortfall, error) {
	record, err := s.Days().Record(ctx, feed)
	if err != nil {
		return nil, err
	}
	if fall := fallOf(record, now); fall != nil {
		return fall, nil
	} else if gaps := record.Gaps(now); gaps != nil && feed.Expect.By != "" {
		slices.Reverse(gaps)
		return &Shortfall{feed.Name, MissingDays, message.Text("days.overdue", "gaps", days.Describe(gaps))}, nil
	}
	return nil, nil
}

// fallOf compares the newest date, once it is complete, with the complete ones before it.
func fallOf(record *days.Record, now time.Time) *Shortfall {
	limit := record.Feed.Expect.MaxFall
	if limit == nil || record.Newest == "" {
		return nil
	}
	var volumes []int64
	for _, date := range slices.Backward(record.Dates(max(record.First, days.Add(record.Newest, -366)), record.Newest)) {
		day := days.Sum(record.On(date, now))[0]
		whole := day.Due && len(record.Lacking(date)) == 0
		if !whole && volumes == nil || len(volumes) > usualPeriods {
			break
		} else if whole {
			volumes = append(volumes, day.Counts.Read)
		}
	}
	usual, fallen := hasFallen(volumes, limit)
	if !fallen {
		return nil
	}
	return &Shortfall{record.Feed.Name, VolumeFall,
		message.Text("days.fall", "rows", humanize.Comma(volumes[0]), "day", record.Newest, "usual", humanize.Comma(usual), "limit", limit)}
}
