package report

import (
	"slices"

	"github.com/decant-etl/decant/internal/feed/divergence"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// narrow notes the branches to whose rows a scope has kept the answer.
func (a *answer) narrow(scope map[string][]string) {
	if branches, has := scope[project.BranchColumn]; has {
		a.basis.Only(branches)
	}
}

// differences words where the branches have computed a copy's figures in different ways. A copy of some rows names no branch.
func (e *edition) differences(c *draft, s state) (sentences []string) {
	for _, a := range c.answers {
		basis := a.basis
		if a.hidden {
			continue
		} else if !a.section.SQL.Empty() {
			days := control.Days{From: e.periods[a.section].From, To: e.periods[a.section].To}
			if e.sqlOf(a.section) == a.section.SQL.Text {
				days = control.AllDays
			}
			basis.Days = divergence.OfFeeds(days, a.section.Feeds...).Days
			for _, k := range a.section.KPIs {
				basis.Measures = append(basis.Measures, k.Measures...)
			}
		}
		found := s.branches.In(basis)
		if a.scoped || s.limited {
			found = divergence.Unnamed(found)
		}
		for _, d := range found {
			if sentence := e.phrase("report.difference", "difference", d.Message()); !slices.Contains(sentences, sentence) {
				sentences = append(sentences, sentence)
			}
		}
	}
	return sentences
}
