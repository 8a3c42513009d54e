package console

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/operate/days"
	"github.com/decant-etl/decant/internal/service"
)

// calendarView is a grid of feeds by days, and the deliveries of the cell that is open.
type calendarView struct {
	Feeds  []string
	Months []calendarMonth
	Days   []time.Time
	Rows   []calendarRow
	// Earlier and Later lead to the neighbouring ranges.
	Earlier, Later string
	Open           *service.List[service.Day]
}

type calendarMonth struct {
	Name string
	Span int
}

type calendarRow struct {
	Feed  string
	Cells []calendarCell
}

// calendarCell spans the days of its delivery. One without a state lies before the feed's start.
type calendarCell struct {
	Day, State string
	Span       int
}

// Sign tells the states apart without colour.
func (c calendarCell) Sign() string {
	return map[days.State]string{days.Loaded: "✓", days.Held: "!", days.Failed: "✕", days.Missing: "?", days.NotDue: "·"}[days.State(c.State)]
}

// Named spells a delivery's captures.
func (calendarView) Named(captures map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(captures)) {
		pairs = append(pairs, name+" "+captures[name])
	}
	return strings.Join(pairs, ", ")
}

func showDays(r *request) error {
	var q service.DayQuery
	if err := r.bind(&q); err != nil {
		return err
	}
	view, monthly := calendarView{}, map[string]bool{}
	for _, feed := range r.user.Feeds() {
		if monthly[feed.Name] = feed.Monthly(); feed.HasDays() {
			view.Feeds = append(view.Feeds, feed.Name)
		}
	}
	sums, err := r.user.Batches.Calendar(r.ctx, &q)
	if err := r.tolerate(err); err != nil {
		return err
	} else if len(sums) > 0 {
		shown := view.layOut(sums, monthly)
		view.Earlier = r.link("from", days.Add(shown.From, -max(shown.Len(), shortestStep)), "to", days.Add(shown.From, -1), "of", "", "day", "")
		view.Later = r.link("from", days.Add(shown.To, 1), "to", days.Add(shown.To, max(shown.Len(), shortestStep)), "of", "", "day", "")
	}
	if r.query.Has("of") && r.query.Has("day") {
		q.Feed, q.From, q.To = r.query.Get("of"), r.query.Get("day"), r.query.Get("day")
		view.Open, err = r.user.Batches.Days(r.ctx, &q)
		if err := r.tolerate(err); err != nil {
			return err
		}
	}
	return r.show("days", view)
}

// shortestStep is the fewest days that a neighbouring range has.
const shortestStep = 31

// layOut takes the days feed by feed, and gives the range that the grid shows.
func (v *calendarView) layOut(sums []service.Day, monthly map[string]bool) days.Range {
	shown := days.Range{From: sums[0].Day, To: sums[0].Day}
	for _, d := range sums {
		shown.From, shown.To = min(shown.From, d.Day), max(shown.To, d.Day)
	}
	for day := days.Parse(shown.From); len(v.Days) < shown.Len(); day = day.AddDate(0, 0, 1) {
		if v.Days = append(v.Days, day); day.Day() == 1 || v.Months == nil {
			v.Months = append(v.Months, calendarMonth{Name: day.Format("2006-01")})
		}
		v.Months[len(v.Months)-1].Span++
	}
	for _, d := range sums {
		if len(v.Rows) == 0 || v.Rows[len(v.Rows)-1].Feed != d.Feed {
			v.Rows = append(v.Rows, calendarRow{Feed: d.Feed})
			if before := (days.Range{From: shown.From, To: d.Day}).Len() - 1; before > 0 {
				v.Rows[len(v.Rows)-1].Cells = []calendarCell{{Span: before}}
			}
		}
		row, cell := &v.Rows[len(v.Rows)-1], calendarCell{d.Day, d.State, 1}
		if monthly[d.Feed] {
			cell.Span = days.Range{From: d.Day, To: min(shown.To, days.Parse(d.Day).AddDate(0, 1, -1).Format(time.DateOnly))}.Len()
		}
		row.Cells = append(row.Cells, cell)
	}
	return shown
}

func loadDay(r *request) error {
	return r.made(r.user.Batches.Run(r.ctx, r.word("of"), r.word("day")))
}
