package days

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Gap is a run of due dates that all lack the same sets of captures.
type Gap struct {
	Range
	Sets []project.Captures
}

const (
	// mostNamed keeps a message short.
	mostNamed = 20
	// searchedYears before this one bound the search for gaps.
	searchedYears = 10
)

// GapOf is the gap that some deliveries of one date leave.
func GapOf(lacking []Day) Gap {
	g := Gap{Range: Range{lacking[0].Date, lacking[0].Date}}
	for _, d := range lacking {
		g.Sets = append(g.Sets, d.Captures)
	}
	return g
}

// String names the days and the captures.
func (g Gap) String() string {
	text := g.From
	if g.To != g.From {
		text = message.Text("days.range", "from", g.From, "to", g.To)
	}
	if len(g.Sets) == 1 && g.Sets[0] == "" {
		return text
	}
	return text + " (" + some(g.Sets, project.Captures.Text, "; ") + ")"
}

// Describe names gaps for people.
func Describe(gaps []Gap) string { return some(gaps, Gap.String, ", ") }

func some[T Gap | project.Captures](items []T, name func(T) string, separator string) string {
	var names []string
	for _, item := range items[:min(len(items), mostNamed)] {
		names = append(names, name(item))
	}
	if len(items) > mostNamed {
		names = append(names, message.Text("days.and_more", "count", len(items)-mostNamed))
	}
	return strings.Join(names, separator)
}

// Start is the date from which the feed is to be without gaps. It is empty while nothing says when that is.
func (r *Record) Start() string { return cmp.Or(r.expect.Since, r.First) }

// Gaps lists, oldest first, what is missing or has only failed. A feed that has had nothing, and has an `expect`, lacks its last overdue date.
func (r *Record) Gaps(now time.Time) []Gap { return r.gaps(now, true, Missing, Failed) }

// Unloaded has a gap for each single date that is overdue, also if its file is held.
func (r *Record) Unloaded(now time.Time) []Gap { return r.gaps(now, false, Missing, Failed, Held) }

func (r *Record) gaps(now time.Time, joined bool, states ...State) (gaps []Gap) {
	if r.Start() == "" && r.Feed.Expect == nil {
		return nil
	}
	today, open := r.today(now), false
	oldest := Parse(today).AddDate(-searchedYears, 0, 0).Format("2006") + "-01-01"
	for _, date := range r.Dates(max(r.Start(), oldest), today) {
		all := r.On(date, now)
		if !slices.ContainsFunc(all, func(d Day) bool { return d.Due }) {
			continue
		}
		lacking := slices.DeleteFunc(all, func(d Day) bool { return !d.Due || d.Came || !slices.Contains(states, d.State) })
		switch {
		case len(lacking) == 0:
		case open && slices.Equal(gaps[len(gaps)-1].Sets, GapOf(lacking).Sets):
			gaps[len(gaps)-1].To = date
		default:
			gaps = append(gaps, GapOf(lacking))
		}
		open = joined && len(lacking) > 0
	}
	if r.Start() == "" && gaps != nil {
		gaps = gaps[len(gaps)-1:]
		gaps[0].From = gaps[0].To
	}
	return gaps
}
