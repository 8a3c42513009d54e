package layers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/store/control"
)

// A dictionary load that changes or removes more than both of these is held.
const (
	dictionaryChangedRows    = 10
	dictionaryChangedPercent = 20
)

func (a *attempt) dictionaryTolerances(ctx context.Context) (reasons []string, err error) {
	problems := a.problems()
	if at := slices.IndexFunc(problems, func(p control.ProblemCount) bool { return p.Class == classConflict }); at >= 0 {
		reasons = append(reasons, fmt.Sprintf("two different rows have one key, as at line %d", problems[at].Line))
	}
	loads, err := a.control.SinceLastLoad(ctx, a.feed.Name)
	if err != nil {
		return nil, err
	}
	changed := a.batch.Counts.Deleted
	// A changed definition, such as a new column, is meant to change every row.
	if len(loads) > 0 && loads[0].FeedVersion == a.batch.FeedVersion {
		changed += a.batch.Counts.Updated
	}
	if changed > dictionaryChangedRows && changed*100 > a.rowsBefore*dictionaryChangedPercent {
		reasons = append(reasons, fmt.Sprintf("%d of the dictionary's %d rows would be changed or removed", changed, a.rowsBefore))
	}
	return reasons, nil
}

// dictionaryFaults hold a load. For an edit or a release they are an error, since a person is there to read it.
func (a *attempt) dictionaryFaults(ctx context.Context) ([]string, error) {
	faults, err := a.entryFaults(ctx)
	if a.editing != nil && len(a.batch.Edits) > 0 {
		for _, p := range a.batch.Files[len(a.batch.Files)-1].Details.Problems {
			faults = append(faults, strings.TrimPrefix(p.Column+": "+p.Message, ": "))
		}
	}
	if err == nil && len(faults) > 0 && (a.lenient || a.editing != nil) {
		return nil, errors.New(strings.Join(faults, "; "))
	}
	return faults, err
}
