package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
)

// alertsFor is how long a stream's alert is shown.
const alertsFor = 24 * time.Hour

func (s Survey) ofFeeds(ctx context.Context, now time.Time) (findings []Finding, err error) {
	warnings, err := s.Shortfalls(ctx, now)
	if err != nil {
		return nil, err
	}
	warnings = slices.DeleteFunc(warnings, func(w Shortfall) bool { return w.Kind == MissingDays }) // ofDays has each gap
	for _, w := range warnings {
		f := Finding{Kind: "feed", Name: w.Feed, Feed: w.Feed, Topic: "expect", State: Late, Detail: w.Message, Advice: message.Text("status.advice_ask_sender")}
		if w.Kind == NoCalendar {
			f.State, f.Advice = Warning, message.Text("status.advice_run", "feed", s.Project.Calendar.Name)
		}
		findings = append(findings, f)
	}
	for _, feed := range s.Project.Feeds {
		if feed.Model != nil {
			continue
		}
		last, err := s.Stores.Control.LastLoad(ctx, feed.Name)
		if err != nil {
			return nil, err
		}
		f := Finding{Kind: "feed", Name: feed.Name, Feed: feed.Name, State: Idle, Detail: message.Text("status.nothing_loaded")}
		if last != nil {
			f.State, f.At, f.Batch = OK, *last.EndedAt, last.ID
			f.Detail = message.Text("status.batch_loaded", "batch", last.ID, "read", humanize.Comma(last.Counts.Read), "loaded", humanize.Comma(last.Counts.Loaded), "rejected", humanize.Comma(last.Counts.Rejected))
		}
		if last != nil && last.Status == control.Failed {
			f.State, f.Detail, f.Occasion = Failing, message.Text("status.batch_failed", "batch", last.ID, "reason", last.Reason), s.dayOf(f.At)
			f.Advice = message.Text("status.advice_run", "feed", feed.Name)
		}
		if f.State == Failing || !feed.Dictionary && !slices.ContainsFunc(warnings, func(w Shortfall) bool { return w.Feed == feed.Name }) {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func (s Survey) ofBatches(ctx context.Context, now time.Time) (findings []Finding, err error) {
	held, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Status: control.Held})
	if err != nil {
		return nil, err
	}
	for _, b := range held {
		f := Finding{Kind: "batch", Name: message.Text("status.batch_of_feed", "batch", b.ID, "feed", b.Feed), Feed: b.Feed, Batch: b.ID, State: Held, At: b.StartedAt, Detail: b.Reason,
			Advice: message.Text("status.advice_held", "batch", b.ID)}
		// Each change of a stream brings its model a new build, and people are to hear of the hold only once a day.
		if _, err := s.Project.Model(b.Feed); err == nil {
			f.Name, f.Occasion = message.Text("status.build_of_model", "model", b.Feed), s.dayOf(b.StartedAt)
		}
		findings = append(findings, f)
	}
	alerts, err := s.Stores.Control.Alerts(ctx, now.Add(-alertsFor))
	for _, a := range alerts {
		findings = append(findings, Finding{Kind: "feed", Name: a.Feed, Feed: a.Feed, Batch: a.Batch, Topic: "alert", State: Warning, At: a.At,
			Detail: strings.TrimPrefix(a.Notice, control.Alert), Advice: fmt.Sprintf("decant batches show %d", a.Batch)})
	}
	return findings, err
}

func (s Survey) ofRejects(ctx context.Context, now time.Time) (findings []Finding, err error) {
	for _, feed := range s.Project.Feeds {
		w, err := s.Loader.Rejects.PurgeWarning(ctx, feed, now)
		if err != nil {
			return nil, err
		} else if w != nil {
			findings = append(findings, Finding{Kind: "feed", Name: feed.Name, Feed: feed.Name, Topic: "purge", State: Warning, Detail: w.String(),
				Advice: fmt.Sprintf("decant rejects export %s --out fix.xlsx", feed.Name)})
		}
	}
	return findings, nil
}
