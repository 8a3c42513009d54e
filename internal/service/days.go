package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/store/control"
)

// Day is one delivery of a feed, whether it has come or not.
type Day struct {
	Feed     string            `json:"feed"`
	Day      string            `json:"day" doc:"The business date. A month has its first day."`
	Captures map[string]string `json:"captures" doc:"The named parts of its path, such as a branch."`
	State    string            `json:"state" enum:"loaded,held,failed,missing,not_due"`
	control.Counts
	Batches []int64 `json:"batches" nullable:"false"`
	Note    string  `json:"note"`
}

// Uncounted tells whether its accounts are kept back, since they go beyond the asker's scope.
func (d Day) Uncounted() bool { return d.Note == message.Text("days.note_out_of_scope") }

// DayQuery narrows the days.
type DayQuery struct {
	Feed string `query:"feed"`
	From string `query:"from" doc:"The first business date. The default gives 31 days, and a range has at most 3,660."`
	To   string `query:"to" doc:"The last one, included."`
	Page
}

// Days has a row for each feed, business date and set of captures.
func (a Batches) Days(ctx context.Context, q *DayQuery) (*List[Day], error) {
	found, err := a.days(ctx, q)
	if err != nil {
		return nil, err
	}
	page, err := pageOf(found, &q.Page)
	if err != nil {
		return nil, err
	}
	return &List[Day]{Data: daysOf(page.Data), Next: page.Next}, nil
}

// Calendar has a row for each feed and business date, with the gravest state among its captures.
func (a Batches) Calendar(ctx context.Context, q *DayQuery) ([]Day, error) {
	found, err := a.days(ctx, q)
	return daysOf(days.Sum(found)), err
}

func daysOf(found []days.Day) []Day {
	shown := make([]Day, len(found))
	for i, d := range found {
		shown[i] = Day{d.Feed.Name, d.Date, d.Captures.Values(), string(d.State), d.Counts, append([]int64{}, d.Batches...), d.Note}
	}
	return shown
}

func (a Batches) days(ctx context.Context, q *DayQuery) (found []days.Day, err error) {
	feeds, err := a.r.feedsNamed(access.Regulator, q.Feed)
	if err != nil {
		return nil, err
	}
	asked, err := days.ParseRange(q.From, q.To)
	if err != nil {
		return nil, err
	}
	err = a.r.query(ctx, q.Whole(), func(ctx context.Context) error {
		records, err := a.r.app.Status.Days().Records(ctx, feeds, q.Feed != "")
		if err == nil {
			found, err = days.List(records, asked, time.Now())
		}
		return err
	})
	if fault, is := errors.AsType[days.CalendarFault](err); is {
		return nil, Refused{fault}
	}
	return daysInScope(found, a.r.Who.Scope), err
}

// daysInScope keeps the deliveries that can have rows of a scope. Unless their captures show that all their rows are in it,
// they are given as one for each day, without captures or accounts.
func daysInScope(all []days.Day, scope map[string][]string) (kept []days.Day) {
	var shared []days.Day
	flush := func() {
		for _, d := range days.Sum(shared) {
			d.Counts, d.Note = control.Counts{}, message.Text("days.note_out_of_scope")
			kept = append(kept, d)
		}
		shared = nil
	}
	for _, d := range all {
		own, foreign := true, false
		for column, values := range scope {
			value, captured := d.Feed.Captured(d.Captures, column)
			own, foreign = own && captured, foreign || captured && !slices.Contains(values, value)
		}
		if own && !foreign {
			flush()
			kept = append(kept, d)
		} else if !foreign {
			shared = append(shared, d)
		}
	}
	flush()
	return kept
}
