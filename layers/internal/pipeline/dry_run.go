package pipeline

import (
	"context"

	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/layers/rejects"
)

// mostExamples bounds each list that a dry run gives.
const mostExamples = 20

// Examples show what the batches of a dry run would have done.
type Examples struct {
	// Rejects are the first of each batch.
	Rejects map[*control.Batch][]*rejects.Reject
	// Differences are the first rows that each batch would add, change or remove.
	Differences map[*control.Batch][]*control.Difference
}

// DryRun gives a Pipeline whose batches go as far as the gate. Later ones look up the rows that earlier ones would have published.
func (p Pipeline) DryRun() Pipeline {
	p.Planner.Substitutes = map[string]string{}
	p.Examples = &Examples{map[*control.Batch][]*rejects.Reject{}, map[*control.Batch][]*control.Difference{}}
	return p
}

// endDryRun ends a staged attempt with nothing but examples. Its scratch tables stay for the lookups of later ones.
func (a *attempt) endDryRun(ctx context.Context, reason string) (err error) {
	examples, change := a.pipeline.Examples, a.tx.Change()
	a.batch.Status, a.batch.Reason, a.pipeline.Planner.Substitutes[a.batch.Feed] = control.DryRun, reason, change.Rows
	if staged, ok := a.tx.Staged[a.tables.Rejects]; ok {
		if examples.Rejects[a.batch], err = rejects.NewReader(a.tx.Locked.Reader).Staged(ctx, a.tx.Feed, staged, mostExamples); err != nil {
			return err
		}
	}
	if a.batch.Kind.Rewrites() {
		for difference, err := range differences(ctx, a.tx, change) {
			if err != nil {
				return err
			}
			examples.Differences[a.batch] = append(examples.Differences[a.batch], difference)
			if len(examples.Differences[a.batch]) == mostExamples {
				break
			}
		}
	}
	return a.tx.GiveUp(ctx, "")
}
