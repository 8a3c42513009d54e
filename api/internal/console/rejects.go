package console

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/api/internal/reply"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
	"github.com/decant-etl/decant/layers/rejects"
)

const commonProblems = 6

type rejectsView struct {
	Feeds, Columns []string
	Groups         []*rejectGroup
	// Selectable rejects can be dismissed, and Replayable ones also be replayed.
	Selectable, Replayable, held bool
	Next                         *string
	PurgedBefore                 *time.Time
	// Total counts all that the search finds, and Problems has the commonest, each summed over the days.
	Total    int64
	Problems []rejects.RejectTally
	// Sole is the feed that the page is about, if there is just one whose rejects can be corrected, and Worksheet leads to its rejects as a workbook.
	Sole, Worksheet string
}

func showRejects(r *request) error {
	var q service.RejectQuery
	if err := r.bind(&q); err != nil {
		return err
	} else if q.Whole() {
		return reply.Table(r.gin.Writer, r.Request, "rejects", q.Format, func(w export.Writer) error {
			_, err := r.user.Rejects.Export(r.ctx, &q, r.spoken, w)
			return err
		})
	}
	view := rejectsView{Feeds: r.feedNames()}
	for _, feed := range r.user.Feeds() {
		for _, field := range feed.Fields {
			if (q.Feed == feed.Name || q.Feed == "" && !feed.Dictionary) && !slices.Contains(view.Columns, field.Name) {
				view.Columns = append(view.Columns, field.Name)
			}
		}
	}
	if err := r.tolerate(view.search(r, q)); err != nil {
		return err
	}
	view.Sole = q.Feed
	if len(view.Groups) == 1 {
		view.Sole = view.Groups[0].Feed
	}
	if feed, err := r.user.Project.Feed(view.Sole); err != nil || feed.Model != nil || feed.Dictionary || view.held {
		view.Sole = ""
	}
	view.Worksheet = changed(worksheetPath, r.query, "feed", view.Sole, "cursor", "")
	return r.show("rejects", view)
}

func (v *rejectsView) search(r *request, q service.RejectQuery) error {
	found, err := r.user.Rejects.List(r.ctx, &q)
	if err != nil {
		return err
	}
	v.Next, v.PurgedBefore = found.Next, found.PurgedBefore
	if v.Groups, err = r.groupRejects(found.Data); err != nil {
		return err
	}
	if q.Batch != 0 && len(v.Groups) > 0 {
		if v.held, err = r.isHeld(q.Batch); err != nil {
			return err
		}
	}
	for _, group := range v.Groups {
		feed, _ := r.user.Project.Feed(group.Feed) // the service has just searched it
		group.Selectable = r.may(access.Operator) && feed.Model == nil && !v.held && slices.ContainsFunc(group.Rows, func(row rejectRow) bool { return row.State == "open" })
		v.Selectable, v.Replayable = v.Selectable || group.Selectable, v.Replayable || group.Selectable && !feed.Dictionary
	}
	q.Page, q.Unmask = service.Page{Limit: service.MaxLimit}, false
	summary, err := r.user.Rejects.Summary(r.ctx, &service.SummaryQuery{RejectQuery: q, Day: "load"})
	if err != nil {
		return err
	}
	rows := map[rejects.RejectTally]int64{}
	for _, tally := range summary.Data {
		rows[rejects.RejectTally{Class: tally.Class, Rule: tally.Rule}] += tally.Rows
		v.Total += tally.First
	}
	for problem, sum := range rows {
		problem.Rows = sum
		v.Problems = append(v.Problems, problem)
	}
	slices.SortFunc(v.Problems, func(a, b rejects.RejectTally) int {
		return cmp.Or(cmp.Compare(b.Rows, a.Rows), strings.Compare(a.Class+a.Rule, b.Class+b.Rule))
	})
	v.Problems = v.Problems[:min(len(v.Problems), commonProblems)]
	return nil
}

func downloadWorksheet(r *request) error {
	var q service.RejectQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	return reply.File(r.gin.Writer, r.Request, q.Feed+"-worksheet", cmp.Or(q.Format, "xlsx"), func(out io.Writer) error {
		return r.user.Rejects.Worksheet(r.ctx, &q, r.spoken, out)
	})
}

// onPicked does something to the rejects that are ticked, feed by feed.
func (r *request) onPicked(do func(feed string, picked service.Replay) (*service.List[service.Batch], error)) error {
	ids := map[string][]string{}
	for _, picked := range r.ticks("picked") {
		feed, id, _ := strings.Cut(picked, "/")
		ids[feed] = append(ids[feed], id)
	}
	if len(ids) == 0 {
		return project.AsUsage(message.Plain(r.t("Tick at least one reject first.")))
	}
	all, waiting := &service.List[service.Batch]{}, false
	for _, feed := range slices.Sorted(maps.Keys(ids)) {
		made, err := do(feed, service.Replay{IDs: ids[feed]})
		if all.Data = append(all.Data, cmp.Or(made, &batchList{}).Data...); err != nil && !r.requested(err) {
			return r.made(all, err)
		}
		waiting = waiting || err != nil
	}
	if waiting && len(all.Data) == 0 {
		return r.leave(r.self())
	}
	return r.made(all, nil)
}

func replayRejects(r *request) error {
	return r.onPicked(func(feed string, picked service.Replay) (*service.List[service.Batch], error) {
		return r.user.Rejects.Replay(r.ctx, feed, picked)
	})
}

func dismissRejects(r *request) error {
	return r.onPicked(func(feed string, picked service.Replay) (*service.List[service.Batch], error) {
		return r.user.Rejects.Dismiss(r.ctx, feed, service.Dismissal{Replay: picked, Note: r.word("note")})
	})
}

func replayFeed(r *request) error {
	return r.made(r.user.Rejects.Replay(r.ctx, r.word("feed"), service.Replay{}))
}

func replayWorksheet(r *request) error {
	return r.upload(func(name string, content io.Reader) error {
		return r.made(r.user.Rejects.ReplayFile(r.ctx, r.word("feed"), name, content))
	})
}
