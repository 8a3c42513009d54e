package model

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
)

// widerMargin is how many more days of input, on each side, a day is computed from once more.
const widerMargin = 7

// checkIncremental computes a few days once more, from another amount of input, which changes nothing if `incremental` is right.
func (b *build) checkIncremental(ctx context.Context) ([]string, error) {
	if len(b.model.Model.Incremental) == 0 || b.days == nil {
		return nil, nil
	}
	samples, margin := []days{edgeDays(b.days, b.filledNow(), b.filledBefore(), b.added)}, widerMargin
	if b.days.all() {
		// Each day gets only what it is said to need, so they cannot be computed together.
		samples, margin = spreadDays(slices.Sorted(maps.Keys(b.added))), 0
	}
	for _, sample := range samples {
		if sample = sample.without(archivedFor(b.model, b.survey.states).days().with(b.owed)); sample == nil {
			continue
		}
		if difference, err := compare(ctx, b.tx.Warehouse.Reader(), b.model, b.rowsAfter(sample), b.inputs.rows(sample, margin)); err != nil {
			return nil, err
		} else if difference != "" {
			return []string{message.Text("model.incremental_wrong", "difference", difference)}, nil
		}
	}
	return nil, nil
}

// rowsAfter is a parenthesised query for the rows that some days will have.
func (b *build) rowsAfter(wanted days) string {
	t, columns := b.tx.Tables, feedtable.FieldList(b.model)
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s", columns, b.staged, wanted.hold(t.Time()))
	if staying := wanted.without(b.days); staying != nil {
		query += fmt.Sprintf(" UNION ALL %s AND %s", t.LiveRows(b.tx.Before, columns), staying.hold(t.Time()))
	}
	return "(" + query + ")"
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
// A day that has many rows, and such days on both sides, shows by itself whether it depends on them.
func edgeDays(built, filledNow, filledBefore days, rows map[int]int64) days {
	const manyRows = 1000
	last, others := built[len(built)-1].Last, filledBefore.without(built)
	earlier, later := others.within(daysOf(last).widened(lastDay-firstDay, 0)), others.within(daysOf(last).widened(0, lastDay-firstDay))
	picked := []int{last}
	if rows[last] >= manyRows && earlier != nil && later != nil {
		return daysOf(picked...)
	}
	for _, before := range []days{filledNow, earlier} {
		if before != nil {
			picked = append(picked, before[len(before)-1].Last)
		}
	}
	if later != nil {
		picked = append(picked, later[0].First)
	}
	return daysOf(picked...)
}
