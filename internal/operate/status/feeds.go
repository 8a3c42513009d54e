package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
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
	held, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Status: control.Held})
	if err != nil {
		return nil, err
	}
	for _, feed := range s.Project.Feeds {
		if feed.Model != nil {
			continue
		}
		last, err := s.lastLoad(ctx, feed)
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
		troubled := slices.ContainsFunc(warnings, func(w Shortfall) bool { return w.Feed == feed.Name }) ||
			slices.ContainsFunc(held, func(b *control.Batch) bool { return b.Feed == feed.Name })
		if f.State == Failing || !feed.Dictionary && !troubled {
			findings = append(findings, f)
		}
	}
	return append(findings, s.ofHeld(held)...), nil
}

// listingPatience bounds the look at a failing feed's folder, which may be on a server.
const listingPatience = 3 * time.Second

// lastLoad passes over a failure whose files are gone, since no later load might ever end it.
func (s Survey) lastLoad(ctx context.Context, feed *project.Feed) (*control.Batch, error) {
	last, err := s.Stores.Control.LastLoad(ctx, feed.Name)
	if err != nil || last == nil || last.Status != control.Failed || len(feed.Source.Files) == 0 {
		return last, err
	}
	if last, err = s.Stores.Control.Batch(ctx, last.ID); err != nil || !s.filesGone(ctx, feed, last.Files) {
		return last, err
	}
	published, err := s.Stores.Control.Batches(ctx, control.BatchFilter{Feed: feed.Name, Kind: control.KindLoad, Status: control.Published, Last: 1})
	if len(published) == 0 {
		return nil, err
	}
	return published[0], err
}

// filesGone is false for a folder that cannot be listed.
func (s Survey) filesGone(ctx context.Context, feed *project.Feed, files []*control.File) bool {
	ctx, cancel := context.WithTimeout(ctx, listingPatience)
	defer cancel()
	drop := dropfolder.Of(s.Project, &feed.Source)
	defer drop.Close()
	listed, err := drop.List(ctx, time.Now())
	present := map[string]bool{}
	for _, found := range listed {
		present[drop.Name(found.Path)] = true
	}
	return err == nil && len(files) > 0 && !slices.ContainsFunc(files, func(file *control.File) bool {
		return present[file.Name] || dropfolder.Local(s.Project.Path(file.Name)).Stamp != ""
	})
}

func (s Survey) ofHeld(held []*control.Batch) (findings []Finding) {
	for _, b := range held {
		f := Finding{Kind: "batch", Name: message.Text("status.batch_of_feed", "batch", b.ID, "feed", b.Feed), Feed: b.Feed, Batch: b.ID, State: Held, At: b.StartedAt, Detail: b.Reason,
			Advice: message.Text("status.advice_held", "batch", b.ID)}
		// Each change of a stream brings its model a new build, and people are to hear of the hold only once a day.
		if _, err := s.Project.Model(b.Feed); err == nil {
			f.Name, f.Occasion = message.Text("status.build_of_model", "model", b.Feed), s.dayOf(b.StartedAt)
		}
		findings = append(findings, f)
	}
	return findings
}

func (s Survey) ofStreamAlerts(ctx context.Context, now time.Time) (findings []Finding, err error) {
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
