// Package divergence finds where the branches have computed a gathered figure in different ways.
package divergence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
	"github.com/decant-etl/decant/internal/store/control"
)

// Mismatch is a definition on which the branches disagree for some days.
type Mismatch struct {
	Name     string     `json:"name,omitempty" doc:"A feed, a model, or KPI.MEASURE. It is left out, as branches is, for an asker who is limited."`
	From     string     `json:"from" doc:"The first day concerned."`
	To       string     `json:"to" doc:"The last day concerned."`
	Branches [][]string `json:"branches,omitempty" doc:"The branches, in groups that agree."`
}

// Message words it.
func (d Mismatch) Message() *message.Message {
	if d.Name == "" && d.From == d.To {
		return message.New("standard.differs_unnamed_on", "day", d.From)
	} else if d.Name == "" {
		return message.New("standard.differs_unnamed", "from", d.From, "to", d.To)
	}
	groups := make([]string, len(d.Branches))
	for i, group := range d.Branches {
		groups[i] = strings.Join(group, ", ")
	}
	if d.From == d.To {
		return message.New("standard.differs_on", "name", d.Name, "day", d.From, "branches", strings.Join(groups, " ≠ "))
	}
	return message.New("standard.differs", "name", d.Name, "from", d.From, "to", d.To, "branches", strings.Join(groups, " ≠ "))
}

// Concerns tells whether a basis has read any of the difference's days.
func (d Mismatch) Concerns(b Basis) bool {
	for _, all := range b.Days {
		if slices.ContainsFunc(all, func(days control.Days) bool { return days.From <= d.To && d.From <= days.To }) {
			return true
		}
	}
	return false
}

// Unnamed keeps only the days, for somebody who may not know of other branches and feeds.
func Unnamed(all []Mismatch) (unnamed []Mismatch) {
	for _, d := range all {
		if d.Name, d.Branches = "", nil; !slices.ContainsFunc(unnamed, func(other Mismatch) bool { return other.From == d.From && other.To == d.To }) {
			unnamed = append(unnamed, d)
		}
	}
	return unnamed
}

// Basis is what some figures were computed from.
type Basis struct {
	Measures []*project.Measure
	// Days has those that were read of each feed or model.
	Days map[*project.Feed][]control.Days
	// Branches, unless it is nil, are the only ones whose rows of those feeds were read.
	Branches []string
	// Consulted are feeds of which a condition may have read any row.
	Consulted []*project.Feed
}

// Only narrows the basis to some branches.
func (b *Basis) Only(branches []string) {
	b.Branches = slices.DeleteFunc(append([]string{}, branches...), func(name string) bool { return b.Branches != nil && !slices.Contains(b.Branches, name) })
}

// OfMeasures is the basis of some measures and those that they are made of, without any days yet.
func OfMeasures(p *project.Project, measures ...*project.Measure) Basis {
	b := Basis{Measures: slices.Clone(measures), Days: map[*project.Feed][]control.Days{}}
	for i := 0; i < len(b.Measures); i++ {
		m := b.Measures[i]
		for _, operand := range m.Formula.Operands() {
			if !slices.Contains(b.Measures, operand) {
				b.Measures = append(b.Measures, operand)
			}
		}
		b.Consulted = append(b.Consulted, method.Consulted(p, m)...)
	}
	return b
}

// OfFeeds is the basis of a query over some days of some feeds.
func OfFeeds(days control.Days, feeds ...*project.Feed) Basis {
	b := Basis{Days: map[*project.Feed][]control.Days{}}
	for _, feed := range feeds {
		b.Days[feed] = []control.Days{days}
	}
	return b
}

// Ledger is where head office keeps what its branches have said.
type Ledger interface {
	Feeds(ctx context.Context) (map[string]control.FeedState, error)
	BranchFigures(ctx context.Context) (map[string]map[string]string, error)
}

// Record is what the branches had said at one moment. The zero Record has no difference.
type Record struct {
	feeds   map[string]control.FeedState
	figures map[string]map[string]string
}

// Read asks nothing of a project that is no head office.
func Read(ctx context.Context, p *project.Project, ledger Ledger) (r Record, err error) {
	if len(p.Branches.Names) == 0 {
		return r, nil
	} else if r.feeds, err = ledger.Feeds(ctx); err != nil {
		return r, err
	}
	r.figures, err = ledger.BranchFigures(ctx)
	return r, err
}

// In lists the differences that bear on some figures, by name and day.
func (r Record) In(b Basis) (found []Mismatch) {
	if r.feeds == nil {
		return nil
	}
	w := walk{Record: r, timelines: map[string]timelines{}}
	for feed, days := range b.Days {
		var measures []string
		for _, m := range b.Measures {
			if m.KPI.Feed == feed {
				measures = append(measures, method.MeasureName(m))
			}
		}
		w.visit(feed, days, b.Branches, measures)
	}
	for _, feed := range b.Consulted {
		w.visit(feed, []control.Days{control.AllDays}, nil, nil)
	}
	for _, name := range slices.Sorted(maps.Keys(w.timelines)) {
		found = append(found, w.timelines[name].differences(name)...)
	}
	return found
}

// walk goes from a figure up to the gathered feeds behind it, and notes what each branch did on the days that were read.
type walk struct {
	Record
	// timelines are by the name of a feed, a model or a measure.
	timelines map[string]timelines
}

// visit takes the names of the measures and models that lie between the feed and the figure.
func (w walk) visit(feed *project.Feed, days []control.Days, branches, figures []string) {
	if feed.Load == project.SCD2 { // a version holds long after its own day
		days = widened(days, -1)
	}
	days = merged(days)
	for _, input := range feed.Inputs() {
		read := []control.Days{control.AllDays}
		if lookback, daily := feed.Model.Incremental[input.Name]; daily {
			read = widened(days, int(lookback))
		}
		w.visit(input, read, nil, append(slices.Clone(figures), feed.Name))
	}
	for _, master := range feed.Needs() {
		if !feed.Gathered() {
			w.visit(master, []control.Days{control.AllDays}, nil, nil)
		}
	}
	for branch, link := range w.feeds[feed.Name].Snapshot.Received {
		if branches != nil && !slices.Contains(branches, branch) {
			continue
		}
		for _, run := range clipped(link.Computed, days) {
			w.add(feed.Name, branch, run)
			for _, name := range figures {
				if digest := w.figures[name][branch]; digest != "" {
					w.add(name, branch, control.DaysComputed{Days: run.Days, Digests: []string{digest}})
				}
			}
		}
	}
}

func (w walk) add(name, branch string, run control.DaysComputed) {
	if w.timelines[name] == nil {
		w.timelines[name] = timelines{}
	}
	w.timelines[name][branch] = append(w.timelines[name][branch], run)
}

func clipped(runs []control.DaysComputed, read []control.Days) (parts []control.DaysComputed) {
	for _, run := range runs {
		for _, days := range read {
			if part, found := run.Within(days); found {
				parts = append(parts, control.DaysComputed{Days: part, Digests: run.Digests})
			}
		}
	}
	return parts
}

// widened moves each start back by so many days, or for -1 to the beginning.
func widened(all []control.Days, back int) []control.Days {
	all = slices.Clone(all)
	for i := range all {
		if back < 0 || all[i].From == control.AllDays.From {
			all[i].From = control.AllDays.From
		} else {
			all[i].From = after(all[i].From, -back)
		}
	}
	return all
}

// merged joins the days that overlap or touch.
func merged(all []control.Days) (joined []control.Days) {
	for _, days := range slices.SortedFunc(slices.Values(all), func(a, b control.Days) int { return cmp.Compare(a.From, b.From) }) {
		if last := len(joined) - 1; last >= 0 && after(days.From, -1) <= joined[last].To {
			joined[last].To = max(joined[last].To, days.To)
		} else {
			joined = append(joined, days)
		}
	}
	return joined
}
