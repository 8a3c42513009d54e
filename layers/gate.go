package layers

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/store/control"
)

// gate returns the reasons to hold the batch. Accounts that do not balance are an error.
func (a *attempt) gate(ctx context.Context) ([]string, error) {
	if err := a.account(ctx); err != nil {
		return nil, err
	}
	for _, file := range a.batch.Files {
		if c := file.Counts; c.Read != c.Explained() {
			return nil, fmt.Errorf("%s does not balance: %d rows were read, and %d are explained", file.Name, c.Read, c.Explained())
		}
	}
	if reasons, err := a.archivedRows(ctx); err != nil || len(reasons) > 0 {
		return reasons, err
	}
	if a.feed.Dictionary {
		if faults, err := a.dictionaryFaults(ctx); err != nil || len(faults) > 0 {
			return faults, err
		}
	}
	if !a.lenient {
		if reasons, err := a.tolerances(ctx); err != nil || len(reasons) > 0 {
			return reasons, err
		}
	}
	if err := a.findMeetings(ctx); err != nil {
		return nil, err
	}
	return a.stageDerived(ctx, a.change(), a.batch.Status != control.Held)
}

func (a *attempt) tolerances(ctx context.Context) (reasons []string, err error) {
	rollbacks, err := a.rollbacks(ctx)
	if err != nil {
		return nil, err
	}
	if a.divisible() && !a.live() {
		var bad badFiles
		for _, file := range a.batch.Files {
			if a.feed.MaxRejects.Exceeded(file.Counts.Rejected, file.Counts.Read) || brokenPromises(file) != nil || rollbacks[file.Number] != "" ||
				a.hold != "" && slices.ContainsFunc(a.withdrawn, func(w control.Meeting) bool { return w.File == file.Number }) {
				bad = append(bad, file.Number)
			}
		}
		if bad != nil {
			return nil, bad
		}
		return nil, nil
	}
	if reasons, err = a.doubtfulDeletes(ctx); err != nil {
		return nil, err
	}
	c := a.batch.Counts
	if a.hold != "" {
		reasons = append(reasons, a.hold)
	}
	for _, file := range a.batch.Files {
		reasons = append(reasons, brokenPromises(file)...)
		if reason := rollbacks[file.Number]; reason != "" {
			reasons = append(reasons, reason)
		}
	}
	if a.feed.MaxRejects.Exceeded(c.Rejected, c.Read) {
		reason := fmt.Sprintf("%d of %d rows were rejected, and max_rejects is %s%s", c.Rejected, c.Read, a.feed.MaxRejects, a.chiefProblem())
		if a.live() {
			a.alert(reason)
		} else {
			reasons = append(reasons, reason)
		}
	}
	if a.feed.Dictionary {
		more, err := a.dictionaryTolerances(ctx)
		return append(reasons, more...), err
	}
	if shrinkage := c.Deleted + c.Updated - c.Loaded; a.batch.Mode.Whole() && a.feed.MaxDeletes.Exceeded(shrinkage, a.rowsBefore) {
		reasons = append(reasons, fmt.Sprintf("the feed would shrink from %d to %d rows, and max_deletes is %s",
			a.rowsBefore, a.rowsBefore-shrinkage, a.feed.MaxDeletes))
	}
	return reasons, nil
}

func (a *attempt) problems() []control.ProblemCount {
	var all []control.ProblemCount
	for _, file := range a.batch.Files {
		all = append(all, file.Details.Problems...)
	}
	return all
}

// chiefProblem words the commonest cause of rejection, for whoever reads only the reason.
func (a *attempt) chiefProblem() string {
	var chief control.ProblemCount
	for _, p := range a.problems() {
		if p.Rows > chief.Rows && p.Class != classFiltered && p.Class != classDuplicate {
			chief = p
		}
	}
	if chief.Column == "" {
		return fmt.Sprintf(" (line %d: %s)", chief.Line, chief.Message)
	}
	return fmt.Sprintf(" (line %d, %s: %s)", chief.Line, chief.Column, chief.Message)
}
