package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Batch is an entry of the ledger, less the files that were undone alone. For an asker with a scope, its accounts are of the rows in that scope which DW and ODS_ERR still have.
type Batch struct {
	ID     int64  `json:"id"`
	Feed   string `json:"feed"`
	Status string `json:"status"`
	control.Counts
	Reason      string     `json:"reason" doc:"Why it is not published."`
	Kind        string     `json:"kind"`
	Actor       string     `json:"actor"`
	StartedAt   *time.Time `json:"started_at"`
	EndedAt     *time.Time `json:"ended_at"`
	Uncounted   bool       `json:"uncounted,omitempty" doc:"Under a scope, only published rows can be counted. The zeros of any other batch say nothing."`
	TokenUsers  []string   `json:"token_users,omitempty" doc:"If the actor is a token, its owner and its makers."`
	ReleasedBy  string     `json:"released_by,omitempty" doc:"Who released it after it was held. Under approval, the requester and the approver, as in li + wang."`
	HeldBecause string     `json:"held_because,omitempty" doc:"Why it had been held, if it was released."`
}

// BatchQuery narrows the ledger.
type BatchQuery struct {
	Feed   string `query:"feed"`
	Status string `query:"status" enum:"running,published,held,failed,undone,discarded"`
	Kind   string `query:"kind" enum:"load,replay,reprocess,fix,dismiss,rebuild"`
	From   string `query:"from" doc:"The first day on which it started."`
	To     string `query:"to" doc:"The last such day, included."`
	Page
}

// List lists the newest first.
func (a Batches) List(ctx context.Context, q *BatchQuery) (*List[Batch], error) {
	feeds, err := a.r.feedsNamed(access.Regulator, q.Feed)
	if err != nil {
		return nil, err
	}
	filter := control.BatchFilter{Feeds: namesOf(feeds), Status: control.Status(q.Status), Kind: control.Kind(q.Kind), Last: q.size() + 1}
	if filter.Before, err = q.number(); err != nil {
		return nil, err
	} else if filter.From, filter.To, err = a.r.days("", q.From, q.To); err != nil {
		return nil, err
	}
	found, err := a.r.control.Batches(ctx, filter)
	if err != nil {
		return nil, err
	}
	slices.Reverse(found)
	batches, err := a.shown(ctx, found)
	return fetched(batches, &q.Page, func(last Batch) int64 { return last.ID }), err
}

// shown leaves out the batches that are out of reach, and counts the rest within the scope.
func (a Batches) shown(ctx context.Context, found []*control.Batch) (batches []Batch, err error) {
	found = slices.DeleteFunc(slices.Clone(found), func(b *control.Batch) bool { return b == nil })
	if len(found) == 0 {
		return nil, nil
	}
	standing, err := a.r.control.StandingCounts(ctx, found)
	counts := map[string]map[uint32]control.Counts{}
	for _, feed := range a.r.Feeds() {
		ours := slices.DeleteFunc(slices.Clone(found), func(b *control.Batch) bool { return b.Feed != feed.Name })
		counts[feed.Name] = nil
		if a.r.Who.Scoped() && len(ours) > 0 && err == nil {
			err = a.r.query(ctx, false, func(ctx context.Context) (err error) {
				counts[feed.Name], err = a.r.app.Loader.Rows.CountsInScope(ctx, feed, a.r.Who.Scope, ours)
				return err
			})
		}
	}
	for _, b := range found {
		batch := Batch{b.ID, b.Feed, string(b.Status), standing[b.ID], b.Reason, string(b.Kind), b.Actor, a.r.local(&b.StartedAt), a.r.local(b.EndedAt), false, b.TokenUsers, b.ReleasedBy, b.HeldBecause}
		inScope, reached := counts[b.Feed]
		if a.r.Who.Scoped() {
			batch.Counts, batch.Uncounted = inScope[b.Attempt], b.Status != control.Published
		}
		if a.r.Who.Scoped() || a.r.lacksInputs(b.Feed) {
			batch.Reason, batch.HeldBecause = "", ""
		}
		if reached {
			batches = append(batches, batch)
		}
	}
	return batches, err
}

// BatchDetail explains a batch. An asker with a scope gets no files, since their counts are of all rows.
type BatchDetail struct {
	Batch
	FeedVersion  string            `json:"feed_version"`
	Dictionaries map[string]uint32 `json:"dictionaries" doc:"The version of each that it looked up, or of each input of a model."`
	Timings      []control.Timing  `json:"timings"`
	Files        []BatchFile       `json:"files" nullable:"false"`
}

// BatchFile is one input of a batch.
type BatchFile struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
	Status string `json:"status"`
	control.Counts
	Problems []control.ProblemCount `json:"problems"`
	Repairs  []control.RepairCount  `json:"repairs"`
	Notices  []string               `json:"notices"`
}

func (a Batches) batch(ctx context.Context, role string, id int64) (*control.Batch, *project.Feed, error) {
	if err := a.r.Need(role); err != nil {
		return nil, nil, err
	}
	b, err := a.r.control.Batch(ctx, id)
	if _, unknown := errors.AsType[project.UsageError](err); unknown {
		return nil, nil, notFound("request.batch_not_found", "batch", id)
	} else if err != nil {
		return nil, nil, err
	}
	feed, err := a.r.feed(role, b.Feed)
	if _, beyond := errors.AsType[Forbidden](err); beyond {
		err = forbidden("access.batch_forbidden")
	}
	return b, feed, err
}

// Get explains one batch.
func (a Batches) Get(ctx context.Context, id int64) (*BatchDetail, error) {
	b, _, err := a.batch(ctx, access.Regulator, id)
	if err != nil {
		return nil, err
	}
	shown, err := a.shown(ctx, []*control.Batch{b})
	if err != nil {
		return nil, err
	}
	detail := &BatchDetail{shown[0], b.FeedVersion, b.Dictionaries, b.Timings, []BatchFile{}}
	if a.r.lacksInputs(b.Feed) {
		detail.Dictionaries = map[string]uint32{}
	}
	for i := 0; i < len(b.Files) && !a.r.Who.Scoped(); i++ {
		f := b.Files[i]
		detail.Files = append(detail.Files, BatchFile{f.Name, f.SHA256, f.Size, string(f.Status), f.Counts, f.Details.Problems, f.Details.Repairs, f.Details.Notices})
	}
	return detail, nil
}
