package service

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/rejects"
)

// RejectQuery searches ODS_ERR.
type RejectQuery struct {
	Feed       string   `query:"feed"`
	ID         string   `query:"id"`
	Batch      int64    `query:"batch" minimum:"0"`
	Class      string   `query:"class" doc:"malformed, incomplete, invalid, filtered, unmatched, conflict or duplicate; or rejected, for all but filtered and duplicate."`
	Rule       string   `query:"rule" doc:"The rule of one of its problems."`
	Repaired   bool     `query:"repaired" doc:"Keeps the rows in which a value was repaired."`
	Source     string   `query:"source" doc:"A part of the source's name."`
	From       string   `query:"from" doc:"The first day of the row's own time. A row without one goes by its load."`
	To         string   `query:"to" doc:"The last such day, included."`
	LoadedFrom string   `query:"loaded_from" doc:"The first day of its load."`
	LoadedTo   string   `query:"loaded_to" doc:"The last such day, included."`
	Where      []string `query:"where,explode" doc:"COLUMN=VALUE, read or looked up, in any spelling of the value. A masked column goes by its masked text."`
	State      string   `query:"state" doc:"open (the default), fixed, dismissed, superseded, all, or history for every version that a person had a hand in."`
	Unmask     bool     `query:"unmask" doc:"Gives masked values in clear. It needs that right, and is audited."`
	Page
}

// Reject is a row that was turned away.
type Reject struct {
	ID        string            `json:"id"`
	Version   uint32            `json:"version" doc:"It changes each time that the row is turned away again."`
	Feed      string            `json:"feed"`
	Batch     int64             `json:"batch"`
	Source    string            `json:"source"`
	Line      int64             `json:"line"`
	Class     string            `json:"class"`
	Problems  []rejects.Problem `json:"problems" nullable:"false"`
	Values    map[string]string `json:"values" doc:"As received. A malformed row has its text under _raw, which is hidden in a masked feed and under a scope."`
	Found     map[string]string `json:"found" doc:"What the feed's lookups could still find."`
	Time      *time.Time        `json:"time" doc:"The row's own."`
	LoadedAt  *time.Time        `json:"loaded_at"`
	State     string            `json:"state"`
	ClosedBy  string            `json:"closed_by"`
	ClosedAt  *time.Time        `json:"closed_at"`
	Note      string            `json:"note"`
	Corrected map[string]string `json:"corrected"`
}

// Purge warns that an answer is short of rows which ODS_ERR no longer has.
type Purge struct {
	PurgedBefore *time.Time `json:"purged_before" doc:"Set when the range may take in rejects that were purged: those loaded before this time."`
}

// RejectList is a page of rejects.
type RejectList struct {
	List[Reject]
	Purge
}

var rejectID = regexp.MustCompile(`^\d+-\d+$`)

// search is a RejectQuery that has been checked and audited.
type search struct {
	feeds  []*project.Feed
	filter rejects.Filter
	Purge
}

func (a Rejects) search(ctx context.Context, action string, q *RejectQuery) (s search, err error) {
	if s.feeds, err = a.r.feedsNamed(access.Regulator, q.Feed); err != nil {
		return s, err
	}
	if q.Unmask {
		action += " unmasked"
		if !a.r.Who.Unmask {
			return s, forbidden("access.unmask_forbidden")
		}
	}
	f := rejects.Filter{Batch: q.Batch, Repaired: q.Repaired, Class: q.Class, Rule: q.Rule, Source: q.Source, State: q.State, Scope: a.r.Who.Scope, Unmasked: q.Unmask}
	if q.ID != "" {
		f.IDs = []string{q.ID}
	}
	if f.From, f.To, err = a.r.days("", q.From, q.To); err != nil {
		return s, err
	} else if f.LoadedFrom, f.LoadedTo, err = a.r.days("loaded_", q.LoadedFrom, q.LoadedTo); err != nil {
		return s, err
	} else if f.Values, err = conditions(q.Where); err != nil {
		return s, err
	}
	for name := range f.Values {
		s.feeds = slices.DeleteFunc(s.feeds, func(feed *project.Feed) bool {
			_, err := feed.Field(name)
			return err != nil
		})
		if len(s.feeds) == 0 {
			return s, invalid("where", "request.column_unknown", "column", name)
		}
	}
	asked := *q
	asked.Where, asked.Source, asked.Rule = auditedConditions(s.feeds, q.Where), auditedTerm(s.feeds, q.Source), auditedTerm(s.feeds, q.Rule)
	if !rejectID.MatchString(q.ID) {
		asked.ID = auditedTerm(s.feeds, q.ID)
	}
	s.filter = f
	if q.ID == "" {
		// A row is seldom loaded before its own time, so no earlier load can have had one of the range.
		since := slices.MaxFunc([]time.Time{f.From, f.LoadedFrom}, time.Time.Compare)
		purged, err := a.r.control.PurgedBefore(ctx, namesOf(s.feeds), q.Batch, since, f.LoadedTo)
		s.PurgedBefore = a.r.local(purged)
		if err != nil {
			return s, err
		}
	}
	return s, a.r.Audit(ctx, action, q.Feed, described(asked))
}

// List lists by feed, source and line. Pages stay in step however rejects come and go between them.
func (a Rejects) List(ctx context.Context, q *RejectQuery) (*RejectList, error) {
	s, err := a.search(ctx, "view rejects", q)
	if err != nil {
		return nil, err
	}
	name, after, _ := strings.Cut(q.Cursor, ".")
	if q.Cursor != "" {
		at := slices.Index(namesOf(s.feeds), name)
		if at < 0 || after == "" {
			return nil, invalid("cursor", "request.cursor_invalid")
		}
		s.feeds, s.filter.After = s.feeds[at:], after
	}
	list, last := &RejectList{List[Reject]{Data: []Reject{}}, s.Purge}, ""
	return list, a.r.query(ctx, false, func(ctx context.Context) (err error) {
		for i := 0; i < len(s.feeds) && list.Next == nil && err == nil; i++ {
			s.filter.Limit = q.size() - len(list.Data) + 1
			err = a.r.app.Loader.Rejects.List(ctx, s.feeds[i], s.filter, func(r *rejects.Reject) error {
				if len(list.Data) == q.size() {
					list.Next = &last
					return nil
				}
				last = r.Feed + "." + r.Cursor()
				list.Data = append(list.Data, Reject{r.ID, r.Version, r.Feed, r.Batch, r.Source, r.Line, r.Class, append([]rejects.Problem{}, r.Problems...), r.Values, r.Found,
					a.r.local(&r.Time), a.r.local(&r.LoadedAt), r.State, r.ClosedBy, a.r.local(&r.ClosedAt), r.Note, r.Corrected})
				return nil
			})
			s.filter.After = ""
		}
		return err
	})
}

// SummaryQuery sums a search up.
type SummaryQuery struct {
	RejectQuery
	Day string `query:"day" enum:"row,load" doc:"Whose day to count by. The default is the row's own."`
}

// RejectSummary is a page of tallies.
type RejectSummary struct {
	List[rejects.RejectTally]
	Purge
}

// Summary counts rejects by feed, day and rule.
func (a Rejects) Summary(ctx context.Context, q *SummaryQuery) (*RejectSummary, error) {
	s, err := a.search(ctx, "count rejects", &q.RejectQuery)
	if err != nil {
		return nil, err
	}
	var all []rejects.RejectTally
	err = a.r.query(ctx, q.Whole(), func(ctx context.Context) error {
		for _, feed := range s.feeds {
			tallies, err := a.r.app.Loader.Rejects.Tally(ctx, feed, s.filter, q.Day == "load")
			all = append(all, tallies...)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	list, err := pageOf(all, &q.Page)
	if err != nil {
		return nil, err
	}
	return &RejectSummary{*list, s.Purge}, nil
}
