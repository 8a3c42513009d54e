package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// widerMargin is how many more days of input, on each side, a day is computed from once more.
const widerMargin = 7

// checkIncremental computes a few days once more, from another amount of input, which changes nothing if `incremental` is right.
// After a full build, that is only what those days are said to need. After is a query for the model's rows as they will be.
func (b *build) checkIncremental(ctx context.Context, after string) ([]string, error) {
	if len(b.model.Model.Incremental) == 0 || b.days == nil {
		return nil, nil
	}
	sample, margin := b.edgeDays(), widerMargin
	if b.days.all() {
		sample, margin = b.spreadDays(), 0
	}
	var numbers []int32
	if err := b.tx.Warehouse.One(ctx, sample, &numbers); err != nil {
		return nil, err
	}
	// With no margin, the days must not be computed together, or each would have the other's input.
	var groups []days
	for _, day := range slices.Compact(numbers) {
		if margin == 0 || groups == nil {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = groups[len(groups)-1].with(daysOf(int(day)))
	}
	for _, checked := range groups {
		if checked = checked.without(archivedFor(b.model, b.survey.states).days().with(b.owed)); checked == nil {
			continue
		}
		built := fmt.Sprintf("(SELECT * FROM %s WHERE %s)", after, checked.hold(b.tx.Tables.Time()))
		if difference, err := compare(ctx, b.tx.Warehouse.Reader(), b.model, built, b.inputs.rows(checked, margin)); err != nil {
			return nil, err
		} else if difference != "" {
			return []string{message.Text("model.incremental_wrong", "difference", difference)}, nil
		}
	}
	return nil, nil
}

func (b *build) dayNumber() string { return fmt.Sprintf("toInt32(toDate32(%s))", b.tx.Tables.Time()) }

// spreadDays is a query for the middle and the last of the staged days.
func (b *build) spreadDays() string {
	return fmt.Sprintf("SELECT if(empty(_days), [], [_days[intDiv(length(_days) + 1, 2)], _days[-1]]) FROM (SELECT arraySort(groupUniqArray(%s)) AS _days FROM %s)", b.dayNumber(), b.staged)
}

// edgeDays is a query for the last built day and the last that has rows, and for the nearest days with rows on either side, which the change is said not to reach.
func (b *build) edgeDays() string {
	t, last := b.tx.Tables, b.days[len(b.days)-1]
	nearest := func(function string, among days) string {
		return fmt.Sprintf("(%s AND %s)", t.LiveRows(b.tx.Before, fmt.Sprintf("%sOrNull(%s)", function, b.dayNumber())), among.hold(t.Time()))
	}
	const reach = 31 // far enough for a model whose rows are dated by their month
	around := days{last}.widened(reach, reach).without(b.days)
	return fmt.Sprintf("SELECT CAST(arrayFilter(isNotNull, [%d, (SELECT maxOrNull(%s) FROM %s), %s, %s]), 'Array(Int32)')", last.Last, b.dayNumber(), b.staged,
		nearest("max", around.within(days{last}.widened(reach, 0))), nearest("min", around.within(days{last}.widened(0, reach))))
}
