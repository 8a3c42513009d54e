package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/store/control"
)

// gate gives the reasons to hold the batch, or the files for which it must be split. Accounts that do not balance are an error.
func (a *attempt) gate(ctx context.Context) (reasons []string, bad []uint32, err error) {
	if err := a.account(ctx); err != nil {
		return nil, nil, err
	}
	for _, file := range a.batch.Files {
		if c := file.Counts; c.Read != c.Explained() {
			return nil, nil, message.Error("batch.unbalanced", "file", file.Name, "read", c.Read, "explained", c.Explained())
		}
	}
	// To a person who is there to read it, a refusal is an error.
	if refusal, err := a.tx.RefuseArchived(ctx, a.judge.Replaced...); err != nil || refusal != nil && a.request.Lenient {
		return nil, nil, cmp.Or(err, refusal)
	} else if refusal != nil {
		return []string{refusal.Error()}, nil, nil
	}
	if a.tx.Feed.Dictionary {
		if faults, err := a.dictionaryFaults(ctx); err != nil || len(faults) > 0 {
			return faults, nil, err
		}
	}
	if !a.request.Lenient {
		if reasons, bad, err = a.tolerances(ctx); err != nil || len(reasons)+len(bad) > 0 {
			return reasons, bad, err
		}
	}
	if err := a.judge.FindDependencies(ctx); err != nil {
		return nil, nil, err
	}
	change := a.tx.Change()
	if a.streaming() {
		change.Alert = a.alert
	}
	reasons, err = a.tx.Prepare(ctx, change, a.batch.Status != control.Held)
	return reasons, nil, err
}

func (a *attempt) tolerances(ctx context.Context) (reasons []string, bad []uint32, err error) {
	hold := cmp.Or(a.judge.Hold, a.request.Hold)
	var rollbacks map[uint32]string
	if a.request.OfFiles {
		if rollbacks, err = a.judge.Rollbacks(ctx); err != nil {
			return nil, nil, err
		}
	}
	faults, err := a.fileFaults(ctx)
	if err != nil {
		return nil, nil, err
	}
	if a.divisible() && !a.streaming() {
		for _, file := range a.batch.Files {
			if a.tx.Feed.MaxRejects.Exceeded(file.Counts.Rejected, file.Counts.Read) || faults[file.Number] != nil || rollbacks[file.Number] != "" ||
				hold != "" && slices.ContainsFunc(a.request.Withdrawn, func(w control.Dependency) bool { return w.File == file.Number }) {
				bad = append(bad, file.Number)
			}
		}
		return nil, bad, nil
	}
	if reasons, err = a.doubtfulDeletes(ctx); err != nil {
		return nil, nil, err
	}
	c := a.batch.Counts
	if hold != "" {
		reasons = append(reasons, hold)
	}
	for _, file := range a.batch.Files {
		reasons = append(reasons, faults[file.Number]...)
		if reason := rollbacks[file.Number]; reason != "" {
			reasons = append(reasons, reason)
		}
	}
	if a.tx.Feed.MaxRejects.Exceeded(c.Rejected, c.Read) {
		reason := message.Text("gate.too_many_rejects", "rejected", c.Rejected, "read", c.Read, "limit", a.tx.Feed.MaxRejects, "cause", a.chiefProblem())
		if a.streaming() {
			a.alert(reason)
		} else {
			reasons = append(reasons, reason)
		}
	}
	if a.tx.Feed.Dictionary {
		more, err := a.dictionaryTolerances(ctx)
		return append(reasons, more...), nil, err
	}
	if shrinkage := c.Deleted + c.Updated - c.Loaded; (a.batch.Mode.Whole() || a.judge.Compared != nil) && a.tx.Feed.MaxDeletes.Exceeded(shrinkage, a.rowsBefore) {
		reasons = append(reasons, message.Text("gate.too_many_deletes", "before", a.rowsBefore, "after", a.rowsBefore-shrinkage, "limit", a.tx.Feed.MaxDeletes))
	}
	return reasons, nil, nil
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
		if p.Rows > chief.Rows && p.Class != feedtable.ClassFiltered && p.Class != feedtable.ClassDuplicate {
			chief = p
		}
	}
	if chief.Column == "" {
		return message.Text("gate.chief_problem", "line", chief.Line, "problem", chief.Message)
	}
	return message.Text("gate.chief_problem_in", "line", chief.Line, "column", chief.Column, "problem", chief.Message)
}
