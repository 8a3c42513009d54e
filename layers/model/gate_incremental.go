package model

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// widerMargin is how many more days of input, on each side, a day is computed from once more.
const widerMargin = 7

// checkIncremental computes a few days once more, from another amount of input, which changes nothing if `incremental` is right.
// After is a query for the model's rows as they will be.
func (b *build) checkIncremental(ctx context.Context, after string) ([]string, error) {
	if len(b.model.Model.Incremental) == 0 || b.days == nil {
		return nil, nil
	}
	samples, margin := []days{edgeDays(b.days, b.filledNow(), b.filledBefore())}, widerMargin
	if b.days.all() {
		// Each day gets only what it is said to need, so they cannot be computed together.
		samples, margin = spreadDays(slices.Sorted(maps.Keys(b.added))), 0
	}
	for _, sample := range samples {
		if sample = sample.without(archivedFor(b.model, b.survey.states).days().with(b.owed)); sample == nil {
			continue
		}
		built := fmt.Sprintf("(SELECT * FROM %s WHERE %s)", after, sample.hold(b.tx.Tables.Time()))
		if difference, err := compare(ctx, b.tx.Warehouse.Reader(), b.model, built, b.inputs.rows(sample, margin)); err != nil {
			return nil, err
		} else if difference != "" {
			return []string{message.Text("model.incremental_wrong", "difference", difference)}, nil
		}
	}
	return nil, nil
}

// spreadDays picks the middle and the last of some days.
func spreadDays(sorted []int) (samples []days) {
	if len(sorted) > 1 {
		samples = append(samples, daysOf(sorted[(len(sorted)-1)/2]))
	}
	if len(sorted) > 0 {
		samples = append(samples, daysOf(sorted[len(sorted)-1]))
	}
	return samples
}

// edgeDays picks the last built day, the last that has got rows, and the nearest days with rows on either side, which the change is said not to reach.
func edgeDays(built, filledNow, filledBefore days) days {
	last := built[len(built)-1].Last
	picked, others := []int{last}, filledBefore.without(built)
	for _, earlier := range []days{filledNow, others.within(daysOf(last).widened(lastDay-firstDay, 0))} {
		if earlier != nil {
			picked = append(picked, earlier[len(earlier)-1].Last)
		}
	}
	if later := others.within(daysOf(last).widened(0, lastDay-firstDay)); later != nil {
		picked = append(picked, later[0].First)
	}
	return daysOf(picked...)
}
