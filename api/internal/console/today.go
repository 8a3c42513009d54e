package console

import (
	"maps"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/status"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/rejects"
)

const trendDays = 30

type todayView struct {
	// Troubles need a person.
	Troubles, Stale, Stores []service.Finding
	Feeds                   []freshness
	Models                  []service.Model
	Jobs                    []service.Job
	// Held counts batches, and Rejected the rows of the trend.
	Held, Rejected int64
	Trend          *chart
	// RejectsLink opens the rows of the trend.
	RejectsLink string
}

// freshness is how a feed stands, with its last load if it has one.
type freshness struct {
	service.Finding
	Last *service.Batch
}

// Current counts the feeds that are loaded and on time.
func (v todayView) Current() (n int) {
	for _, feed := range v.Feeds {
		if toneOf(string(feed.State)) == good {
			n++
		}
	}
	return n
}

func showToday(r *request) (err error) {
	if !r.may(access.Operator) {
		return r.redirect(r.menu()[0].Entries[0].Path)
	}
	findings, err := r.user.Health.Status(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	var view todayView
	for _, f := range findings.Data {
		if f.State.NeedsAttention() {
			view.Troubles = append(view.Troubles, f)
		} else if f.State == status.Stale && f.Kind != "model" {
			view.Stale = append(view.Stale, f)
		}
		if f.Kind == "batch" {
			view.Held++
		}
		switch f.Kind {
		case "store":
			view.Stores = append(view.Stores, f)
		case "batch", "feed", "day":
			if f.Feed != "" && !r.isModel(f.Feed) && !slices.ContainsFunc(view.Feeds, func(graver freshness) bool { return graver.Feed == f.Feed }) {
				view.Feeds = append(view.Feeds, freshness{Finding: f})
			}
		}
	}
	// This is the page that tells of a store which is down, so it does without what that cannot give.
	if err := view.complete(r); err != nil {
		r.report(err)
	}
	return r.show("today", view)
}

func (v *todayView) complete(r *request) error {
	for i, feed := range v.Feeds {
		last, err := r.user.Batches.List(r.ctx, &service.BatchQuery{Feed: feed.Feed, Status: "published", Kind: string(control.KindLoad), Page: service.Page{Limit: 1}})
		if err != nil {
			return err
		} else if len(last.Data) > 0 {
			v.Feeds[i].Last = &last.Data[0]
		}
	}
	models, err := r.user.Models.List(r.ctx, &service.Page{Limit: service.MaxLimit})
	if err != nil {
		return err
	}
	v.Models = models.Data
	if r.mayAll(access.Operator) {
		jobs, err := r.user.Jobs.List(r.ctx, &service.Page{})
		if err != nil {
			return err
		}
		v.Jobs = jobs.Data
	}
	days, today := make([]string, trendDays), time.Now().In(r.user.Project.Zone)
	for i := range days {
		days[i] = today.AddDate(0, 0, i+1-trendDays).Format(time.DateOnly)
	}
	q := &service.SummaryQuery{RejectQuery: service.RejectQuery{Class: feedtable.Rejected, State: "all", Page: service.Page{Limit: service.MaxLimit}}, Day: r.query.Get("day")}
	if q.Day == "load" {
		q.LoadedFrom = days[0]
	} else {
		q.From, q.To = days[0], days[trendDays-1]
	}
	v.RejectsLink = address("/rejects", "class", q.Class, "state", q.State, "from", q.From, "to", q.To, "loaded_from", q.LoadedFrom)
	summary, err := r.user.Rejects.Summary(r.ctx, q)
	if err != nil {
		return err
	}
	return v.drawTrend(r, days, summary.Data)
}

func (v *todayView) drawTrend(r *request, days []string, tallies []rejects.RejectTally) (err error) {
	byClass := map[string][]float64{}
	for _, tally := range tallies {
		if at := slices.Index(days, tally.Day); at >= 0 {
			if byClass[tally.Class] == nil {
				byClass[tally.Class] = make([]float64, len(days))
			}
			byClass[tally.Class][at] += float64(tally.First)
			v.Rejected += tally.First
		}
	}
	trend := plot{kind: stacks}
	for _, day := range days {
		trend.labels = append(trend.labels, day[len("2006-"):])
	}
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		trend.names, trend.values = append(trend.names, r.term(class)), append(trend.values, byClass[class])
	}
	if v.Rejected > 0 {
		v.Trend, err = trend.draw(r.t("Rejected rows by day and class"), 720)
	}
	return err
}

func mendFeed(r *request) error { return r.made(r.user.Batches.ReprocessStale(r.ctx, r.word("feed"))) }

func loadFeed(r *request) error { return r.made(r.user.Batches.Run(r.ctx, r.word("feed"), "")) }
