package model

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/feed/feedtable"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

const (
	// widerMargin is how many more days of input, on each side, a day is computed from once more.
	widerMargin = 7
	// fewRows is the most that the inputs may store for all days to be computed once more.
	fewRows = 100_000
)

// checkIncremental compares rows that are the same if `incremental` is right. If it is not, this definition is only built whole from then on.
func (b *build) checkIncremental(ctx context.Context) ([]string, error) {
	if len(b.model.Model.Incremental) == 0 || b.days == nil {
		return nil, nil
	}
	pairs, err := b.equalPairs(ctx)
	if err != nil {
		return nil, err
	}
	differences := make([]string, len(pairs))
	group, together := errgroup.WithContext(ctx)
	for i, pair := range pairs {
		group.Go(func() (err error) {
			differences[i], err = compare(together, b.tx.Warehouse.Reader(), b.model, pair[0], pair[1])
			return err
		})
	}
	if err := group.Wait(); err != nil || cmp.Or(differences...) == "" {
		return nil, err
	}
	b.disproved = true
	return []string{message.Text("model.incremental_wrong", "difference", cmp.Or(differences...))}, nil
}

// equalPairs gives parenthesised queries, two by two.
func (b *build) equalPairs(ctx context.Context) (pairs [][2]string, err error) {
	unknown := archivedFor(b.model, b.survey.states).days().with(b.owed)
	again := func(sample days, margin int) {
		if sample = sample.without(unknown); sample != nil {
			pairs = append(pairs, [2]string{b.rowsAfter(sample), b.inputs.rows(sample, margin)})
		}
	}
	if b.days.all() {
		// Each day gets only what it is said to need, so they cannot be computed together.
		for _, day := range spreadDays(slices.Sorted(maps.Keys(b.added))) {
			again(day, 0)
		}
		return pairs, nil
	}
	if stored, err := b.inputs.storedRows(ctx, b.tx.Warehouse); err != nil || stored <= fewRows {
		again(allDays, lastDay-firstDay)
		return pairs, err
	}
	again(edgeDays(b.days, b.filledNow(), b.filledBefore(), b.added), widerMargin)
	// On all other days, the changed input must give just what no input gives.
	others := b.days.complement()
	return append(pairs, [2]string{
		b.inputs.rowsFrom(others, func(int) days { return nil }),
		b.inputs.rowsFrom(others, func(lookback int) days { return others.widened(lookback, 0).complement() }),
	}), nil
}

// storedRows counts those of the inputs, dead ones too, which takes no reading.
func (in inputs) storedRows(ctx context.Context, w *warehouse.Client) (rows int64, err error) {
	counts := warehouse.List(in.model.Inputs(), func(input *project.Feed) string {
		t := in.contents[input.Name].Tables
		return fmt.Sprintf("ifNull((SELECT count() FROM %s), 0)", t.From(t.Rows))
	})
	err = w.One(ctx, fmt.Sprintf("SELECT toInt64(arraySum([%s]))", counts), &rows)
	return rows, err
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
