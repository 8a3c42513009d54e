package divergence

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/store/control"
)

// timelines has how each branch computed one definition on the days that were read.
type timelines map[string][]control.DaysComputed

func after(day string, days int) string {
	t, _ := time.Parse(time.DateOnly, day) // all days are written so
	return t.AddDate(0, 0, days).Format(time.DateOnly)
}

// on has the digests of each branch that has rows on some days.
func (t timelines) on(days control.Days) map[string][]string {
	byBranch := map[string][]string{}
	for branch, runs := range t {
		for _, run := range clipped(runs, []control.Days{days}) {
			byBranch[branch] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(byBranch[branch], run.Digests))))
		}
	}
	return byBranch
}

// groupsOf puts together the branches that have the same digests.
func groupsOf(byBranch map[string][]string) (groups [][]string) {
	places := map[string]int{}
	for _, branch := range slices.Sorted(maps.Keys(byBranch)) {
		key := strings.Join(byBranch[branch], " ")
		if _, seen := places[key]; !seen {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], branch)
	}
	return groups
}

// mostStretches bounds the differences of one definition. More are told as one.
const mostStretches = 8

// differences lists the stretches of days on which the branches disagree.
// Branches that have no day in common disagree if they have no method in common either.
func (t timelines) differences(name string) (found []Mismatch) {
	var edges []string
	for _, runs := range t {
		for _, run := range runs {
			edges = append(edges, run.From, after(run.To, 1))
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	goesOn := false
	for i := 1; i < len(edges); i++ {
		days := control.Days{From: edges[i-1], To: after(edges[i], -1)}
		switch groups := groupsOf(t.on(days)); {
		case len(groups) < 2:
			goesOn = false
		case goesOn && slices.EqualFunc(groups, found[len(found)-1].Branches, slices.Equal):
			found[len(found)-1].To = days.To
		default:
			found, goesOn = append(found, Mismatch{name, days.From, days.To, groups}), true
		}
	}
	if len(found) > mostStretches {
		return []Mismatch{{name, found[0].From, found[len(found)-1].To, t.groupsAcross(found)}}
	} else if t.apart(found) {
		return []Mismatch{{name, edges[0], after(edges[len(edges)-1], -1), groupsOf(t.on(control.AllDays))}}
	}
	return found
}

// groupsAcross puts together the branches that agree in all of some differences.
func (t timelines) groupsAcross(found []Mismatch) [][]string {
	sides := map[string][]string{}
	for _, d := range found {
		for _, group := range d.Branches {
			for _, branch := range group {
				sides[branch] = append(sides[branch], d.From, group[0])
			}
		}
	}
	return groupsOf(sides)
}

// apart tells whether two branches share no method, though the differences that name both do not span the time in which both have rows.
func (t timelines) apart(found []Mismatch) bool {
	byBranch := t.on(control.AllDays)
	for one, ours := range byBranch {
		for other, theirs := range byBranch {
			if slices.ContainsFunc(ours, func(digest string) bool { return slices.Contains(theirs, digest) }) {
				continue
			}
			named := slices.DeleteFunc(slices.Clone(found), func(d Mismatch) bool {
				branches := slices.Concat(d.Branches...)
				return !slices.Contains(branches, one) || !slices.Contains(branches, other)
			})
			a, b := t.span(one), t.span(other)
			if len(named) == 0 || named[0].From > max(a.From, b.From) || named[len(named)-1].To < min(a.To, b.To) {
				return true
			}
		}
	}
	return false
}

// span runs from a branch's first day with rows to its last.
func (t timelines) span(branch string) control.Days {
	days := t[branch][0].Days
	for _, run := range t[branch] {
		days = control.Days{From: min(days.From, run.From), To: max(days.To, run.To)}
	}
	return days
}
